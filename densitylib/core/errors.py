"""The one error that the library raises on purpose."""


class DataError(ValueError):
    """The data or a setting cannot be used. The message names the cause."""
