"""The posterior of any family's parameters, under a weak prior, approximated in three ways."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from densitylib.core.arrays import Array
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import Density
from densitylib.core.distributions.mixture import MixtureDensity
from densitylib.core.errors import DataError
from densitylib.core.fitting import complete_density
from densitylib.core.progress import Progress
from densitylib.core.tuning import Tuned
from densitylib.estimators.kde.estimator import Kde
from densitylib.estimators.parametric.density import ParametricDensity
from densitylib.inference.bayes import approximate, diagnostics
from densitylib.inference.bayes.summary import ParameterSummary
from densitylib.inference.estimates import Estimates

# A weakly informative normal prior on each unconstrained coordinate, centred on the optimiser's
# starting value. For a positive parameter, one sd is a factor of 12.
PRIOR_SD = 2.5
N_PREDICTIVE = 40  # draws that are averaged for the posterior predictive
NODES = 200  # size of the compressed sample


@dataclass(frozen=True, eq=False)
class Posterior:
    draws: dict[str, dict[str, Array]]  # approximation -> parameter -> values
    chains: dict[str, Array]  # parameter -> (chains, draws)
    log_evidence: dict[str, float]
    mode: Density
    predictive: Density

    def table(self) -> pd.DataFrame:
        """From MCMC: each parameter's median, 95% credible interval and diagnostics."""
        rows = {
            name: (
                *np.quantile(chains, [0.5, 0.025, 0.975]),
                diagnostics.r_hat(chains),
                diagnostics.effective_size(chains),
            )
            for name, chains in self.chains.items()
        }
        return pd.DataFrame(rows, ["median", "low", "high", "r_hat", "effective_size"]).T

    def summary(self, name: str) -> ParameterSummary:
        draws = self.chains[name]
        ends = np.quantile(draws, [0.025, 0.975])
        return ParameterSummary(self.mode.params[name], draws.mean(), draws.std(ddof=1), *ends)

    def curves(self, name: str) -> tuple[Array, dict[str, Array]]:
        low, high = np.quantile(self.chains[name], [0.01, 0.99])
        x = np.linspace(low - (high - low) / 4, high + (high - low) / 4, 200)
        smooth, heights = Kde(multiple=1.6), {}
        for method, draws in self.draws.items():
            heights[method] = smooth.fit(Observations.from_bounds(draws[name], draws[name])).pdf(x)
        return x, heights


def posterior(tuned: Tuned, data: Observations, seed: int, progress: Progress) -> Posterior:
    estimates = Estimates(tuned, data.compress(NODES))
    likelihood = estimates.likelihood
    if not likelihood.free:
        raise DataError("This family has no parameter with a smooth posterior.")
    with np.errstate(all="ignore"):
        prior_mean = likelihood.coordinates(likelihood.guess)[0]

    def log_posterior(points: Array) -> Array:
        prior = -np.square((points - prior_mean) / PRIOR_SD) / 2 - np.log(
            PRIOR_SD * np.sqrt(2 * np.pi)
        )
        return estimates.log_likelihood(points) + prior.sum(axis=1)

    def densities(points: Array) -> list[ParametricDensity]:
        values, fitted = estimates.parameters(points), estimates.fitted
        return [
            replace(fitted, values=fitted.values | {n: float(v[at]) for n, v in values.items()})
            for at in range(len(points))
        ]

    progress(0.0, "Laplace")
    laplace = approximate.laplace(log_posterior, estimates.mle)
    progress(0.1, "variational Bayes")
    variational = approximate.variational(log_posterior, laplace)
    progress(0.4, "MCMC")
    chains = approximate.metropolis(log_posterior, laplace, seed)
    flat = chains.reshape(-1, chains.shape[-1])
    points = {"Laplace": laplace.draws(), "Variational": variational.draws(), "MCMC": flat}
    draws = {method: estimates.parameters(sample) for method, sample in points.items()}
    mixed = tuple(
        complete_density(m, data)
        for m in densities(flat[:: len(flat) // N_PREDICTIVE][:N_PREDICTIVE])
    )
    return Posterior(
        draws,
        {name: values.reshape(chains.shape[:2]) for name, values in draws["MCMC"].items()},
        {"Laplace": laplace.log_evidence, "Variational": variational.log_evidence},
        complete_density(densities(laplace.mean[None])[0], data),
        MixtureDensity(mixed, np.full(N_PREDICTIVE, 1 / N_PREDICTIVE), ("draw",) * N_PREDICTIVE),
    )
