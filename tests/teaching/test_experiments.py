from functools import partial

import numpy as np
import pytest
from scipy import optimize, stats

import densitylib as dl
from densitylib.comparison.leaderboard import rank
from densitylib.core.observe import observe
from densitylib.core.splits import Split
from densitylib.teaching import convergence, matching, overfitting, sampling
from densitylib.teaching.contest import METHODS, contest
from densitylib.teaching.truth import truth


@pytest.mark.parametrize(
    ("key", "exact"),
    [
        ("normal", stats.norm(170, 8)),
        ("exponential", stats.expon(scale=4)),
        ("lognormal", stats.lognorm(0.8, scale=np.e**3)),
        ("uniform", stats.uniform(10, 20)),
        ("heavy_tails", stats.t(2.5)),
    ],
)
def test_averages_under_the_truth_agree_with_scipy(key, exact):
    known = truth(key)
    assert known.entropy == pytest.approx(exact.entropy(), abs=1e-6)
    assert known.nodes.sd == pytest.approx(exact.std(), rel=0.005)


def test_the_divergence_between_normals_has_its_closed_form():
    known, fit = truth("normal"), dl.distribution("normal", mean=173, sd=10)
    expected = np.log(10 / 8) + (8**2 + 3**2) / (2 * 10**2) - 0.5
    assert known.divergence(fit, known.draw(10_000, 0)) == pytest.approx(expected, abs=1e-4)


def test_the_contest_scores_as_the_leaderboard_does_and_names_what_it_skips():
    datasets = {key: partial(truth(key).draw, 800, 0) for key in ("normal", "two_humps")}
    result = contest(datasets | {"flat": partial(observe, [3.0] * 20)}, Split())
    assert "one value" in result.skipped["flat"]
    assert result.tally.best.sum() == 2 and result.tally.close_to_best["normal"] == 1
    humps = result.results.query("data == 'two_humps'").set_index("key").score
    board = rank(datasets["two_humps"](), Split(), entrants=METHODS).table.score
    assert humps.to_numpy() == pytest.approx(board[humps.index].to_numpy(), abs=0.002)


def test_flexible_methods_close_in_and_a_wrong_family_levels_off():
    known = truth("two_humps")
    table = convergence.run(known, 0, 0).divergences
    assert (table.iloc[-1].drop("normal") < table.iloc[0].drop("normal") / 4).all()
    nearest = matching.matching(known, known.draw(30, 0)).closest_divergence
    assert table.normal.iloc[-1] == pytest.approx(nearest, abs=0.002)


@pytest.mark.parametrize("method", overfitting.CANDIDATES)
def test_training_rows_ask_for_more_flexibility_than_validation_rows(method):
    known = truth("two_humps")
    sweep = overfitting.sweep(method, known.draw(50, 0), known.draw(2000, 0, 1))
    assert 0 < sweep.best < sweep.curve.training.argmax()
    assert sweep.curve.training.iloc[-1] > -known.entropy > sweep.curve.validation.max()


def test_counts_are_divided_as_the_rows_that_they_stand_for():
    data = observe([1.5, 2.5, 4.0], weights=[5, 10, 85], point_masses=())
    parts = overfitting.split_rows(data, 30, 0)
    assert [part.n_eff for part in parts] == [30, 70]
    values = np.concatenate([part.values for part in parts])
    assert np.unique(values, return_counts=True)[1].tolist() == [5, 10, 85]


def test_the_estimated_divergence_is_least_at_the_maximum_likelihood_fit():
    known = truth("lognormal")
    sample = known.draw(100, 0)
    result = matching.matching(known, sample)
    fit = dl.fit(sample.values, "normal", resolution=0, point_masses=())
    assert result.mle == pytest.approx(tuple(fit.params.values()))
    average = stats.norm(result.means[7], result.sds[20]).logpdf(sample.values).mean()
    assert result.estimated[20, 7] == pytest.approx(-average - known.entropy)


@pytest.mark.parametrize("rows", [2, 20])
def test_simulated_estimates_follow_their_exact_laws(rows):
    x = sampling.samples(1.5, rows, 0)
    means = sampling.first_value(x, 1.5), sampling.mean(x, 1.5), sampling.map_estimate(x, 1.5, 0.5)
    for each in (*means, *sampling.variances(x)):
        assert stats.kstest(each.values, each.exact.cdf).pvalue > 0.001, each.name
    assert sampling.variances(x)[1].errors()["Bias"][1] == pytest.approx(-1 / rows)


def test_the_map_estimate_is_the_peak_of_the_posterior():
    x = sampling.samples(2.0, 4, 0)
    peak = optimize.minimize_scalar(
        lambda mean: -stats.norm(mean).logpdf(x[0]).sum() - stats.norm(0, 0.5).logpdf(mean)
    )
    assert sampling.map_estimate(x, 2.0, 0.5).values[0] == pytest.approx(peak.x)


def test_only_the_first_value_keeps_missing():
    table = sampling.consistency(0.8, 0.6, 0.2, 0)
    assert table.simulated.to_numpy() == pytest.approx(table.exact.to_numpy(), abs=0.03)
    last = table.groupby("name").exact.last()
    assert last.pop("First value") == pytest.approx(2 * stats.norm.sf(0.2))
    assert (last < 0.001).all()


def test_means_of_exponentials_are_gamma_and_then_normal():
    few, many = (sampling.standardised_means(truth("exponential"), n, 0) for n in (3, 300))
    assert stats.kstest(few.values, stats.gamma(3, -(3**0.5), 3**-0.5).cdf).pvalue > 0.001
    assert (
        sampling.kolmogorov_distance(many.values, many.exact)
        < 0.03
        < sampling.kolmogorov_distance(few.values, few.exact)
    )
