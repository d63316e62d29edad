"""What every registered estimator promises, on every kind of column that it accepts."""

import pickle
from functools import cache

import numpy as np
import pytest
from scipy import special

import densitylib as dl
from densitylib.core.distributions.wrappers import innermost
from densitylib.core.observe import observe
from densitylib.estimators.parametric.density import FAMILIES
from densitylib.estimators.registry import ONE_COLUMN
from tests.data import COLUMNS, rng

LEVELS = np.array([0.001, 0.05, 0.3, 0.5, 0.8, 0.97, 0.999])

ALL, COUNTS = set(COLUMNS), {"counts", "counts from one", "capped"}
# The kinds of column that each model takes. A model that is not listed takes them all.
TAKEN = [
    (
        ALL - {"signed"},
        "frechet generalised_pareto exponential gamma generalised_gamma lognormal weibull "
        "log_logistic inverse_gaussian inverse_gamma rayleigh half_normal gompertz burr pareto "
        "lomax kde_reflected kde_log mixture_log",
    ),
    (COUNTS, "poisson negative_binomial geometric binomial beta_binomial frequencies"),
    (COUNTS - {"counts"}, "zipf"),
    (
        {"counts"},
        "zero_inflated_poisson zero_inflated_negative_binomial zero_inflated_geometric "
        "zero_inflated_binomial",
    ),
    (ALL - {"zero-heavy", "capped"}, "normal_predictive normal_map normal_known_sd"),
    (ALL - {"signed", "counts", "capped"}, "lognormal_predictive lognormal_map"),
    (ALL - {"signed", "capped"}, "exponential_predictive exponential_map"),
    (COUNTS - {"capped"}, "poisson_predictive poisson_map"),
    ({"proportion", "capped"}, "kde_logit mixture_logit"),
    ({"signed", "positive", "flat", "proportion", "zero-heavy"}, "pareto_tail"),
]
KINDS = {key: kinds for kinds, keys in TAKEN for key in keys.split()}


@cache
def fits(key):
    """Kind of column -> the model's fit, for the kinds that it must take."""
    return {kind: dl.fit(x, key) for kind, x in COLUMNS.items() if kind in KINDS.get(key, ALL)}


def curves(key):
    """The same before rounding. On a grid, the ensemble's `cdf` is a staircase around its `pdf`."""
    return {kind: fit if fit.discrete else fit.curve() for kind, fit in fits(key).items()}


@cache
def spec(kind):
    return observe(COLUMNS[kind]).spec


def area(density, low, high, kind):
    """By two-point Gauss rules, on a grid that is finest where the probability is."""
    column, levels = spec(kind), special.expit(np.linspace(-18, 18, 250))
    edges = [np.linspace(low, high, 1000), density.ppf(levels), density._breakpoints()]
    edges += [mass + np.array([-0.5, 0.5]) * column.mass_width for mass in column.point_masses]
    if density.discrete:
        edges.append(np.arange(np.floor(low), high + 1) + 0.5)
    grid = np.unique(np.clip(np.concatenate(edges), low, high))
    middles, widths = grid[1:] / 2 + grid[:-1] / 2, np.diff(grid)
    return density.pdf(middles + np.array([[-1], [1]]) * widths / 12**0.5).mean(axis=0) @ widths


@cache
def atoms(key, kind):
    """The fit as thousands of values with probabilities, taken from its CDF alone."""
    density, x = curves(key)[kind], COLUMNS[kind]
    steps = np.sinh(np.linspace(-1, 1, 5000) * 3) * 3  # finest near 0, and out to e^30
    ends = np.array([*spec(kind).point_masses, *density.support()])
    edges = [np.median(x) + x.std() * np.sinh(steps), ends, np.nextafter(ends, -np.inf)]
    edges = np.unique(np.concatenate(edges))
    edges = edges[np.abs(edges) < 1e300]
    edges = np.unique(np.round(edges)) + 0.5 if density.discrete else edges
    return edges[1:] / 2 + edges[:-1] / 2, density.probability(edges[:-1], edges[1:])


