"""Samples from a reference distribution, and expectations under it by quadrature."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import ndtr

from densitylib.core.data.observations import Observations
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.distributions.wrappers import Inflated
from densitylib.core.observe import observe
from densitylib.core.scoring import Floor
from densitylib.teaching.reference_distributions import REFERENCE_DISTRIBUTIONS

# A point mass has no density to compare a curve with.
CONTINUOUS = {
    key: name
    for key, (name, density) in REFERENCE_DISTRIBUTIONS.items()
    if not isinstance(density, Inflated)
}
NORMAL_SCORES = np.linspace(-7, 7, 1500)  # even steps in normal scores reach far into both tails


@dataclass(frozen=True, eq=False)
class Truth:
    density: UnivariateDensity
    nodes: Observations  # quadrature nodes and weights

    def draw(self, rows: int, *seeds: int) -> Observations:
        """With the same seeds, a larger sample begins with the rows of a smaller one."""
        return observe(self.density.ppf(np.random.default_rng(seeds).random(rows)), resolution=0)

    @property
    def entropy(self) -> float:
        return -float(self.nodes.weights @ self.density.logpdf(self.nodes.values))

    def divergence(self, fit: UnivariateDensity, training: Observations) -> float:
        """KL(truth || fit) = -entropy - E[log fit], with the fit floored as on the leaderboard.

        Without the floor, every histogram of an unbounded density would have infinite divergence.
        """
        scores = Floor.fit(self.nodes, training).mix(fit.logpdf(self.nodes.values))
        return -self.entropy - float(self.nodes.weights @ scores)


@cache
def truth(key: str) -> Truth:
    density = REFERENCE_DISTRIBUTIONS[key][1]
    nodes, weights = density.ppf(ndtr(NORMAL_SCORES)), np.exp(-(NORMAL_SCORES**2) / 2)
    return Truth(density, Observations.from_values(nodes, weights / weights.sum()))
