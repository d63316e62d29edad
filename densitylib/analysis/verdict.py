"""What a leaderboard says, in the plain sentences that every page and the command share."""

from typing import NamedTuple

import pandas as pd

from densitylib.analysis.shape import describe_shape, informative_rows
from densitylib.comparison.ensemble import ENSEMBLE
from densitylib.comparison.leaderboard import Leaderboard
from densitylib.core import digits
from densitylib.core.data import copies
from densitylib.core.data.observations import Observations

GAP_THAT_MATTERS = 0.005  # nats; with enough rows, far smaller gaps are beyond doubt
FEW_ROWS = 30  # with fewer, most models are close to best and the errors are themselves unsure


class Verdict(NamedTuple):
    """Plain text, which may hold the names of columns. A part with nothing to say is empty."""

    advice: str  # what to use
    simplest: str  # the simplest model that is as good, or that the rows are too few to tell
    shape: str
    gaps: str  # what the scores mean


def verdict(board: Leaderboard) -> Verdict:
    data, few = board.data, informative_rows(board.data) < FEW_ROWS
    return Verdict(
        "Use the ensemble, a blend of the models that predict unseen rows best.",
        _few_rows(data) if few else _simplest(board),
        f"Shape: {describe_shape(data, board.best)}.",
        "" if few else _gaps(board),
    )


def clearly_behind(table: pd.DataFrame) -> pd.Series:
    return ~table.close_to_best & (table.gap >= GAP_THAT_MATTERS)


def _few_rows(data: Observations) -> str:
    count = round(informative_rows(data))
    rows = f"only {count} row{'s' * (count != 1)}" if count else "no row"
    kinds = {
        "censored": data.censored,
        "on a point mass": data.spec.point_masses,
        "a copy": copies.note(data),
    }
    if others := " or ".join(kind for kind, present in kinds.items() if present):
        rows += f" that {'are' if count > 1 else 'is'} not {others}"
    return f"With {rows}, little can be told: very different models fit about as well."


def _simplest(board: Leaderboard) -> str:
    if board.simplest_close != ENSEMBLE:
        return f"The simplest model that is as good is “{board.table.model[board.simplest_close]}”."
    singles = board.table.drop(ENSEMBLE)
    quite = "" if clearly_behind(singles).iloc[0] else "quite "
    return f"No single model is {quite}as good; the nearest is “{singles.model.iloc[0]}”."


def _gaps(board: Leaderboard) -> str:
    """The gap to the nearest model that is clearly behind, as a ratio of probabilities."""
    behind = board.table[clearly_behind(board.table)]
    if behind.empty:
        return "These rows put no model clearly behind the best."
    if ENSEMBLE in behind.index:
        row = behind.loc[ENSEMBLE]
        subject = f"On these rows, though, the ensemble is behind “{board.table.model.iloc[0]}”"
    else:
        row = behind.iloc[0]
        subject = f"The first model clearly behind is “{row.model}”,"
    return (
        f"{subject} by {digits.number(row.gap, digits=2)} nats: "
        f"the best finds a typical unseen row {digits.ratio(row.gap)} probable."
    )
