"""Every model by its key. A new estimator is one file, and one line here."""

from densitylib.core.errors import DataError
from densitylib.core.estimator import Model
from densitylib.estimators import conjugate
from densitylib.estimators.frequencies import Frequencies
from densitylib.estimators.histogram import Histogram
from densitylib.estimators.joint.registry import SEVERAL_COLUMNS
from densitylib.estimators.kde.estimator import Kde
from densitylib.estimators.log_spline.estimator import LogSpline
from densitylib.estimators.mixture.estimator import Mixture, VariationalMixture
from densitylib.estimators.parametric.density import FAMILIES
from densitylib.estimators.parametric.estimator import Parametric
from densitylib.estimators.pareto_tail import ParetoTail

ONE_COLUMN = {
    **{key: Model(family.label, Parametric(key)) for key, family in FAMILIES.items()},
    "normal_predictive": Model("Normal, predictive", conjugate.Normal()),
    "normal_map": Model("Normal, MAP", conjugate.Normal("map")),
    "normal_known_sd": Model("Normal with known sd", conjugate.NormalMean(), competes=False),
    "lognormal_predictive": Model("Lognormal, predictive", conjugate.Lognormal()),
    "lognormal_map": Model("Lognormal, MAP", conjugate.Lognormal("map")),
    "exponential_predictive": Model("Exponential, predictive", conjugate.Exponential()),
    "exponential_map": Model("Exponential, MAP", conjugate.Exponential("map")),
    "poisson_predictive": Model("Poisson, predictive", conjugate.Poisson()),
    "poisson_map": Model("Poisson, MAP", conjugate.Poisson("map")),
    "histogram": Model("Histogram, equal width", Histogram()),
    "histogram_equal_count": Model("Histogram, equal count", Histogram("equal_count")),
    "histogram_k_means": Model("Histogram, k-means", Histogram("k_means"), competes=False),
    "frequencies": Model("Smoothed counting", Frequencies()),
    "kde": Model("KDE", Kde()),
    "kde_adaptive": Model("KDE, adaptive", Kde(adaptive=True)),
    "kde_reflected": Model("KDE, reflected", Kde(reflect=True)),
    "kde_log": Model("KDE, log scale", Kde(scale="log")),
    "kde_logit": Model("KDE, logit scale", Kde(scale="logit")),
    "pareto_tail": Model("KDE with a Pareto tail", ParetoTail()),
    "mixture": Model("Gaussian mixture", Mixture()),
    "mixture_log": Model("Mixture, log scale", Mixture("log")),
    "mixture_logit": Model("Mixture, logit scale", Mixture("logit")),
    "log_spline": Model("Log-spline", LogSpline()),
    "mixture_variational": Model("Mixture, variational", VariationalMixture()),
}


def models(dimensions: int) -> dict[str, Model]:
    return ONE_COLUMN if dimensions == 1 else SEVERAL_COLUMNS


def lookup(key: str, dimensions: int) -> Model:
    known = models(dimensions)
    if key not in known:
        columns = "one column" if dimensions == 1 else "several columns"
        raise DataError(f"There is no model {key!r:.60} for {columns}. Try: {', '.join(known)}.")
    return known[key]