@pytest.mark.parametrize("key", [*ONE_COLUMN, "ensemble"])
class TestEveryModel:
    def test_other_kinds_of_column_are_refused_with_a_reason(self, key):
        assert fits(key)
        for kind in ALL - fits(key).keys():
            with pytest.raises(dl.DataError, match=r"^This model "):
                dl.fit(COLUMNS[kind], key)

    def test_total_probability_is_one(self, key):
        for kind, density in fits(key).items():
            x = COLUMNS[kind]
            low, high = np.floor(x.min() - np.ptp(x)) - 0.5, np.ceil(x.max() + np.ptp(x)) + 0.5
            total = density.cdf(low) + area(density, low, high, kind) + density.sf(high)
            assert total == pytest.approx(1, abs=5e-5), kind
            assert density.cdf([-np.inf, np.inf]).tolist() == [0, 1]

    def test_pdf_cdf_and_sf_agree(self, key):
        for kind, density in curves(key).items():
            x = COLUMNS[kind]
            low, high = np.quantile(x[x > 0], [0.2, 0.6], method="lower")
            low, high = (low - 0.5, high + 0.5) if spec(kind).counts else (low, high)
            assert area(density, low, high, kind) == pytest.approx(
                density.cdf(high) - density.cdf(low), abs=5e-5
            ), kind
            np.testing.assert_allclose(density.cdf(x) + density.sf(x), 1, atol=1e-6, err_msg=kind)
            assert (np.diff(density.cdf(np.sort(x))) >= -1e-9).all(), kind

    def test_ppf_inverts_cdf(self, key):
        for kind, density in fits(key).items():
            quantiles = density.ppf(LEVELS)
            just_below = quantiles - 1e-9 * np.abs(quantiles) - 1e-300
            assert (density.cdf(quantiles) >= LEVELS - 1e-6).all(), kind
            assert (density.cdf(just_below) <= LEVELS + 1e-6).all(), kind

    def test_samples_follow_cdf_and_seed(self, key):
        for kind, density in fits(key).items():
            draws, at = density.rvs(3000, random_state=0), np.quantile(COLUMNS[kind], LEVELS)
            np.testing.assert_allclose(
                (draws[:, None] <= at).mean(axis=0), density.cdf(at), atol=0.035, err_msg=kind
            )
            np.testing.assert_array_equal(
                density.rvs(9, random_state=1), density.rvs(9, random_state=1)
            )

    def test_json_gives_back_the_model(self, key):
        for kind, density in fits(key).items():
            loaded, x = dl.Density.from_json(density.to_json()), COLUMNS[kind]
            np.testing.assert_array_equal(loaded.logpdf(x), density.logpdf(x))
            assert loaded.params == density.params

    def test_counts_equal_repeated_rows_and_the_seed_fixes_the_result(self, key):
        for kind in list(fits(key))[:2]:
            x, counts = COLUMNS[kind][:80], rng().integers(1, 4, 80)
            weighted, repeated = (
                dl.fit(x, key, weights=counts, seed=3),
                dl.fit(np.repeat(x, counts), key, seed=3),
            )
            np.testing.assert_allclose(
                weighted.logpdf(x), repeated.logpdf(x), atol=1e-9, err_msg=kind
            )

    def test_score_is_the_mean_log_probability_of_each_cell(self, key):
        for kind, density in fits(key).items():
            x, step = COLUMNS[kind], spec(kind).resolution
            with np.errstate(divide="ignore"):
                cells = np.log(density.probability(x - step / 2, x + step / 2) / (step or 1))
            expected = cells if step else density.logpdf(x)
            assert density.score(x) == pytest.approx(expected.mean(), abs=2e-4), kind
            assert density.score(x[0]) == pytest.approx(density.logpdf(x[0])), kind

    def test_a_pickle_is_the_same_model_without_its_tables(self, key):
        for kind, density in fits(key).items():
            fresh = pickle.dumps(dl.Density.from_json(density.to_json()))
            quantiles, stored = density.ppf(LEVELS), pickle.dumps(density)
            assert len(stored) < 1.2 * len(fresh) + 200, kind
            np.testing.assert_array_equal(pickle.loads(stored).ppf(LEVELS), quantiles)
            assert len(repr(density)) < 400, kind

    def test_moments_and_expectations_match_naive_sums(self, key):
        for kind, density in curves(key).items():
            (x, p), index, sd = atoms(key, kind), min(density.tail_indices()), COLUMNS[kind].std()
            centre = np.median(COLUMNS[kind])
            bounded = density.expect(lambda x: np.tanh((x - centre) / sd))  # noqa: B023
            assert bounded == pytest.approx(np.tanh((x - centre) / sd) @ p, abs=1e-4), kind
            above = density.expect(lambda x: x > centre + sd / 3)  # noqa: B023
            assert above == pytest.approx(density.sf(centre + sd / 3), abs=1e-7), kind
            assert np.isfinite([density.mean(), density.var()]).tolist() == [index > 1, index > 2]
            if index > 1.5:  # with heavier tails, the naive sums stop too soon
                assert density.mean() == pytest.approx(x @ p, rel=1e-4, abs=1e-4 * sd), kind
            if index > 2.5:
                assert density.std() == pytest.approx(((x - x @ p) ** 2 @ p) ** 0.5, 2e-4), kind

    def test_tail_means_match_naive_sums(self, key):
        for kind, density in curves(key).items():
            (x, p), sd = atoms(key, kind), COLUMNS[kind].std()
            sides = zip(("lower", "upper"), (1, -1), density.tail_indices(), strict=True)
            for side, order, index in sides:
                mean = density.tail_mean(0.9, side)
                taken = np.diff(np.minimum(np.cumsum(p[::order]), 0.1), prepend=0)
                assert np.isfinite(mean) == (index > 1), kind
                if index > 1.5:
                    naive = x[::order] @ taken / 0.1
                    assert mean == pytest.approx(naive, rel=3e-4, abs=3e-4 * sd), (kind, side)

    def test_the_upper_tail_falls_as_its_index_says(self, key):
        for kind, density in fits(key).items():
            index, far = density.tail_indices()[1], COLUMNS[kind].std() * np.array([1e20, 1e21])
            logs = density.logsf(far)
            if np.isinf(index):
                assert np.isneginf(logs[1]) or logs[0] - logs[1] > 4 * np.log(10), kind
            elif 0 < index < 8:  # a log-t, of index 0, gets there only beyond all floats
                assert (logs[0] - logs[1]) / np.log(10) == pytest.approx(index, rel=0.01), kind

    def test_support_is_where_the_probability_is(self, key):
        for kind, density in fits(key).items():
            low, high = density.support()
            margin = 0.02 * COLUMNS[kind].std()
            assert density.cdf(low - 1e-9 * margin) == 0 or np.isinf(low), kind
            assert density.sf(high + 1e-9 * margin) == 0, kind
            assert np.isinf(low) or density.logcdf(low + margin) > -np.inf, kind
            assert np.isinf(high) or density.logsf(high - margin) > -np.inf, kind
            assert density.interval(1) == (low, high), kind

    def test_mode_is_the_highest_point(self, key):
        for kind, density in curves(key).items():
            if spec(kind).point_masses and not density.discrete:
                assert density.mode() in spec(kind).point_masses, kind
            else:
                x = np.linspace(*density.interval(0.99), 1000)
                assert density.logpdf(density.mode()) >= density.logpdf(x).max() - 1e-6, kind

    def test_logarithms_hazard_and_intervals_follow_from_the_cdf(self, key):
        for kind, density in fits(key).items():
            x = np.quantile(COLUMNS[kind], LEVELS[1:-2], method="lower")
            np.testing.assert_allclose(np.exp(density.logcdf(x)), density.cdf(x), 1e-9)
            np.testing.assert_allclose(np.exp(density.logsf(x)), density.sf(x), 1e-9)
            at_risk = density.sf(x - density.discrete)
            x, at_risk = x[at_risk > 0], at_risk[at_risk > 0]
            np.testing.assert_allclose(density.hazard(x) * at_risk, density.pdf(x), 1e-9)
            summary = [*density.interval(0.9), density.median()]
            np.testing.assert_allclose(summary, density.ppf([0.05, 0.95, 0.5]), 1e-9, err_msg=kind)

    def test_isf_keeps_its_digits_far_in_the_tail(self, key):
        p = np.array([1e-5, 1e-13, 1e-30])
        for kind, density in curves(key).items():
            x = density.isf(p)
            assert (density.sf(x + 1e-11 * np.abs(x)) <= p).all(), kind
            assert (density.sf(x - 1e-11 * np.abs(x)) > p).all(), kind
            if np.isinf(density.support()[1]) and x[-1] < 1e100 and not density.discrete:
                # sf is checked in turn: its slope is the density.
                step = 1e-6 * (x - density.median())
                slope = (density.sf(x - step) - density.sf(x + step)) / (2 * step)
                np.testing.assert_allclose(slope, density.pdf(x), 2e-3, err_msg=kind)


@pytest.mark.parametrize("key", FAMILIES)
def test_a_fitted_family_can_be_rebuilt_from_its_parameters(key):
    for fitted in map(innermost, fits(key).values()):
        assert dl.distribution(key, **fitted.params).median() == fitted.median()


def test_the_table_of_kinds_names_real_models():
    assert KINDS.keys() <= ONE_COLUMN.keys()


# Counts and proportions have no units to change.
WITH_UNITS = {"signed", "positive", "zero-heavy"}


@pytest.mark.parametrize(
    "key", [key for key in [*ONE_COLUMN, "ensemble"] if KINDS.get(key, ALL) & WITH_UNITS]
)
def test_a_change_of_units_only_shifts_the_score(key):
    for kind in fits(key).keys() & WITH_UNITS:
        x, factor = COLUMNS[kind], 25.4
        after = dl.fit(x * factor, key).score(x * factor)
        assert after + np.log(factor) == pytest.approx(fits(key)[kind].score(x), abs=2e-4), kind
