"""Every model by its key. A new estimator is one file, and one line here."""

from densitylib.core.errors import DataError
from densitylib.core.estimator import RegistryEntry
from densitylib.estimators.conjugate import normal, rates
from densitylib.estimators.frequencies import Frequencies
from densitylib.estimators.histogram import Histogram
from densitylib.estimators.joint.registry import SEVERAL_COLUMNS
from densitylib.estimators.kde.estimator import Kde
from densitylib.estimators.log_spline.estimator import LogSpline
from densitylib.estimators.mixture.estimator import Mixture, VariationalMixture
from densitylib.estimators.parametric.density import FAMILIES, british_spelling
from densitylib.estimators.parametric.estimator import Parametric
from densitylib.estimators.pareto_tail import ParetoTail

ONE_COLUMN = {
    **{key: RegistryEntry(family.label, Parametric(key)) for key, family in FAMILIES.items()},
    "normal_predictive": RegistryEntry("Normal, predictive", normal.Normal()),
    "normal_map": RegistryEntry("Normal, MAP", normal.Normal("map")),
    "normal_known_sd": RegistryEntry("Normal with known sd", normal.NormalMean(), competes=False),
    "lognormal_predictive": RegistryEntry(
        "Lognormal, predictive", normal.Lognormal(), blends=False
    ),
    "lognormal_map": RegistryEntry("Lognormal, MAP", normal.Lognormal("map")),
    "exponential_predictive": RegistryEntry("Exponential, predictive", rates.Exponential()),
    "exponential_map": RegistryEntry("Exponential, MAP", rates.Exponential("map")),
    "poisson_predictive": RegistryEntry("Poisson, predictive", rates.Poisson()),
    "poisson_map": RegistryEntry("Poisson, MAP", rates.Poisson("map")),
    "histogram": RegistryEntry("Histogram, equal width", Histogram()),
    "histogram_equal_count": RegistryEntry("Histogram, equal count", Histogram("equal_count")),
    "histogram_k_means": RegistryEntry("Histogram, k-means", Histogram("k_means"), competes=False),
    "frequencies": RegistryEntry("Smoothed counting", Frequencies()),
    "kde": RegistryEntry("KDE", Kde()),
    "kde_adaptive": RegistryEntry("KDE, adaptive", Kde(adaptive=True)),
    "kde_reflected": RegistryEntry("KDE, reflected", Kde(reflect=True)),
    "kde_log": RegistryEntry("KDE, log scale", Kde(scale="log")),
    "kde_logit": RegistryEntry("KDE, logit scale", Kde(scale="logit")),
    "pareto_tail": RegistryEntry("KDE with a Pareto tail", ParetoTail()),
    "mixture": RegistryEntry("Gaussian mixture", Mixture()),
    "mixture_log": RegistryEntry("Mixture, log scale", Mixture("log")),
    "mixture_logit": RegistryEntry("Mixture, logit scale", Mixture("logit")),
    "log_spline": RegistryEntry("Log-spline", LogSpline()),
    "mixture_variational": RegistryEntry("Mixture, variational", VariationalMixture()),
}


def models(dimensions: int) -> dict[str, RegistryEntry]:
    return ONE_COLUMN if dimensions == 1 else SEVERAL_COLUMNS


def lookup(key: str, dimensions: int) -> RegistryEntry:
    known, key = models(dimensions), british_spelling(key)
    if key not in known:
        columns = "one column" if dimensions == 1 else "several columns"
        raise DataError(f"There is no model {key!r:.60} for {columns}. Try: {', '.join(known)}.")
    return known[key]
