"""Smooth margins: z = a + b asinh((x - origin) / softness), from a straight line to a logarithm.

This is Johnson's SU family. The bends are chosen together, to make the whole table most nearly
Gaussian. That straightens relations such as area to radius, which each column alone cannot see.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from densitylib.core.arrays import Array
from densitylib.estimators.joint.standardize import Standardized, regularize_covariance

SOFTNESS = np.geomspace(30, 0.01, 10)
INSIDE = (0.5, 0.3, 0.7, 0.1, 0.9, 0.02, 0.98, 0, 1)  # origins, as quantiles
OUTSIDE = np.array([0.05, 0.15, 0.4, 1, 3])  # and as sds beyond the extremes
CELLS, FEWEST_ROWS = 30_000, 600  # that choose the bends
SWEEPS = 3


@dataclass(frozen=True, eq=False)
class Bends:
    """The bends on offer for one column. The first is all but straight."""

    origins: Array
    softness: Array
    means: Array
    sds: Array
    scores: Array  # (bends, rows), standardised, and scaled so that products are correlations
    stretches: Array  # the mean log slope of each

    @classmethod
    def of(cls, x: Array, shares: Array, low: float, high: float) -> Self:
        places = np.concatenate([np.quantile(x, INSIDE), low - OUTSIDE, high + OUTSIDE])
        origins, softness = np.repeat(places, len(SOFTNESS)), np.tile(SOFTNESS, len(places))
        offsets = (x - origins[:, None]) / softness[:, None]
        bent = np.arcsinh(offsets)
        means = bent @ shares
        bent -= means[:, None]
        sds = np.sqrt(np.square(bent) @ shares) + 1e-9
        bent *= np.sqrt(shares) / sds[:, None]
        stretches = -np.log1p(np.square(offsets)) @ shares / 2 - np.log(softness * sds)
        return cls(origins, softness, means, sds, bent, stretches)

    def at(self, choice: int, x: Array) -> tuple[Array, Array]:
        """One bend's scores and slopes."""
        offsets, softness, sd = x - self.origins[choice], self.softness[choice], self.sds[choice]
        scores = (np.arcsinh(offsets / softness) - self.means[choice]) / sd
        return scores, 1 / (sd * np.hypot(offsets, softness))


def likeliest_bends(rows: Standardized) -> list[tuple[Bends, int]]:
    """Each column's choice, searched from straight lines and from each column's own best."""
    some = rows.subsample(max(CELLS // rows.columns, FEWEST_ROWS))
    columns = zip(some.z.T, rows.z.min(axis=0), rows.z.max(axis=0), strict=True)
    offers = [Bends.of(x, some.weights / some.n_eff, low, high) for x, low, high in columns]
    starts = [0] * len(offers), [int(offer.stretches.argmax()) for offer in offers]
    choices = starts[1]
    if some.n_eff > 2 * rows.columns:  # with fewer rows, the relations would be chance
        _, choices = max(_climbed(offers, start, some.n_eff) for start in starts)
    return list(zip(offers, choices, strict=True))


def _climbed(offers: list[Bends], choices: list[int], size: float) -> tuple[float, list[int]]:
    """Let each column in turn take the bend under which the others predict it best."""
    scores = np.array([offer.scores[at] for offer, at in zip(offers, choices, strict=True)])
    correlations = scores @ scores.T
    for _ in range(SWEEPS):
        for at, offer in enumerate(offers):
            others = np.arange(len(offers)) != at
            links = offer.scores @ scores[others].T
            among = regularize_covariance(correlations[others][:, others], size) + 1e-9 * np.eye(
                others.sum()
            )
            unexplained = np.maximum(1 - np.vecdot(links @ np.linalg.inv(among), links), 1e-9)
            choices[at] = int((offer.stretches - np.log(unexplained) / 2).argmax())
            scores[at] = offer.scores[choices[at]]
            correlations[at, others] = correlations[others, at] = links[choices[at]]
    stretch = sum(offer.stretches[at] for offer, at in zip(offers, choices, strict=True))
    return stretch - np.linalg.slogdet(regularize_covariance(correlations, size))[1] / 2, choices
