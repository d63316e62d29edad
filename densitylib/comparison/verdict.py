"""What a leaderboard says, in plain sentences."""

import numpy as np

from densitylib.comparison.leaderboard import ENSEMBLE, Leaderboard


def headline(board: Leaderboard) -> str:
    singles = board.table.drop(ENSEMBLE)
    top, simplest = singles.iloc[0], board.table.loc[board.simplest_close]
    sentence = f"Of {len(singles)} models, “{top.model}” predicts unseen rows best"
    if board.simplest_close == ENSEMBLE:
        return f"{sentence}, and the ensemble of the leaders does clearly better still."
    if simplest.name == top.name:
        return f"{sentence}, and no simpler one comes close."
    return f"{sentence}; “{simplest.model}” is simpler and about as good."


def gap_meaning(board: Leaderboard) -> str:
    """The gap to the nearest model that is clearly behind, as a ratio of probabilities."""
    behind = board.table[~board.table.close_to_best]
    if behind.empty:
        return "With so few rows, no model is clearly behind the best."
    row = behind.iloc[0]
    more = np.expm1(min(row.gap, 20))
    ratio = f"{100 * more:.2g}% more" if more < 0.99 else f"{more + 1:,.1f} times as"
    return (
        f"The first model clearly behind is “{row.model}”, by {row.gap:.2g} nats: "
        f"the best finds a typical unseen row {ratio} probable."
    )
