"""What a leaderboard says, in plain sentences."""

import pandas as pd

from densitylib.comparison.ensemble import ENSEMBLE
from densitylib.comparison.leaderboard import Leaderboard
from densitylib.core import digits

GAP_THAT_MATTERS = 0.005  # nats; with enough rows, far smaller gaps are beyond doubt


def clearly_behind(table: pd.DataFrame) -> pd.Series:
    return ~table.close_to_best & (table.gap >= GAP_THAT_MATTERS)


def headline(board: Leaderboard) -> str:
    singles = board.table.drop(ENSEMBLE)
    top, simplest = singles.iloc[0], board.table.loc[board.simplest_close]
    sentence = f"Of {len(singles)} models, “{top.model}” predicts unseen rows best"
    if board.simplest_close == ENSEMBLE and clearly_behind(singles).iloc[0]:
        return f"{sentence}, and the ensemble of the leaders does clearly better still."
    if simplest.name in (top.name, ENSEMBLE):
        return f"{sentence}, and no simpler one comes close."
    return f"{sentence}; “{simplest.model}” is simpler and about as good."


def gap_meaning(board: Leaderboard) -> str:
    """The gap to the nearest model that is clearly behind, as a ratio of probabilities."""
    singles = board.table.drop(ENSEMBLE)
    behind = singles[clearly_behind(singles)]
    if behind.empty:
        return "These rows put no model clearly behind the best."
    row = behind.iloc[0]
    return (
        f"The first model clearly behind is “{row.model}”, "
        f"by {digits.number(row.gap, digits=2)} nats: "
        f"the best finds a typical unseen row {digits.ratio(row.gap)} probable."
    )
