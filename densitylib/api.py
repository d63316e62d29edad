"""The two calls that most programs need."""

from typing import Any, Unpack

from densitylib.comparison.leaderboard import ENSEMBLE, Leaderboard, rank
from densitylib.core.distributions.density import AnyDensity
from densitylib.core.observe import Recording, observe
from densitylib.core.splits import Split
from densitylib.core.tuning import tune
from densitylib.estimators.registry import lookup


def compare(
    data: Any,
    *,
    seed: int = 0,
    parts: int = 5,
    last_rows: bool = False,
    **recording: Unpack[Recording],
) -> Leaderboard:
    """Rank every model on held-out rows.

    One of `parts` parts is held out at a time; with `last_rows`, only the last.
    """
    split = Split(seed, parts, last_rows)
    return rank(observe(data, seed, **recording), split)


def fit(data: Any, model: str, *, seed: int = 0, **options: Any) -> AnyDensity:
    """Fit one model. `options` are its settings and the `Recording`; what is left out is tuned."""
    split = Split(seed)
    recording: Any = {k: options.pop(k) for k in Recording.__annotations__ if k in options}
    rows = observe(data, seed, **recording)
    if model == ENSEMBLE and not options:
        return rank(rows, split).best
    return tune(lookup(model, rows.dimensions).estimator.configured(**options), rows, split).density
