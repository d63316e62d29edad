"""The curve, mode and interval of one column when others are fixed."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar

from densitylib.core.arrays import Array, Interval
from densitylib.core.distributions.joint import JointDensity

DRAWS = 1000  # resolve a typicality of 1% with ten of them


@dataclass(frozen=True, eq=False)
class Prediction:
    x: Array
    heights: Array
    before: Array  # the density with nothing fixed
    mode: float
    interval: Interval  # central
    typicality: float  # the probability of fixed values with a lower density than these


def predict(
    joint: JointDensity, target: str, given: Mapping[str, float], level: float
) -> Prediction:
    after, before = joint.conditional(target, given), joint.marginal(target)
    first, low, high, last = after.ppf([0.002, 0.5 - level / 2, 0.5 + level / 2, 0.998])
    smallest, largest = before.ppf([0.004, 0.996])
    x = np.union1d(np.linspace(first, last, 300), np.linspace(smallest, largest, 200))
    heights = after.pdf(x)
    top = int(heights.argmax())
    start, end = x[max(top - 1, 0)], x[min(top + 1, len(x) - 1)]
    peak = minimize_scalar(lambda t: -after.logpdf(start + t * (end - start)), bounds=(0, 1))
    typicality = 1.0
    if given:
        fixed = joint.select(given)
        typicality = float(np.mean(fixed.logpdf(fixed.rvs(DRAWS, 0)) < fixed.logpdf(given)))
    mode = float(start + peak.x * (end - start))
    return Prediction(x, heights, before.pdf(x), mode, (float(low), float(high)), typicality)
