"""The recommended model predicts the next recorded value, on every kind of ordinary column."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import densitylib as dl
from densitylib.analysis.answers import peaks, questions
from densitylib.analysis.groups.fits import Fitter, GroupEnsemble
from densitylib.analysis.groups.levels import Levels
from densitylib.core.fitting import as_recorded
from densitylib.core.observe import observe
from densitylib.core.splits import Split
from densitylib.estimators.parametric.density import FAMILIES
from tests.data import rng

FEW_MODELS = ["normal", "lognormal", "gamma", "mixture", "kde"]


def mixed(r, share, usual, other):
    return np.where(r.random(len(usual)) < share, other, usual)


KINDS = {
    "gauge": lambda r, n: r.normal(12.4, 0.03, n).round(2),
    "half stars": lambda r, n: (r.binomial(9, 0.65, n) + 1) / 2,
    "differences": lambda r, n: r.poisson(2, n) - r.poisson(1.5, n),
    "minutes in seconds": lambda r, n: 60 * r.poisson(0.7, n),
    "inches in cm": lambda r, n: 2.54 * r.normal(68, 3, n).round(),
    "a stray half": lambda r, n: np.append(r.poisson(4, n - 1), 3.5),
    "imputed counts": lambda r, n: mixed(r, 0.2, r.poisson(2, n), 2.13),
    "imputed measures": lambda r, n: mixed(r, 0.06, r.normal(9, 2, n), 9.0371),
    "rare claims": lambda r, n: np.append(np.zeros(n - 5), r.lognormal(6, 0.7, 5).round(2)),
    "rare refunds": lambda r, n: np.append(np.zeros(n - 3), -r.lognormal(4, 0.5, 3).round(2)),
    "two zeros": lambda r, n: np.append([0, 0], r.lognormal(4, 1, n - 2)),
    "gifts": lambda r, n: r.choice([2, 5, 10, 20, 50, 100], n, p=[0.1, 0.2, 0.4, 0.15, 0.1, 0.05]),
    "pay grades": lambda r, n: mixed(
        r, 0.6, r.lognormal(11, 0.3, n).round(2), r.choice(r.lognormal(11, 0.2, 12).round(2), n)
    ),
    "ages heaped on fives": lambda r, n: mixed(
        r, 0.5, (x := r.gamma(9, 4, n)).round(), 5 * (x / 5).round()
    ),
    "two precisions": lambda r, n: mixed(
        r, 0.7, r.normal(5, 0.1, n).round(2), r.normal(8, 3, n).round()
    ),
}


def assert_agrees_with_rows(density, x):
    """At and just below the deciles and the most frequent values, by an exact binomial test."""
    values, counts = np.unique(x, return_counts=True)
    limits = np.union1d(
        np.quantile(x, np.arange(1, 10) / 10, method="lower"), values[np.argsort(-counts)[:6]]
    )
    limits = np.append(limits, limits - np.diff(values).min() / 100)
    chances, seen = density.cdf(limits), (x <= limits[:, None]).sum(axis=1)
    tails = np.minimum(
        stats.binom.cdf(seen, len(x), chances), stats.binom.sf(seen - 1, len(x), chances)
    )
    assert (tails > 5e-5).all(), (
        limits[tails.argmin()],
        chances[tails.argmin()],
        seen[tails.argmin()],
    )


@pytest.mark.parametrize("rows", [20, 150, 3000])
@pytest.mark.parametrize("kind", KINDS)
def test_probabilities_and_the_mean_agree_with_the_rows(kind, rows):
    x = KINDS[kind](rng(rows), rows).astype(float)
    best = dl.compare(x).best
    assert_agrees_with_rows(best, x)
    assert best.mean() == pytest.approx(x.mean(), abs=3 * stats.sem(x))


@settings(derandomize=True, deadline=None, max_examples=25)
@given(
    kind=st.sampled_from(list(KINDS)),
    unit=st.sampled_from([1, -1, 1000, -0.001, 1 / 3]),
    shift=st.sampled_from([0, 0, 273.15, -40]),
    stored_as=st.sampled_from(["f8", "f4"]),
    seed=st.integers(0, 99),
)
def test_they_agree_in_any_unit_and_sign(kind, unit, shift, stored_as, seed):
    x = (unit * (KINDS[kind](rng(seed), 500) + shift)).astype(stored_as).astype(float)
    assert_agrees_with_rows(dl.compare(x, models=FEW_MODELS).best, x)


@pytest.mark.parametrize("kind", KINDS)
def test_every_method_describes_the_same_distribution(kind):
    x = KINDS[kind](rng(1), 800).astype(float)
    best = dl.Density.from_json(dl.compare(x, models=FEW_MODELS).best.to_json())
    draws = best.rvs(40_000, random_state=0)
    assert_agrees_with_rows(best, draws)
    assert best.mean() == pytest.approx(draws.mean(), abs=4 * stats.sem(draws))
    assert best.var() == pytest.approx(draws.var(), abs=4 * stats.sem((draws - draws.mean()) ** 2))
    assert best.expect(lambda v: 1) == pytest.approx(1, abs=2e-3)
    levels = np.linspace(0.003, 0.997, 41)
    at = best.ppf(levels)
    assert (best.cdf(at) >= levels - 1e-9).all() and (best.cdf(at - 1e-6 * x.std()) <= levels).all()
    assert best.isf(1 - levels) == pytest.approx(at) and best.sf(at) == pytest.approx(
        1 - best.cdf(at)
    )


@pytest.mark.parametrize("kind", ["half stars", "gifts", "ages heaped on fives"])
def test_the_pdf_of_recorded_values_integrates_to_one(kind):
    x = KINDS[kind](rng(2), 2000)
    best = dl.compare(x, models=FEW_MODELS).best
    grid = np.linspace(x.min() - 3 * x.std(), x.max() + 3 * x.std(), 50_001)
    assert np.trapezoid(best.pdf(grid), grid) == pytest.approx(1, abs=2e-3)


@pytest.mark.parametrize("shares", [[5, 10, 20, 35, 30], [6, 20, 48, 20, 6], [1, 4, 15, 40, 40]])
def test_ratings_are_sampled_from_their_scale(shares):
    x = rng().choice([1, 2, 3, 4, 5], 400, p=np.array(shares) / 100)
    board = dl.compare(x)
    assert set(board.best.rvs(20_000, 0)) == {1, 2, 3, 4, 5}
    assert 0 < board.estimate(lambda d: d.sf(5)).high < 0.02


def test_favourite_amounts_are_all_that_is_sampled_and_the_commonest_is_the_mode():
    x = KINDS["gifts"](rng(3), 1000)
    board = dl.compare(x)
    assert np.isin(board.best.rvs(10_000, 0), x).mean() > 0.998
    mode = peaks.peak(board.bootstrap(), [board.best], 0.5).answers[0].value
    assert mode == board.best.mode() == stats.mode(x).mode


@pytest.mark.parametrize("decimals", [0, 1, 2, 12])
def test_a_smooth_column_seldom_gets_heaps(decimals):
    samples = [observe(rng(seed).gamma(4, 5, 1500).round(decimals)) for seed in range(100)]
    assert sum(as_recorded(dl.fit(data, "gamma"), data).has_heaps for data in samples) <= 2


def test_heaps_are_not_scored_and_copies_are_no_heaps():
    x = KINDS["imputed measures"](rng(4), 2000)
    table = dl.compare(x, models=["normal", "gamma"]).table
    assert table.score["ensemble"] < table.score.drop("ensemble").max() + 0.005
    tripled = observe(np.tile(rng(5).normal(size=200), 3))
    assert not dl.fit(tripled, "ensemble").has_heaps


def test_one_zero_is_a_mass_and_positive_families_still_fit():
    x = rng().lognormal(0, 1, 1000)
    with_zero = dl.compare(np.append(x, 0))
    assert {key for key, own in FAMILIES.items() if own.positive} <= set(with_zero.models)
    assert with_zero.models["lognormal"].params == pytest.approx(
        {"meanlog": np.log(x).mean(), "sdlog": np.log(x).std(), "share at 0": 1 / 1001}, rel=1e-3
    )


def test_a_typed_limit_counts_the_rows_that_were_stored_as_float32():
    x = rng().normal(20, 0.3, 2000).round(1)
    bootstrap = dl.compare(x.astype("f4"), models=["normal"]).bootstrap()
    regions = {"below": questions.below(20.3), "above": questions.above(20.1)}
    answers = questions.probabilities(bootstrap, [bootstrap.density], regions)
    for answer, share in zip(answers, [(x < 20.3).mean(), (x > 20.1).mean()], strict=True):
        assert answer.empirical == pytest.approx(share)
        assert answer.interval[0] < share < answer.interval[1] < answer.interval[0] + 0.05


def test_a_finely_recorded_group_keeps_its_percentiles_among_coarse_ones():
    fine, coarse = rng(1).normal(5, 0.1, 200).round(2), rng(2).normal(8, 3, 1000).round()
    label = pd.Series(["fine"] * 200 + ["whole"] * 1000)
    groups = Levels.from_label(observe(np.append(fine, coarse)), label).groups([0, 1])
    levels = [0.1, 0.5, 0.9]
    fits = Fitter(groups, GroupEnsemble(), Split()).separate([None])
    assert fits[0].densities[None].ppf(levels) == pytest.approx(
        stats.norm.ppf(levels, 5, 0.1), abs=0.025
    )
    assert fits[1].densities[None].ppf(levels).tolist() == np.quantile(coarse, levels).tolist()


@pytest.mark.parametrize("seed", range(4))
def test_one_second_is_no_bound_and_units_change_no_answer(seed):
    ms = rng(seed).lognormal(0, 0.45, 30)
    ms = (979 * ms / ms.max()).round(1)
    boards = dl.compare(ms), dl.compare(ms / 1000)
    in_ms, in_s = (
        b.estimate(lambda d, x=x: d.sf(x)) for b, x in zip(boards, (1000, 1), strict=True)
    )
    assert boards[1].data.spec.bounds == (0, np.inf)
    assert in_s.value == pytest.approx(in_ms.value, rel=0.05) and in_s.value > 0.002
    assert in_s.high == pytest.approx(in_ms.high, rel=0.2)


def test_models_of_proportions_still_fit_where_no_bound_is_inferred():
    x = rng().beta(2, 5, 200)
    assert dl.fit(x, "beta").support() == dl.fit(x, "kde", scale="logit").support() == (0, 1)


def test_only_a_declared_bound_is_certain():
    temperatures = np.array([3.1, 8.4, 12.0, 5.5, 1.9, 9.7, 6.2, 7.3, 10.8, 4.4, 13.5, 6.9])
    below_zero = lambda d: d.cdf(-0.01)  # noqa: E731
    value, _, high = dl.compare(temperatures).estimate(below_zero)
    assert value > 0.002 and high > stats.norm.cdf(0, temperatures.mean(), temperatures.std())
    assert dl.compare(temperatures, bounds=(0, None)).estimate(below_zero) == (0, 0, 0)
    for sd in (0.1, 0.3, 1):
        board = dl.compare(rng().lognormal(3, sd, 500), models=FEW_MODELS)
        assert board.best.support()[0] == 0 < board.estimate(below_zero).high < 0.01


def test_the_tail_of_a_large_heaped_column_agrees_with_the_rows():
    amounts = rng(2).lognormal(3, 1, 200_000)
    x = mixed(rng(3), 0.3, amounts.round(2), amounts.round())
    best = dl.compare(x).best
    assert best.mean() == pytest.approx(x.mean(), abs=3 * stats.sem(x))
    assert best.std() == pytest.approx(x.std(), rel=0.05)
    assert best.isf(1e-4) == pytest.approx(np.quantile(x, 1 - 1e-4), rel=0.2)


@pytest.mark.parametrize(("step", "origin"), [(10, 0), (0.5, 0), (0.1, 0), (1, 0.99), (1 / 60, 0)])
def test_draws_and_totals_keep_to_the_grid(step, origin):
    x = origin + step * rng().binomial(6, 0.5, 3000)
    best = dl.compare(x, models=FEW_MODELS).best
    draws = best.rvs((50_000, 2), random_state=0)
    assert (draws - origin) / step == pytest.approx(((draws - origin) / step).round(), abs=1e-9)
    total = best.total(2)
    median = total.median()
    assert median == pytest.approx(2 * origin + 6 * step, abs=1e-9)
    assert total.cdf(median) == pytest.approx(
        np.mean(draws.sum(axis=1) < median + step / 2), abs=0.01
    )


def test_prices_that_end_in_99_are_not_negative():
    x = (np.floor(rng(1).lognormal(2, 1, 300)) + 0.99).round(2)
    assert dl.compare(x).best.support()[0] == 0.99


def test_a_cap_does_not_conflict_with_its_rows():
    bootstrap = dl.compare(rng().integers(1, 6, 500), models=FEW_MODELS).bootstrap()
    (answer,) = questions.probabilities(bootstrap, [bootstrap.density], {"": questions.above(5)})
    assert (answer.value, answer.empirical, answer.conflicts) == (0, 0, False)


def heaped_minutes(r, n):
    minutes = r.gamma(4, 12, n).round()
    return mixed(
        r, 0.5, mixed(r, 0.6, minutes, 5 * (minutes / 5).round()), 15 * (minutes / 15).round()
    )


@pytest.mark.parametrize(
    "draw",
    [
        heaped_minutes,
        lambda r, n: mixed(
            r, 0.8, r.lognormal(3, 1, n).round(2), r.choice([5, 10, 10, 20, 25, 50, 100], n)
        ),
        lambda r, n: mixed(
            r, 0.3, r.lognormal(1.3, 0.7, n).round(2), r.choice([1, 2, 5, 10, 20], n)
        ),
        lambda r, n: mixed(
            r, 0.025, r.lognormal(10, 0.8, n).round(-2), r.choice([9999998, 9999999], n)
        ),
    ],
    ids=["minutes", "donations", "tips", "codes"],
)
def test_many_rows_with_heaps_among_finer_values(draw):
    x = draw(rng(), 15_000).astype(float)
    best = dl.compare(x).best
    assert_agrees_with_rows(best, x)
    assert best.mean() == pytest.approx(x.mean(), abs=3 * stats.sem(x))
    values, counts = np.unique(x, return_counts=True)
    expected = len(x) * best.probability(values - 0.001, values)[counts > 30]
    assert (np.abs(expected - counts[counts > 30]) < 4 * np.sqrt(counts[counts > 30])).all()


def test_a_far_low_code_does_not_lengthen_the_upper_tail():
    x = np.append(rng().normal(4.5, 1.2, 300).round(1), [-999, -999])
    assert dl.compare(x).best.ppf(0.999) < 15
