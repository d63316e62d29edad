"""Every model as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, DensityMixin
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data

from densitylib.api import fit
from densitylib.core.arrays import Array


class DensityEstimator(DensityMixin, BaseEstimator):
    """`dl.fit` as a scikit-learn estimator, for one column or several.

    Parameters
    ----------
    model : str or Estimator
        A key, such as "gamma" or "kde".
    random_state : int, RandomState or None
        Decides which rows validate the settings that are tuned.
    **options
        The model's settings, and how the rows were recorded, as for `dl.fit`. Each is a parameter
        like any other, so a search can vary it whether or not it was given here.

    Attributes
    ----------
    density_ : Density
        The fitted model, with its quantiles, margins and JSON.

    Examples
    --------
    >>> from sklearn.model_selection import GridSearchCV
    >>> from densitylib.sklearn import DensityEstimator
    >>> X = np.random.default_rng(0).normal(size=(300, 1))
    >>> GridSearchCV(DensityEstimator("kde"), {"bandwidth": [0.01, 0.4, 5]}).fit(X).best_params_
    {'bandwidth': 0.4}
    """

    def __init__(self, model: Any = "ensemble", *, random_state: Any = 0, **options: Any) -> None:
        self.model = model
        self.random_state = random_state
        self._options = options

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The model, the seed and the options that were given."""
        return super().get_params(deep) | self._options

    def set_params(self, **params: Any) -> Self:
        """Change parameters. An option that the model lacks is refused by `fit`."""
        own = {name: params.pop(name) for name in self._get_param_names() if name in params}
        self._options = self._options | params
        return super().set_params(**own)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit the model to `X`, of shape (n_samples, n_features). `y` is ignored."""
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31 - 1)
        rows = self._validate(X, reset=True, ensure_min_samples=2)
        self.density_ = fit(rows, self.model, seed=int(seed), **self._options)
        return self

    def score_samples(self, X: Any) -> Array:
        """The log density of each row of `X`."""
        check_is_fitted(self)
        return self.density_.logpdf(self._validate(X, reset=False))

    def score(self, X: Any, y: Any = None) -> float:
        """The mean log-likelihood of the rows of `X`, as `Density.score` gives it.

        This is the mean of `score_samples`, unless `X` is one rounded column. Each value then
        scores its whole cell, so that a search cannot be won by memorising repeats.
        """
        check_is_fitted(self)
        rows = self._validate(X, reset=False)
        resolution = self._options.get("resolution") if rows.ndim == 1 else None
        return self.density_.score(rows, resolution=resolution)

    def sample(self, n_samples: int = 1, random_state: Any = None) -> Array:
        """Draw rows, of shape (n_samples, n_features).

        A column that is constant, or that follows from the others, is not modelled and not drawn.
        `density_.columns` names the rest.
        """
        check_is_fitted(self)
        if isinstance(random_state, np.random.RandomState):
            random_state = random_state.randint(2**31 - 1)
        draws = self.density_.rvs(n_samples, random_state)
        return draws if draws.ndim == 2 else draws[:, None]

    def _validate(self, X: Any, **checks: Any) -> Any:
        """Checked rows: a vector for one column, and otherwise under the names that `fit` saw."""
        rows = validate_data(self, X, dtype=np.float64, **checks)
        if rows.shape[1] == 1:
            return rows[:, 0]
        names = getattr(self, "feature_names_in_", None)
        return rows if names is None else pd.DataFrame(rows, columns=names)
