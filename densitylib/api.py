"""The calls that most programs need."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Unpack

import pandas as pd

from densitylib.comparison.leaderboard import Leaderboard, rank
from densitylib.comparison.models import Model, every_model, resolve, resolve_all
from densitylib.core.distributions.density import AnyDensity, Density
from densitylib.core.errors import DataError
from densitylib.core.observe import Recording, observe
from densitylib.core.splits import Split
from densitylib.core.tuning import tune

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


def compare(
    data: Any,
    *,
    models: Model | Iterable[Model] | Mapping[str, Model] | None = None,
    seed: int = 0,
    parts: int = 5,
    last_rows: bool = False,
    **recording: Unpack[Recording],
) -> Leaderboard:
    """Rank models by their mean log-likelihood on held-out rows.

    A row scores log P(cell) - log(width), where its cell is the interval that it was recorded to.

    Parameters
    ----------
    data : array, Series, DataFrame or Observations
        One column, or several. Rows with a missing value are left out.
    models : list or dict of keys and Estimators, optional
        All that apply, if left out. A dict names its rows. Their ensemble is always ranked too.
    seed : int
        Decides which rows are held out.
    parts : int
        The number of folds, from 3 to 10.
    last_rows : bool
        Test on the last fold only, for data in time order.
    **recording
        `weights` (counts), `survey_weights`, `resolution`, `bounds`, `point_masses` and
        `truncation`. The resolution, bounds and point masses are inferred if left out.

    Examples
    --------
    >>> x = np.random.default_rng(0).lognormal(3, 0.8, 1000)
    >>> board = dl.compare(x, models=["normal", "lognormal", "kde"])
    >>> board.simplest_close, round(board.best.ppf(0.5))
    ('lognormal', 19)
    """
    split, rows = Split(seed, parts, last_rows), observe(data, seed, **recording)
    return rank(
        rows, split, entrants=None if models is None else resolve_all(models, rows.dimensions)
    )


def fit(data: Any, model: Model, *, seed: int = 0, **options: Any) -> AnyDensity:
    """Fit one model to all rows. A setting that is left out is tuned on validation rows.

    Parameters
    ----------
    data : array, Series, DataFrame or Observations
    model : str or Estimator
        A key from `available_models`, or an estimator.
    seed : int
        Decides which rows validate.
    **options
        The model's settings, and the recording options of `compare`. A family's parameter that is
        given is held at that value.

    Examples
    --------
    >>> normal = dl.fit([4.0, 5.5, 6.0, 8.5], "normal", resolution=0)
    >>> {name: round(value, 2) for name, value in normal.params.items()}
    {'mean': 6.0, 'sd': 1.62}
    """
    split = Split(seed)
    recording: Any = {k: options.pop(k) for k in Recording.__annotations__ if k in options}
    rows = observe(data, seed, **recording)
    estimator = resolve(model, rows.dimensions)[1].estimator
    return tune(estimator.configured(**options) if options else estimator, rows, split).density


def available_models(joint: bool = False) -> pd.DataFrame:
    """Every model by its key, with its name, method and settings.

    Parameters
    ----------
    joint : bool
        List the models of several columns, and not those of one.

    Examples
    --------
    >>> dl.available_models().settings["kde"]
    'bandwidth, kernel, scale, adaptive, reflect'
    """
    rows = {
        key: (own.label, own.estimator.method, ", ".join(own.estimator.settings()), own.competes)
        for key, own in every_model(dimensions=1 + joint).items()
    }
    columns = ["model", "method", "settings", "ranked_by_default"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns).rename_axis("key")


def plot(
    subject: Leaderboard | Density,
    data: Any = None,
    *,
    view: str = "density",
    log: bool | None = None,
    **recording: Unpack[Recording],
) -> "Figure":
    """A Plotly figure of a leaderboard's leaders, or of one density, over the data.

    Parameters
    ----------
    subject : Leaderboard or Density
    data : array, Series, DataFrame or Observations, optional
        The rows to draw under a density. A leaderboard has its own.
    view : str
        "density", "cdf", "tail", "q-q" or "p-p"; for a leaderboard also "scores". A joint density
        is drawn as contours over its first two columns.
    log : bool, optional
        Use a log axis. By default a long right tail gets one.
    **recording
        As for `compare`.

    Examples
    --------
    >>> x = np.random.default_rng(0).gamma(3, 2, 200)
    >>> [trace.name for trace in dl.plot(dl.fit(x, "gamma"), x).data]
    ['Data', 'Model']
    """
    from densitylib.figures import notebook  # Plotly is loaded only for this

    if isinstance(subject, Leaderboard):
        return notebook.of_leaderboard(subject, view.lower(), log)
    if not isinstance(subject, Density):
        raise DataError("Plot a leaderboard or a density, as in plot(fit(data, model), data).")
    rows = None if data is None else observe(data, **recording)
    return notebook.of_density(subject, rows, view.lower(), log)
