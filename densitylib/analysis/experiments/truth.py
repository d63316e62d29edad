"""Draws from a known density, and exact averages under it."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import ndtr

from densitylib.analysis.known import KNOWN
from densitylib.core.density import Density
from densitylib.core.observations import Observations
from densitylib.core.observe import observe
from densitylib.core.score import Floor
from densitylib.core.wrappers import WithMasses

# A point mass has no density to compare a curve with.
CONTINUOUS = {key: name for key, (name, law) in KNOWN.items() if not isinstance(law, WithMasses)}
SCORES = np.linspace(-7, 7, 1500)  # even steps in normal scores reach far into both tails


@dataclass(frozen=True, eq=False)
class Truth:
    density: Density
    nodes: Observations  # quantiles, weighted so that an average over them is an integral

    def draw(self, rows: int, *seeds: int) -> Observations:
        """With the same seeds, a larger sample begins with the rows of a smaller one."""
        return observe(self.density.ppf(np.random.default_rng(seeds).random(rows)), resolution=0)

    @property
    def entropy(self) -> float:
        return -float(self.nodes.weights @ self.density.logpdf(self.nodes.values))

    def divergence(self, fit: Density, training: Observations) -> float:
        """KL(truth || fit) = -entropy - E[log fit], with the leaderboard's floor under the fit.

        Without the floor, every histogram of an unbounded density would be infinitely far off.
        """
        scores = Floor.under(self.nodes, training).lifted(fit.logpdf(self.nodes.values))
        return -self.entropy - float(self.nodes.weights @ scores)


@cache
def truth(key: str) -> Truth:
    density = KNOWN[key][1]
    nodes, weights = density.ppf(ndtr(SCORES)), np.exp(-(SCORES**2) / 2)
    return Truth(density, Observations(nodes, nodes, weights / weights.sum()))
