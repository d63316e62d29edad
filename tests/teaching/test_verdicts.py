"""Each sentence of the Lab against the chart beside it, over the range of its controls."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from densitylib.core.observe import observe
from densitylib.figures import lab as figures
from densitylib.teaching import convergence, matching, overfitting, sampling, verdicts
from densitylib.teaching.contest import METHODS
from densitylib.teaching.reference_distributions import REFERENCE_DISTRIBUTIONS
from densitylib.teaching.truth import CONTINUOUS, truth
from tests.data import COLUMNS

THETAS, PRIOR_SDS, SIZES = (-3.0, 0.0, 0.8), (0.1, 0.6, 3.0), (2, 5, 50, 300)


def numbers(sentence):
    found = re.findall(r"\d[\d,]*(?:\.\d+)?(?:e-\d+)?", sentence)
    return [float(number.replace(",", "")) for number in found]


@pytest.mark.parametrize("source", ["normal", "uniform", "latency"])
def test_more_rows(source):
    table = convergence.run(truth(source), 0, 0).divergences
    for rows in convergence.SIZES:
        lines = {
            line.name: pd.Series(line.y, line.x) for line in figures.convergence(table, rows).data
        }
        headline, caption = verdicts.more_rows(table, rows)
        lowest = min(lines, key=lambda name: lines[name][rows])
        assert f"“{lowest}”" in headline
        assert numbers(headline) == pytest.approx([rows, lines[lowest][rows]], rel=0.05)
    for name, line in lines.items():
        assert (line > 0).all()  # or the log axis would drop it
        assert (f"“{name}”" in caption) == (line[10_000] > line[1000] / 2)


def test_more_rows_when_no_method_improves():
    level = pd.DataFrame(0.1, convergence.SIZES, list(METHODS))
    assert "no method halves" in verdicts.more_rows(level, 30).caption


def check_overfitting(sweep):
    training, validation = figures.overfitting(sweep.curve, 0).data
    headline, caption = verdicts.overfitting(sweep)
    best, own = (line.x[np.argmax(line.y)] for line in (validation, training))
    said = [best, len(sweep.training)] + [own] * ("the same" not in headline)
    assert numbers(headline) == pytest.approx(said, rel=0.006)
    assert ("the same" in headline) == (own == best)
    rises = training.y[-1] > training.y[0] + 0.001
    assert ("no higher" in caption) != rises
    assert ("never falls" in caption) == (rises and np.diff(training.y).min() > -0.001)
    loss = max(validation.y) - validation.y[-1]
    assert numbers(caption) == pytest.approx([loss] * int(loss >= 0.001), rel=0.05)


@pytest.mark.parametrize("source", CONTINUOUS)
@pytest.mark.parametrize("method", overfitting.CANDIDATES)
def test_overfitting(method, source):
    for rows in (20, 50, 100, 300, 1000):
        known = truth(source)
        sweep = overfitting.sweep(method, known.draw(rows, 0), known.draw(2000, 0, 1))
        check_overfitting(sweep)
        assert method != "kde" or (np.diff(sweep.curve.training) > 0).all()


@pytest.mark.parametrize("column", COLUMNS)
@pytest.mark.parametrize("method", overfitting.CANDIDATES)
def test_overfitting_on_a_column(method, column):
    parts = overfitting.split_rows(observe(COLUMNS[column]), 50, 0)
    check_overfitting(overfitting.sweep(method, *parts))


def test_the_narrowest_kde_has_the_training_score_of_its_own_curve():
    rows = truth("latency").draw(300, 0)
    curve = overfitting.sweep("kde", rows, rows).curve.iloc[-1]
    kernels = stats.norm.logpdf(rows.values[:, None], rows.values, curve.bandwidth)
    naive = special.logsumexp(kernels, axis=1).mean() - np.log(300)
    assert curve.training == pytest.approx(naive, abs=0.001)


@pytest.mark.parametrize("source", CONTINUOUS)
def test_matching(source):
    known = truth(source)
    for rows, seed in product((10, 30, 1000, 10_000), range(3)):
        result = matching.matching(known, known.draw(rows, seed))
        rings, _, _, dot = figures.matching(result).data
        assert rings.x[0] < dot.x[0] < rings.x[-1] and rings.y[0] < dot.y[0] < rings.y[-1]
        logs = stats.norm.logpdf(known.nodes.values, dot.x[0], dot.y[0])
        said = [rows, -known.entropy - logs @ known.nodes.weights]
        said += [rings.z.min()] * (source != "normal")
        headline = verdicts.matching(result, rows).headline
        assert numbers(headline) == pytest.approx(said, abs=0.002)


@pytest.mark.parametrize("rows", SIZES)
def test_the_first_value_and_the_variance(rows):
    x = sampling.samples(0.8, rows, 0)
    verdict = verdicts.first_or_mean(sampling.first_value(x, 0.8), sampling.mean(x, 0.8))
    assert numbers(verdict.headline) == pytest.approx([rows], rel=0.1)
    headline, caption = verdicts.variance(*sampling.variances(x))
    assert numbers(headline) == pytest.approx([x.var(axis=1).mean(), 1], abs=5e-4)
    saving = 1 - (2 * rows - 1) / rows**2 / (2 / (rows - 1))
    assert numbers(caption)[-1] == pytest.approx(100 * saving, abs=0.05) and saving > 0


def test_shrinkage_pays_exactly_where_the_caption_says():
    for rows, theta, prior_sd in product(SIZES, THETAS, PRIOR_SDS):
        x = sampling.samples(theta, rows, 0)
        found = sampling.mean(x, theta), sampling.map_estimate(x, theta, prior_sd)
        headline, caption = verdicts.shrinkage(*found, rows, prior_sd)
        plain, shrunk = (np.mean((each.values - theta) ** 2) for each in found)
        assert numbers(headline)[-1] == pytest.approx(shrunk / plain, rel=0.1)
        exact = rows * (rows + theta**2 / prior_sd**4) / (rows + prior_sd**-2) ** 2
        assert (exact < 1) == (abs(theta) < numbers(caption)[-1])


@pytest.mark.parametrize("tolerance", [0.05, 1.0])
def test_consistency(tolerance):
    for theta, prior_sd in product(THETAS, PRIOR_SDS):
        table = sampling.consistency(theta, prior_sd, tolerance, 0)
        first, mean, shrunk = (100 * dots.y[-1] for dots in figures.consistency(table).data[1::2])
        said = numbers(verdicts.consistency(table).headline)
        assert said == pytest.approx([500, mean, shrunk, first], abs=2.5)


@pytest.mark.parametrize("source", REFERENCE_DISTRIBUTIONS)
def test_the_central_limit(source):
    for rows in (1, *SIZES):
        means = sampling.standardised_means(truth(source), rows, 0)
        gap, chance = stats.kstest(means.values, "norm").statistic, stats.kstwo(4000).isf(0.05)
        said = numbers(verdicts.central_limit(means, rows).headline)
        assert said == pytest.approx([rows, 100 * gap, 100 * chance, 19, 20], abs=0.06)
