"""What the groups' results say, in plain sentences."""

from collections.abc import Iterable

import pandas as pd

from densitylib.analysis.groups.held_out import Classified, HeldOut
from densitylib.comparison.cross_validation import CLOSE
from densitylib.core import digits


def separate_or_pooled(scores: HeldOut) -> tuple[str, str]:
    """The answer, and the figures behind it."""
    gain, error = scores.gain
    figures = f"The gain is {digits.with_error(gain, CLOSE * error)} nats a row"
    if gain > CLOSE * error + 1e-9:
        return (
            "Separate densities predict unseen rows better than one pooled density.",
            f"{figures}: knowing its group makes a typical row {digits.ratio(gain)} probable.",
        )
    if gain < -CLOSE * error - 1e-9:
        return (
            "One pooled density predicts unseen rows better than separate ones.",
            f"{figures}: the groups differ too little to repay fitting each on fewer rows.",
        )
    return (
        "Separate densities and one pooled density predict unseen rows about equally well.",
        f"{figures}, which could be chance.",
    )


def classification(result: Classified) -> tuple[str, str]:
    accuracy, error = result.accuracy
    return (
        f"{accuracy:.1%} of unseen rows are put in the right group (± {CLOSE * error:.1%}).",
        f"Always naming the largest group gets {result.baseline_accuracy:.1%}.",
    )


def differences(tables: Iterable[pd.DataFrame], baseline: str) -> str:
    """From the `Percentiles.table` of each group's difference from the baseline."""
    rows = pd.concat(tables).dropna(subset="low")
    if rows.empty:
        return "There are too few rows to put intervals on these differences."
    clear = int(((rows.low > 0) | (rows.high < 0)).sum())
    return (
        f"{clear} of {len(rows)} differences from “{baseline}” have a 95% interval clear of zero."
    )
