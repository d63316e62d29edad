"""What a careful person would write with scipy, KDEpy and scikit-learn."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from KDEpy import FFTKDE
from scipy import stats
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KernelDensity

from densitylib.core.arrays import Array

LogPdf = Callable[[Array], Array]
Fitter = Callable[[Array], LogPdf]
ANYWHERE = (stats.norm, stats.t, stats.logistic, stats.laplace, stats.gumbel_r)
POSITIVE = (stats.expon, stats.gamma, stats.lognorm, stats.weibull_min, stats.fisk)


def family(law: Any, x: Array) -> LogPdf:
    pinned = {"floc": 0} if law in POSITIVE else {}
    return law(*law.fit(x, **pinned)).logpdf


def families(x: Array) -> list[Fitter]:
    return [partial(family, law) for law in ANYWHERE + (POSITIVE if x.min() > 0 else ())]


def fft_kde(bandwidth: float | str, x: Array) -> LogPdf:
    grid, heights = FFTKDE(bw=bandwidth).fit(x).evaluate(4096)
    heights /= np.trapezoid(heights, grid)  # a kernel narrower than the grid loses its area
    return lambda at: np.log(np.interp(at, grid, heights, left=1e-300, right=1e-300))


def tree_kde(bandwidth: float, x: Array) -> LogPdf:
    tree = KernelDensity(bandwidth=bandwidth, rtol=1e-4).fit(x[:, None])
    return lambda at: tree.score_samples(at[:, None])


def histogram(bins: int, x: Array) -> LogPdf:
    counts, edges = np.histogram(x, bins)
    return stats.rv_histogram((counts + 0.5, edges), density=False).logpdf


def mixture(components: int, x: Array) -> LogPdf:
    model = GaussianMixture(components, random_state=0).fit(x[:, None])
    return lambda at: model.score_samples(at[:, None])


def validated(fitters: Iterable[Fitter], x: Array, turns: int = 1) -> LogPdf:
    """The fitter that does best on held-out fifths of the rows, fitted to them all."""
    part = np.arange(len(x)) % 5

    def score(fitter: Fitter) -> float:
        held_out = (fitter(x[part != turn])(x[part == turn]) for turn in range(turns))
        return sum(np.maximum(logs, -30).sum() for logs in held_out)

    return max(fitters, key=score)(x)


def tuned_kde(x: Array) -> LogPdf:
    return validated((partial(fft_kde, h) for h in x.std() * np.geomspace(0.005, 0.5, 20)), x)


def tuned_histogram(x: Array) -> LogPdf:
    return validated((partial(histogram, int(bins)) for bins in np.geomspace(4, 400, 20)), x)


def tuned_mixture(x: Array) -> LogPdf:
    return validated((partial(mixture, size) for size in range(1, 9)), x)


def best_family(x: Array) -> LogPdf:
    return validated(families(x), x, turns=5)


def leaderboard(x: Array) -> LogPdf:
    everyone = [*families(x), tuned_histogram, tuned_kde, tuned_mixture]
    return validated(everyone, x, turns=5 if len(x) < 5000 else 1)
