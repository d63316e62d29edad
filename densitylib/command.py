"""What `densitylib compare` computes and prints."""

import json
from argparse import Namespace
from typing import Any

import numpy as np
import pandas as pd

from densitylib.analysis.answers import questions
from densitylib.analysis.answers.questions import Answer
from densitylib.analysis.verdict import verdict
from densitylib.comparison.leaderboard import Leaderboard, rank
from densitylib.core import digits
from densitylib.core.data import copies
from densitylib.core.errors import DataError
from densitylib.core.splits import Split
from densitylib.tables.columns import column_named, commonest_levels, measurements
from densitylib.tables.reading import read_table
from densitylib.tables.roles import Roles, observations

READ_OPTIONS = ("separator", "decimal", "header_row", "encoding", "sheet", "missing")


def compare(options: Namespace) -> None:
    split = Split(options.seed, last_rows=options.last_rows)
    if options.save and options.save.exists() and options.save.samefile(options.file):
        raise DataError("Saving the model there would overwrite the data.")
    frame = read_table(options.file, **{name: getattr(options, name) for name in READ_OPTIONS})
    board = rank(observations(frame, _roles(frame, options), options.seed), split)
    key = board.ranked_key(options.model)
    answers = _answers(board, key, options)
    if options.save:
        options.save.write_text(board.models[key].to_json(), "utf-8")
    if options.json:
        print(json.dumps(_document(board, key, answers), indent=2))
    else:
        _print(board, key, answers, len(frame))


def _roles(frame: pd.DataFrame, options: Namespace) -> Roles:
    weights, censoring = options.counts or options.survey_weights, _censoring(frame, options)
    others = frame.drop(columns=[weights, censoring.get("censor_column")], errors="ignore")
    names = options.column or measurements(others)[:1]
    if censoring and len(names) > 1:
        raise DataError("Censoring applies to one column only.")
    return Roles(
        column=names[0] if len(names) == 1 else None,
        columns=tuple(names),
        weights=weights,
        weight_kind="counts" if options.counts else "survey",
        **censoring,
    )


def _censoring(frame: pd.DataFrame, options: Namespace) -> dict[str, Any]:
    if options.upper_bounds:
        return {"censoring": "interval", "censor_column": options.upper_bounds}
    if not (written := options.right_censored or options.left_censored):
        return {}
    flag, equals, level = written.rpartition("=")
    if not equals:
        raise DataError(
            "Name the flag column and its value on censored rows, as in status=running."
        )
    if level not in (levels := commonest_levels(column_named(frame, flag))):
        raise DataError(f"No row has {flag} “{level}”. It has: {', '.join(levels[:10])}.")
    side = "right" if options.right_censored else "left"
    return {"censoring": side, "censor_column": flag, "censor_level": level}


def _answers(board: Leaderboard, key: str, options: Namespace) -> list[Answer]:
    regions = {f"Above {digits.exact(x)}": questions.above(x) for x in options.above}
    regions |= {f"Below {digits.exact(x)}": questions.below(x) for x in options.below}
    if not (regions or options.percentile):
        return []
    if board.data.dimensions > 1:
        raise DataError("Percentiles and probabilities apply to one column only.")
    if (
        not all(0 < p < 100 for p in options.percentile)
        or not np.isfinite([*options.above, *options.below]).all()
    ):
        raise DataError("A percentile lies between 0 and 100, and a limit is a finite number.")
    bootstrap, levels = board.bootstrap(key), np.array(options.percentile) / 100
    own = [bootstrap.density]
    found = questions.percentiles(bootstrap, own, levels) if len(levels) else []
    return found + (questions.probabilities(bootstrap, own, regions) if regions else [])


def _document(board: Leaderboard, key: str, answers: list[Answer]) -> dict[str, Any]:
    table = board.table.reset_index().to_json(orient="records", double_precision=15)
    document = {
        "columns": board.data.names,
        "rows": len(board.data),
        "verdict": verdict(board)._asdict() | {"copies": copies.note(board.data)},
        "table": json.loads(table),
        "skipped": board.skipped,
    }
    listed = [
        {"question": own.question, "model": key}
        # JSON has no infinity, so null stands where the data set no limit.
        | {
            name: number if np.isfinite(number) else None
            for name, number in zip(
                ("value", "low", "high"), (own.value, *own.interval), strict=True
            )
        }
        | {"extrapolated": own.extrapolated}
        for own in answers
    ]
    return document | ({"answers": listed} if answers else {})


def _print(board: Leaderboard, key: str, answers: list[Answer], n_rows: int) -> None:
    data = board.data
    left_out = 0 if data.kept is None else int((~data.kept).sum())
    censored = np.count_nonzero(data.low < data.high) if data.censored else 0
    used = f"{n_rows - left_out:,} rows used" + f" ({censored:,} censored)" * bool(censored)
    print(f"{', '.join(data.names)}: {used}, {left_out:,} left out")
    for _, name, reason in data.set_aside:
        print(f"Set aside: “{name}” {reason}.")
    print(*filter(None, [copies.note(data), *verdict(board)]), "", sep="\n")
    shown = board.table.drop(columns=["model", "method", "by_hand"]).rename_axis(None)
    formats = {"float_format": "{:.4f}".format, "formatters": {"parameters": "{:.0f}".format}}
    print(shown.to_string(**formats), end="\n\n")
    for reason in dict.fromkeys(board.skipped.values()):
        names = (name for name, own in board.skipped.items() if own == reason)
        print(f"Not ranked: {', '.join(names)}. {reason}")
    if answers:
        print(f"\nBy “{board.table.model[key]}”, with 95% intervals:")
    for own in answers:
        note = ", extrapolated" * own.extrapolated
        print(f"{own.question}: {own.written(own.value)} ({own.written(*own.interval)}){note}")
