"""The `densitylib` command: its arguments, and serving the dashboard."""

import argparse
import os
import sys
from pathlib import Path

from platformdirs import user_data_path

from densitylib import __version__
from densitylib.command import compare
from densitylib.core.errors import DataError
from densitylib.home import DASHBOARD


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="densitylib", description="Serve the Density Lab dashboard."
    )
    parser.add_argument("--version", action="version", version=__version__)
    parser.add_argument(
        "--host", default="127.0.0.1", help="where to listen (default: this computer only)"
    )
    parser.add_argument("--port", type=int, help="default: 8501, or the next free one")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    commands = parser.add_subparsers(dest="command")
    _add_compare_arguments(commands.add_parser("compare", help="print a file's leaderboard"))
    return parser


def _add_compare_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path)
    parser.add_argument(
        "--column", action="append", metavar="NAME", help="repeat it for several columns"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--last-rows", action="store_true", help="test on the last rows")
    weights = parser.add_mutually_exclusive_group()
    weights.add_argument("--counts", metavar="NAME", help="a column of counts")
    weights.add_argument("--survey-weights", metavar="NAME", help="a column of survey weights")

    censoring = parser.add_argument_group("censoring").add_mutually_exclusive_group()
    for side, end in (("right", "least"), ("left", "most")):
        meaning = f"rows with this value of the flag column are at {end} their value"
        censoring.add_argument(f"--{side}-censored", metavar="FLAG=VALUE", help=meaning)
    censoring.add_argument("--upper-bounds", metavar="NAME", help="each row's upper bound")

    answers = parser.add_argument_group("answers, with confidence intervals (each may be repeated)")
    for name, value, meaning in (
        ("--percentile", "P", "between 0 and 100"),
        ("--above", "X", "the probability of a value above X"),
        ("--below", "X", "the probability of a value below X"),
    ):
        answers.add_argument(
            name, type=float, action="append", default=[], metavar=value, help=meaning
        )
    parser.add_argument("--model", default="ensemble", metavar="KEY", help="to answer and to save")
    parser.add_argument("--save", type=Path, metavar="PATH", help="write the model as JSON")

    reading = parser.add_argument_group("reading the file (detected unless given)")
    for name in ("--separator", "--decimal", "--encoding", "--sheet"):
        reading.add_argument(name)
    reading.add_argument("--header-row", type=int, metavar="LINE", help="0 for no header")
    reading.add_argument("--missing", action="append", default=[], metavar="CODE")


def main(arguments: list[str] | None = None) -> None:
    options = _parser().parse_args(arguments)
    if options.command is None:
        _serve(options)
        return
    try:
        compare(options)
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
