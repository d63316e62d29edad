"""Sequential updating: a conjugate posterior given the first n rows."""

from dataclasses import dataclass, replace

import numpy as np

from densitylib.core.arrays import Array
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.errors import DataError
from densitylib.estimators.conjugate.base import Conjugate, ConjugatePosterior
from densitylib.estimators.conjugate.normal import NormalMean
from densitylib.estimators.parametric.estimator import Parametric
from densitylib.inference.bayes.summary import ParameterSummary

# A posterior's parameter -> the family's parameter, and the power that turns that into it.
_FAMILY_PARAMETERS = {
    "mean": ("mean", 1),
    "variance": ("sd", 2),
    "mean of the log": ("meanlog", 1),
    "variance of the log": ("sdlog", 2),
    "rate": ("rate", 1),
}


@dataclass(frozen=True, eq=False)
class BayesianUpdate:
    prior: ConjugatePosterior
    posterior: ConjugatePosterior
    maximum_likelihood: UnivariateDensity | None  # None while the rows are too few

    def summary(self, name: str) -> ParameterSummary:
        marginal, mode = self.posterior.marginals[name], self.posterior.mode
        parameter, power = _FAMILY_PARAMETERS[name]
        map_value = np.nan if mode is None else mode.params[parameter] ** power
        return ParameterSummary(
            map_value, marginal.mean(), marginal.std(), *map(float, marginal.interval(0.95))
        )

    def curves(self, name: str) -> tuple[Array, dict[str, Array]]:
        """Prior, likelihood and posterior of one parameter, the others integrated out.

        The likelihood is the posterior over the prior, scaled to the posterior's height.
        """
        prior, posterior = self.prior.marginals[name], self.posterior.marginals[name]
        ends = _plot_range(posterior)
        x = np.linspace(ends[0], ends[1], 200)
        # The prior stays in view unless it is more than ten times as wide as the posterior.
        both = np.append(ends, prior.ppf([0.15, 0.85]))
        if np.ptp(both) < 10 * np.ptp(ends):
            x = np.union1d(x, np.linspace(both.min(), both.max(), 200))
        heights = {"Prior": prior.pdf(x), "Posterior": posterior.pdf(x)}
        with np.errstate(invalid="ignore"):
            ratio = np.nan_to_num(posterior.logpdf(x) - prior.logpdf(x), nan=-np.inf)
        if np.ptp(ratio[np.isfinite(ratio)]) > 1e-9:
            heights["Likelihood"] = np.exp(ratio - ratio.max()) * heights["Posterior"].max()
        return x, heights


def _plot_range(marginal: UnivariateDensity) -> Array:
    """About four sds each side of the median, within the parameter's range."""
    least, lower, median, upper = marginal.ppf([1e-6, 0.16, 0.5, 0.84])
    return np.array(
        [
            max(least, median - 4 * (median - lower)),
            min(median + 4 * (upper - median), median + 12 * (median - lower)),
        ]
    )


def first_rows(data: Observations, count: int) -> Observations:
    """In the order of the file."""
    rows = data.expand_counts()
    if data.spec.point_masses:
        on_mass = [rows.on_mass(mass) for mass in rows.spec.point_masses]
        rows = rows.take(~np.any(on_mass, axis=0))
    return rows if count >= len(rows) else rows.take(np.arange(count))


def update(model: Conjugate, seen: Observations) -> BayesianUpdate:
    """`model` has all its settings; see `Conjugate.with_default_prior`."""
    nothing = seen.take(np.arange(0))
    pinned = (("sd", model.sd),) if isinstance(model, NormalMean) else ()
    family, mle = Parametric(model.family, pinned), None
    rows = seen.with_specs(replace(seen.spec, resolution=0, point_masses=()))
    if len(seen) and not family.objection(rows):
        try:
            mle = family.fit(rows)
        except DataError:  # such as lifetimes that are all censored
            mle = None
    return BayesianUpdate(model.posterior(nothing), model.posterior(seen), mle)
