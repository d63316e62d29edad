"""The `densitylib` command: serve the dashboard, or print a leaderboard."""

import argparse
import json
import os
import sys
from pathlib import Path

from platformdirs import user_data_path

from densitylib.home import DASHBOARD

READ_OPTIONS = ("separator", "decimal", "header_row", "encoding", "sheet", "missing")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="densitylib", description="Serve the Density Lab dashboard."
    )
    parser.add_argument(
        "--host", default="127.0.0.1", help="where to listen (default: this computer only)"
    )
    parser.add_argument("--port", type=int, help="default: 8501, or the next free one")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    compare = parser.add_subparsers(dest="command").add_parser(
        "compare", help="print a file's leaderboard"
    )
    compare.add_argument("file", type=Path)
    compare.add_argument(
        "--column", action="append", metavar="NAME", help="repeat it for several columns"
    )
    compare.add_argument("--json", action="store_true", help="print JSON")
    compare.add_argument("--seed", type=int, default=0)
    compare.add_argument("--last-rows", action="store_true", help="test on the last rows")
    weights = compare.add_mutually_exclusive_group()
    weights.add_argument("--counts", metavar="NAME", help="a column of counts")
    weights.add_argument("--survey-weights", metavar="NAME", help="a column of survey weights")
    reading = compare.add_argument_group("reading the file (detected unless given)")
    for name in ("--separator", "--decimal", "--encoding", "--sheet"):
        reading.add_argument(name)
    reading.add_argument("--header-row", type=int, metavar="LINE", help="0 for no header")
    reading.add_argument("--missing", action="append", default=[], metavar="CODE")
    return parser


def main(arguments: list[str] | None = None) -> None:
    options = _parser().parse_args(arguments)
    if options.command is None:
        _serve(options)
        return
    from densitylib.core.errors import DataError

    try:
        _compare(options)
    except BrokenPipeError:  # the reader, such as head, has seen enough
        sys.stdout = None
    except (DataError, OSError) as error:
        sys.exit(f"densitylib: {error}")


def _serve(options: argparse.Namespace) -> None:
    from streamlit.web.cli import main as streamlit

    os.environ.setdefault(
        "DENSITYLIB_STORE", str(user_data_path("densitylib", appauthor=False) / "links")
    )
    flags = {
        "server.address": options.host,
        "server.port": options.port,
        "server.headless": options.no_browser or None,
        "logger.hideWelcomeMessage": options.host in ("0.0.0.0", "::"),
    }
    given = [f"--{name}={value}" for name, value in flags.items() if value is not None]
    streamlit(["run", str(DASHBOARD / "app.py"), *given], prog_name="streamlit")


def _compare(options: argparse.Namespace) -> None:
    from densitylib.comparison.leaderboard import rank
    from densitylib.comparison.verdict import gap_meaning, headline
    from densitylib.core.splits import Split
    from densitylib.tables.columns import measurements
    from densitylib.tables.reading import read_table
    from densitylib.tables.roles import Roles, observations

    split = Split(options.seed, last_rows=options.last_rows)
    frame = read_table(options.file, **{name: getattr(options, name) for name in READ_OPTIONS})
    weights = options.counts or options.survey_weights
    names = options.column or measurements(frame.drop(columns=[weights], errors="ignore"))[:1]
    roles = Roles(
        column=names[0] if len(names) == 1 else None,
        columns=tuple(names),
        weights=weights,
        weight_kind="counts" if options.counts else "survey",
    )
    data = observations(frame, roles, options.seed)
    board = rank(data, split)
    if options.json:
        table = json.loads(board.table.reset_index().to_json(orient="records", double_precision=15))
        print(
            json.dumps(
                {
                    "columns": data.names,
                    "rows": len(data),
                    "table": table,
                    "skipped": board.skipped,
                },
                indent=2,
            )
        )
        return
    left_out = 0 if data.kept is None else int((~data.kept).sum())
    print(f"{', '.join(data.names)}: {len(frame) - left_out:,} rows used, {left_out:,} left out")
    for _, name, reason in data.spec.set_aside:
        print(f"Set aside: “{name}” {reason}.")
    print(headline(board), gap_meaning(board), "", sep="\n")
    shown = board.table.drop(columns=["model", "method", "by_hand"]).rename_axis(None)
    print(
        shown.to_string(float_format="{:.4f}".format, formatters={"parameters": "{:.0f}".format}),
        end="\n\n",
    )
    for key, reason in board.skipped.items():
        print(f"Not ranked: {key}. {reason}")
