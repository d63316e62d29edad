import numpy as np
import pytest
from scipy import integrate, stats

import densitylib as dl
from densitylib.core.distributions.wrappers import innermost
from densitylib.estimators.pareto_tail import excess_above
from densitylib.teaching.reference_distributions import REFERENCE_DISTRIBUTIONS

LATENCY = REFERENCE_DISTRIBUTIONS["latency"][1].rvs(2000, 0)
COLUMNS = {
    "exact": LATENCY,
    "rounded": LATENCY.round(1),
    "counts": LATENCY.round(),
    "point mass": REFERENCE_DISTRIBUTIONS["claims"][1].rvs(2000, 0).round(2),
    "two tails": REFERENCE_DISTRIBUTIONS["heavy_tails"][1].rvs(2000, 0),
    "short tail": REFERENCE_DISTRIBUTIONS["uniform"][1].rvs(2000, 0),
}


@pytest.mark.parametrize("shape", [-0.5, 0.0, 0.7])
def test_the_tail_formula_is_scipys(shape):
    y = np.linspace(-1, 30, 50)
    assert excess_above(y, shape, 3.0) == pytest.approx(stats.genpareto.sf(y, shape, scale=3))


@pytest.mark.parametrize("shape", [-0.3, 0.1, 0.6])
def test_the_tail_is_close_to_maximum_likelihood(shape):
    x = stats.genpareto.rvs(shape, scale=5, size=20_000, random_state=1)
    params = dl.fit(x, "pareto_tail", tail_share=0.1).params
    excess = x[x > params["threshold"]] - params["threshold"]
    likeliest, _, scale = stats.genpareto.fit(excess, floc=0)
    assert params["shape"] == pytest.approx(likeliest, abs=0.01)
    assert params["scale"] == pytest.approx(scale, rel=0.02)
    assert params["tail share"] == len(excess) / len(x)


@pytest.mark.parametrize("column", COLUMNS)
def test_its_functions_agree_and_survive_json(column):
    density = dl.fit(COLUMNS[column], "pareto_tail")
    shares = np.array([0.75, 0.9, 0.97, 0.9999])
    x = density.ppf(shares)
    assert density.cdf(x) == pytest.approx(shares)
    assert density.sf(x) == pytest.approx(1 - shares)
    assert density.cdf([-1e100, 1e100]) == pytest.approx([0, 1])
    grid = np.geomspace(x[0], x[-1], 20_001)
    assert integrate.trapezoid(density.pdf(grid), grid) == pytest.approx(0.2499, abs=1e-4)
    assert (density.rvs(2000, 1) <= x[1]).mean() == pytest.approx(0.9, abs=0.025)
    assert dl.Density.from_json(density.to_json()).logpdf(x) == pytest.approx(density.logpdf(x))


@pytest.mark.parametrize("column", COLUMNS)
def test_the_body_meets_the_tail_without_a_step(column):
    spliced = innermost(dl.fit(COLUMNS[column], "pareto_tail"))
    below, above = spliced.pdf(spliced.threshold * np.array([1 - 1e-9, 1 + 1e-9]))
    assert below == pytest.approx(above)


def test_units_only_shift_the_log_density():
    plain, scaled = (dl.fit(LATENCY * unit, "pareto_tail") for unit in (1, 1000))
    assert scaled.logpdf(LATENCY * 1000) + np.log(1000) == pytest.approx(plain.logpdf(LATENCY))


@pytest.mark.parametrize(
    ("values", "options", "reason"),
    [
        (LATENCY[:50], {}, "at least 100 rows"),
        (LATENCY, {"bounds": (0, 1e5)}, "no upper bound"),
        (np.random.default_rng(0).poisson(3, 500), {}, "different values"),
    ],
)
def test_it_says_why_it_cannot_fit(values, options, reason):
    with pytest.raises(dl.DataError, match=reason):
        dl.fit(values, "pareto_tail", **options)
