"""Every feature beyond the leaderboard, as its page computes it, on small and large data."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.common import heading, latencies, row, seconds
from densitylib.sharing.spreadsheet import to_csv
from tests.driving import open_app, visit

SIZES = (1000, 1_000_000)
CENSORED = {"censoring": "right", "censor_column": "status", "censor_level": "running"}
# A page and its controls. The upload has already computed the leaderboard.
FEATURES: dict[str, tuple[str, dict[str, Any]]] = {
    "Leaderboard, already computed": ("leaderboard", {}),
    "Family with standard errors": ("parametric", {"parametric_view": "Estimates"}),
    "Goodness-of-fit bootstrap": ("parametric", {"parametric_view": "Test the fit"}),
    "Laplace, variational Bayes and MCMC": ("bayesian", {"bayes_model": "weibull"}),
    "Mixture": ("mixture", {}),
    "EM animation": ("mixture", {"mixture_view": "EM steps"}),
    "Percentile with its interval": ("answers", {}),
    "Unusual rows": ("answers", {"answers_view": "Unusual rows"}),
    "Groups": ("groups", {}),
    "Group percentiles with intervals": ("groups", {"groups_view": "Percentiles"}),
    "Classification": ("groups", {"groups_view": "Classify"}),
    "Contours of two columns": ("multivariate", {}),
}


def table(rows: int) -> bytes:
    rng, ms = np.random.default_rng(rows), latencies(rows)
    columns = {
        "ms": ms.round(3),
        "bytes": (ms * rng.lognormal(3, 0.5, rows)).round(),
        "region": rng.choice(["north", "south", "west"], rows),
        "status": np.where(rng.random(rows) < 0.2, "running", "done"),
    }
    return to_csv(pd.DataFrame(columns))


def main() -> None:
    logging.disable(logging.WARNING)  # the test harness warns on every run
    heading("Feature", *(f"{rows:,} rows, s" for rows in SIZES))
    apps = [open_app("kde", content=table(rows)) for rows in SIZES]

    def report(name: str, work: Callable[[Any], object]) -> None:
        row(name, *(f"{seconds(partial(work, app)):.2f}" for app in apps))

    for name, (address, view) in FEATURES.items():
        report(name, partial(visit, address=address, view=view))
    report("Censored leaderboard", partial(visit, address="leaderboard", **CENSORED))
    report("Censored percentile with its interval", partial(visit, address="answers", view={}))
