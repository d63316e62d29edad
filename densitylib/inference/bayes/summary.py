"""One parameter's posterior in a few numbers."""

from typing import NamedTuple


class ParameterSummary(NamedTuple):
    """A value that does not exist is infinite or NaN."""

    map: float  # at the mode of the joint posterior of all parameters
    mean: float
    sd: float
    low: float  # the ends of the central 95% credible interval
    high: float
