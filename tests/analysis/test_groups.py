import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.metrics import confusion_matrix, log_loss

import densitylib as dl
from densitylib.analysis.groups import fits, overview
from densitylib.analysis.groups.bayes import Classifier
from densitylib.analysis.groups.held_out import held_out
from densitylib.analysis.groups.levels import Levels, balanced_pool, proportions
from densitylib.analysis.groups.percentiles import Percentiles
from densitylib.core.observe import observe
from densitylib.core.splits import Split
from densitylib.estimators.registry import lookup
from densitylib.inference.bootstrap import Bootstrap
from densitylib.tables.samples import SAMPLES

EXACT = {"resolution": 0, "point_masses": ()}


def fitter(data, label, model=None, split=None):
    levels = Levels.from_label(data, pd.Series(label))
    chosen = lookup(model, data.dimensions).estimator if model else fits.GroupEnsemble()
    return fits.Fitter(levels.groups(levels.largest(12)), chosen, split or Split())


def densities(fitter):
    return [fit.densities[None] for fit in fitter.separate([None])]


def percentiles(fitter, levels):
    pairs = enumerate(zip(fitter.groups, fitter.separate([None]), strict=True))
    drawn = (Bootstrap.draw(f.densities[None], f.estimator, g.data, [at]) for at, (g, f) in pairs)
    return [Percentiles.from_bootstrap(bootstrap, levels) for bootstrap in drawn]


def two_normals(rows, shift, seed=0):
    label = np.repeat([0, 1], rows)
    return np.random.default_rng(seed).normal(size=len(label)) + shift * label, label


def test_penguin_species_are_told_from_four_measurements():
    frame = SAMPLES["penguins"].load()
    species = fitter(observe(frame.filter(regex="_mm|_g")), frame.species)
    result = held_out(species).classified(proportions(species.groups))
    assert result.accuracy[0] > 0.95
    assert result.confusion.sum(axis=1).tolist() == [151, 68, 123]


def test_gaussian_classes_agree_with_scikit_learn():
    rng = np.random.default_rng(1)
    label = np.repeat([0, 1, 2], [300, 500, 200])
    x = rng.normal(size=(1000, 2)) * (1 + label[:, None] / 2) + label[:, None]
    gaussian = fitter(observe(x, resolution=0), label, "normal")
    rows, parts = gaussian.pooled_folds.assignment
    expected = np.empty((1000, 3))
    for part in range(5):
        model = QuadraticDiscriminantAnalysis().fit(
            rows.values[parts != part], label[parts != part]
        )
        expected[parts == part] = model.predict_proba(rows.values[parts == part])
    result = held_out(gaussian).classified(proportions(gaussian.groups))
    assert result.log_loss[0] == pytest.approx(log_loss(label, expected), abs=0.003)
    assert result.confusion == pytest.approx(
        confusion_matrix(label, expected.argmax(axis=1)), abs=4
    )


def test_two_normals_give_the_logistic_curve_and_far_rows_the_priors():
    x, _ = two_normals(5000, 2)
    normals = [dl.distribution("normal", mean=mean, sd=1) for mean in (0, 2)]
    classifier = Classifier(normals, np.array([0.8, 0.2]), observe(x, **EXACT))
    at = np.array([-1, 0.5, 1, 3, 1e6])
    chances, strange = classifier.predict_proba(at)
    assert chances[1, :4] == pytest.approx(stats.logistic.cdf(2 * at[:4] - 2 - np.log(4)), abs=1e-3)
    assert chances[:, 4] == pytest.approx([0.8, 0.2])
    assert strange.tolist() == [False] * 4 + [True]


@pytest.mark.parametrize("rows", [1500, 30_000])
def test_the_gain_is_the_mutual_information_and_accuracy_the_bayes_rate(rows):
    x, label = two_normals(rows, 2)
    scores = held_out(fitter(observe(x), label, "mixture"))
    information = stats.norm.expect(lambda v: np.log(2) - np.logaddexp(0, 2 * v - 2))
    assert scores.gain[0] == pytest.approx(information, abs=3 * scores.gain[1])
    accuracy, error = scores.classified(np.full(2, 0.5)).accuracy
    assert accuracy == pytest.approx(stats.norm.cdf(1), abs=3 * error)


def test_meaningless_labels_gain_nothing_even_for_a_model_that_can_memorise():
    samples = (two_normals(150, 0, seed) for seed in range(12))
    runs = [held_out(fitter(observe(x), label, "kde")) for x, label in samples]
    assert np.mean([run.gain[0] for run in runs]) < 0
    accuracies = [run.classified(np.full(2, 0.5)).accuracy[0] for run in runs]
    assert np.mean(accuracies) == pytest.approx(0.5, abs=0.03)


def test_each_group_is_tuned_by_itself():
    rng = np.random.default_rng(0)
    x = np.append(rng.normal(size=400), rng.normal(size=400) + rng.choice([-6, 6], 400))
    one, two = densities(fitter(observe(x), np.repeat([0, 1], 400), "mixture"))
    assert one.parameter_count < two.parameter_count


