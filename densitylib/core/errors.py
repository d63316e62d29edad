"""The one error that the library raises on purpose."""


class DataError(ValueError):
    """The data or a setting cannot be used. The message names the cause.

    Examples
    --------
    >>> try:
    ...     dl.compare([3, 3, 3])
    ... except dl.DataError as error:
    ...     print(error)
    This column has one value (3), so there is no density to estimate.
    """
