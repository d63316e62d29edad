"""The scikit-learn estimator, against scikit-learn's own checks and models."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KernelDensity
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    check_estimator,
)

import densitylib as dl
from densitylib.sklearn import DensityEstimator
from tests.data import rng

COLUMN = rng().gamma(2, 3, (300, 1))
TABLE = rng().multivariate_normal([5, -2], [[4, 3], [3, 9]], 300)


@pytest.mark.parametrize("model", ["normal", "kde"])
def test_it_passes_the_estimator_checks(model):
    check_estimator(DensityEstimator(model), on_skip=None)
    check_dataframe_column_names_consistency("DensityEstimator", DensityEstimator(model))


def test_the_default_is_the_ensemble():
    scores = DensityEstimator().fit(COLUMN).score_samples(COLUMN)
    np.testing.assert_array_equal(scores, dl.fit(COLUMN, "ensemble").logpdf(COLUMN[:, 0]))


def test_a_search_over_a_setting_agrees_with_kernel_density():
    grid = {"bandwidth": [0.3, 0.8, 2, 6]}
    ours = GridSearchCV(DensityEstimator("kde"), grid).fit(COLUMN)
    theirs = GridSearchCV(KernelDensity(), grid).fit(COLUMN)
    assert ours.best_params_ == theirs.best_params_
    totals = ours.cv_results_["mean_test_score"] * len(COLUMN) / 5
    np.testing.assert_allclose(totals, theirs.cv_results_["mean_test_score"], rtol=1e-3)


def test_a_search_over_models_finds_the_true_family():
    search = GridSearchCV(DensityEstimator(), {"model": ["normal", "gamma", "exponential"]})
    assert search.fit(COLUMN).best_params_ == {"model": "gamma"}


def test_memorising_rounded_values_does_not_win_a_search():
    search = GridSearchCV(DensityEstimator("kde"), {"bandwidth": [0.001, 1.0]})
    assert search.fit(COLUMN.round()).best_score_ < -2


def test_a_pipeline_scores_the_transformed_rows():
    pipeline = make_pipeline(StandardScaler(), DensityEstimator("normal", resolution=0))
    z = stats.zscore(TABLE)
    expected = stats.multivariate_normal(cov=np.corrcoef(z.T)).logpdf(z)
    np.testing.assert_allclose(pipeline.fit(TABLE).score_samples(TABLE), expected, atol=0.01)
    assert pipeline.score(TABLE) == pytest.approx(expected.mean(), abs=1e-4)
    pipeline.set_params(densityestimator__model="mixture", densityestimator__components=2)
    assert clone(pipeline).fit(TABLE)[-1].density_.params["components"] == 2


@pytest.mark.parametrize("X", [COLUMN, TABLE])
def test_samples_are_seeded_rows_like_the_data(X):
    model = DensityEstimator("normal").fit(X)
    draws = model.sample(4000, random_state=1)
    assert draws.shape == (4000, X.shape[1])
    np.testing.assert_allclose(draws.mean(axis=0), X.mean(axis=0), atol=0.25)
    np.testing.assert_array_equal(draws, model.sample(4000, random_state=1))
    assert model.sample(random_state=np.random.RandomState(0)).shape == (1, X.shape[1])


def test_the_density_keeps_the_names_of_the_columns():
    frame = pd.DataFrame(TABLE, columns=["a", "b"])
    assert DensityEstimator("normal").fit(frame).density_.columns == ("a", "b")


def test_a_misspelt_setting_is_refused():
    with pytest.raises(dl.DataError, match="no setting 'bandwith'"):
        DensityEstimator("kde", bandwith=1).fit(COLUMN)