def test_survey_weights_set_the_shares_but_not_the_sizes():
    label = np.repeat(["A", "B"], [10, 90])
    data = observe(np.random.default_rng(0).normal(size=100), survey_weights=[9] * 10 + [1] * 90)
    groups = fitter(data, label).groups
    assert proportions(groups) == pytest.approx([0.5, 0.5])
    assert [group.data.n_eff for group in groups] == pytest.approx([10, 90])


@pytest.mark.parametrize(("columns", "most"), [(1, 5), (2, 5), (2, 10**6)])
def test_counts_keep_their_labels(columns, most):
    rng = np.random.default_rng(0)
    label, counts = pd.Series(np.arange(40) % 2), pd.Series(rng.integers(0, most, 40))
    x = rng.normal(size=(40, columns)) + 100 * label.to_numpy()[:, None]
    x[3] = np.nan
    low, high = Levels.from_label(observe(x, weights=counts), label).groups([0, 1])
    assert low.data.values.max() < 50 < high.data.values.min()
    totals = counts.drop(3).groupby(label).sum().to_numpy()
    assert proportions([low, high]) == pytest.approx(totals / totals.sum())


def test_lifetimes_that_are_still_running_count_for_their_supplier():
    label = np.repeat([0, 1], 1500)
    hours = np.random.default_rng(0).exponential(np.where(label, 2000, 500))
    data = observe(
        dl.Observations.from_bounds(hours.clip(max=800), np.where(hours > 800, np.inf, hours))
    )
    suppliers = fitter(data, label, "exponential")
    short, long = densities(suppliers)
    assert [1 / short.params["rate"], 1 / long.params["rate"]] == pytest.approx(
        [500, 2000], rel=0.1
    )
    table = percentiles(suppliers, [0.25, 0.5])[1].table()
    assert table.low.notna().tolist() == [True, False]  # most are running at the median


def test_each_class_has_its_own_pile_at_the_cap():
    label = np.repeat([0, 1, 2], [600, 600, 12])
    marks = (
        np.random.default_rng(0).normal(np.array([78, 95, 200])[label], 10).round().clip(max=100)
    )
    classes = fitter(observe(marks), label)
    fitted = classes.separate([None])
    at_cap = [fit.densities[None].sf(99.9) for fit in fitted]
    assert at_cap[:2] == pytest.approx([np.mean(marks[label == k] == 100) for k in (0, 1)])
    assert at_cap[2] > 0.9 and fitted[2].source == fits.BORROWED
    assert all(fit.densities[None].sf(100) == 0 for fit in fitted)


def test_tiny_levels_are_gathered_and_listed():
    label = pd.Series(["big"] * 50 + [f"tiny {n // 2}" for n in range(400)] + [None])
    x = np.random.default_rng(0).normal(size=len(label))
    levels = Levels.from_label(observe(x), label)
    groups = levels.groups(levels.largest(12))
    assert [(g.name, g.rows) for g in groups] == [("big", 50), ("200 other levels", 400)]
    assert levels.unlabelled == 1
    listed = overview.every_level(levels, 1000).set_index("Level")
    assert listed.Median.to_dict() == pd.Series(x).groupby(label).quantile(0.5, "lower").to_dict()
    with pytest.raises(dl.DataError, match="two groups"):
        Levels.from_label(observe(x), pd.Series(range(len(x)))).require_groups()


@pytest.mark.parametrize(("model", "least"), [("lognormal", 0.9), ("normal", 0.85)])
def test_intervals_cover_differences_even_under_a_wrong_model(model, least):
    wanted, label, hits = [0.25, 0.5, 0.9], np.repeat([0, 1], 150), []
    truth = stats.lognorm(0.6).ppf(wanted) * (np.e**0.3 - 1)
    for seed in range(40):
        both = fitter(observe(np.exp(0.6 * two_normals(150, 0.5, seed)[0])), label, model)
        a, b = percentiles(both, wanted)
        table = (b - a).table()
        hits.append((table.low <= truth) & (truth <= table.high))
    assert np.mean(hits) >= least


def test_a_groups_interval_is_the_one_that_its_rows_get_alone():
    x, label = two_normals(4000, 1)
    row = percentiles(fitter(observe(x), label, "normal"), [0.9])[0].table().iloc[0]
    alone = dl.compare(x[label == 0], models=["normal"]).estimate(lambda d: d.ppf(0.9), "normal")
    assert [row.estimate, row.low, row.high] == pytest.approx(alone, abs=1e-6)


@settings(max_examples=10, deadline=None, derandomize=True, database=None)
@given(
    sizes=st.lists(st.integers(5, 14), min_size=2, max_size=3),
    decimals=st.sampled_from([0, 6]),
    parts=st.sampled_from([3, 10]),
    last_rows=st.booleans(),
)
def test_tiny_groups_give_probabilities(sizes, decimals, parts, last_rows):
    label = np.repeat(range(len(sizes)), sizes)
    x = np.random.default_rng(sizes).exponential(1 + 3 * label).round(decimals)
    tiny = fitter(observe(x), label, split=Split(0, parts, last_rows))
    chances = Classifier(
        densities(tiny), proportions(tiny.groups), balanced_pool(tiny.groups)
    ).probabilities(x)
    assert chances.sum(axis=0) == pytest.approx(1)
    scores = held_out(tiny)
    assert np.isfinite(scores.gain).all()
    assert last_rows or scores.weights.sum() == len(x)
