"""The public names, as a program or a notebook uses them."""

import doctest
import inspect
import pickle
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import densitylib as dl
from densitylib.sklearn import DensityEstimator
from tests.data import rng, two_humps

X = pd.Series(rng().gamma(3, 2, 400).round(2), name="<b>dose")
TABLE = pd.DataFrame({"a": X, "b": X + rng(1).normal(size=400)})
PUBLIC = {name: getattr(dl, name) for name in dl.__all__} | {"DensityEstimator": DensityEstimator}


@dataclass(frozen=True)
class WideNormal(dl.Estimator):
    factor: float = 2

    def fit(self, data):
        return dl.distribution("normal", mean=data.mean, sd=self.factor * data.sd)


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_has_examples_that_run(name):
    tests = doctest.DocTestFinder().find(PUBLIC[name], name, extraglobs={"dl": dl, "np": np})
    results = [
        doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(t) for t in tests
    ]
    assert inspect.getdoc(PUBLIC[name])
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0


def test_chosen_models_score_as_they_do_among_all():
    chosen = dl.compare(X, models=["gamma", "generalized_pareto", "kde", "ensemble"]).table
    assert set(chosen.index) == {"gamma", "generalised_pareto", "kde", "ensemble"}
    singles = chosen.score.drop("ensemble")
    pd.testing.assert_series_equal(singles, dl.compare(X).table.score[singles.index])


def test_a_programs_own_estimators_are_fitted_ranked_and_blended():
    assert dl.fit(X, WideNormal()).params["sd"] == pytest.approx(2 * X.std(ddof=0))
    board = dl.compare(X, models=["normal", WideNormal(1), WideNormal()])
    assert board.table.score["wide_normal"] == pytest.approx(board.table.score["normal"], abs=1e-4)
    assert board.table.score["wide_normal_3"] < board.table.score["normal"] - 0.1
    assert list(dl.compare(X, models={"mine": WideNormal()}).best.params) == ["mine"]


@pytest.mark.parametrize("models", [[], ["ensemble"], ["gama"], [WideNormal], {"ensemble": "kde"}])
def test_models_that_make_no_sense_are_refused(models):
    with pytest.raises(dl.DataError):
        dl.compare(X, models=models)


def test_the_ensemble_is_fitted_like_any_model():
    x, at = two_humps(300) * (rng(1).random(300) > 0.3), np.linspace(0, 80, 30)
    board = dl.compare(x)
    for again in (dl.fit(x, "ensemble"), dl.fit(x, board.estimators["ensemble"])):
        np.testing.assert_allclose(again.cdf(at), board.best.cdf(at), atol=2e-3)


def test_every_available_model_has_a_key_that_fits_or_declines():
    listed, board = dl.available_models(), dl.compare(X)
    assert set(listed.index[listed.ranked_by_default]) == {*board.table.index, *board.skipped}
    assert "copula" in dl.available_models(joint=True).index


@pytest.mark.parametrize("data", [X, TABLE], ids=["one", "joint"])
def test_a_leaderboard_pickles_and_prints_briefly(data):
    board = dl.compare(data, models=["normal", "kde", "mixture"])
    board.bootstrap()
    again = pickle.loads(pickle.dumps(board))
    pd.testing.assert_frame_equal(again.table, board.table)
    for key in board.models:
        np.testing.assert_array_equal(
            again.models[key].logpdf(data), board.models[key].logpdf(data)
        )
    assert max(map(len, map(repr, (board, board.models, board.best, board.data)))) < 600
    assert "<table" in board._repr_html_() and "<b>" not in board._repr_html_()


def test_a_plot_draws_the_models_own_heights():
    gamma = dl.distribution("gamma", shape=3, rate=0.5)
    for figure in (dl.plot(gamma, log=False), dl.plot(gamma, X, log=False)):
        (curve,) = (trace for trace in figure.data if trace.name == "Model")
        np.testing.assert_allclose(curve.y, stats.gamma(3, scale=2).pdf(curve.x), atol=1e-3)
    assert len(dl.plot(gamma).data) == 1


@pytest.mark.parametrize("view", ["density", "cdf", "tail", "q-q", "p-p", "scores"])
def test_a_leaderboard_has_every_view(view):
    assert dl.plot(dl.compare(X, models=["gamma", "kde"]), view=view).data


def test_a_joint_density_is_drawn_with_or_without_rows():
    board = dl.compare(TABLE, models=["normal"])
    for figure in (dl.plot(board), dl.plot(board.best), dl.plot(board.best, TABLE[["b", "a"]])):
        assert figure.layout.xaxis.title.text == "a"
        assert any(trace.type == "contour" for trace in figure.data)


class Unnamed(dl.UnivariateDensity):
    params, parameter_count = {}, 0
    _logpdf, _cdf = staticmethod(stats.norm(6, 3).logpdf), staticmethod(stats.norm(6, 3).cdf)


@dataclass(frozen=True)
class Fixed(dl.Estimator):
    result: object

    def fit(self, data):
        return self.result


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda board: dl.compare("doses.csv"), "read_table"),
        (lambda board: dl.compare(X, seed=None), "seed"),
        (lambda board: dl.compare(X, bounds=0), "pairs"),
        (lambda board: dl.summary(board, X), "not Leaderboard"),
        (lambda board: dl.plot(X), "leaderboard or a density"),
        (lambda board: board.estimate("mean"), "function of a density"),
        (lambda board: board.estimate(lambda d: d.params), "must return a number"),
        (lambda board: Unnamed().to_json(), "kind="),
        (lambda board: dl.compare(X, models=[Fixed(Unnamed())]).best.to_json(), "kind="),
    ],
)
def test_a_mistake_is_named(mistake, cause):
    with pytest.raises(dl.DataError, match=cause):
        mistake(dl.compare(X, models=["gamma"]))


def test_an_estimator_must_return_a_density():
    with pytest.raises(TypeError, match="must return a densitylib Density"):
        dl.compare(X, models=[Fixed(stats.norm())])


def test_a_mapping_of_columns_is_a_table():
    assert dl.fit(dict(TABLE), "normal").to_json() == dl.fit(TABLE, "normal").to_json()


def test_a_board_counts_the_skipped_models_and_its_bootstrap_prints_briefly():
    board = dl.compare(X, models=["gamma", "poisson"])
    assert "1 skipped" in repr(board)
    assert len(repr(board.bootstrap())) < 200
