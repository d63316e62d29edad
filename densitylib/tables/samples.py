"""The tables that come with the dashboard: real ones, and ones drawn from a known density."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.estimators.parametric.density import distribution
from densitylib.home import DASHBOARD
from densitylib.tables.reading import read_table
from densitylib.teaching.reference_distributions import REFERENCE_DISTRIBUTIONS


@dataclass(frozen=True)
class Sample:
    """Links name a sample by its key, so a released sample's rows must never change."""

    label: str
    load: Callable[[], pd.DataFrame]
    credit: str
    choices: Mapping[str, Any] = field(default_factory=dict)  # the study that it opens with
    truth: UnivariateDensity | None = None  # of the first column
    image: Sequence[Sequence[str]] = ()  # if each row is a picture, its pixels' columns by line


def _real(
    file: str, label: str, credit: str, /, image: Sequence[Sequence[str]] = (), **choices: Any
) -> Sample:
    load = partial(read_table, DASHBOARD / "sample_data" / file)
    return Sample(label, load, credit, choices, image=image)


def _draws(truth: UnivariateDensity, rows: int, decimals: int, seed: int) -> np.ndarray:
    """By inversion from the bit generator's own stream, which numpy promises never to change."""
    uniform = (np.random.PCG64(seed).random_raw(rows) >> 11) * 2.0**-53
    return truth.ppf(uniform).round(decimals)


def _drawn(label: str, truth: UnivariateDensity, name: str, rows: int, decimals: int) -> Sample:
    def load() -> pd.DataFrame:
        return pd.DataFrame({name: _draws(truth, rows, decimals, seed=rows)})

    return Sample(f"Generated: {label}", load, "Drawn from a known density.", truth=truth)


LIFETIME = distribution("weibull", shape=1.8, scale=900)
_RUNNING = {"censoring": "right", "censor_column": "status", "censor_level": "running"}


def _lifetimes() -> pd.DataFrame:
    hours = _draws(LIFETIME, 600, 1, seed=1)
    watched = _draws(distribution("uniform", lower=700, upper=1600), 600, 1, seed=2)
    status = np.where(hours <= watched, "failed", "running")
    return pd.DataFrame({"hours": np.minimum(hours, watched), "status": status})


_DIGIT = [[f"px_{row}_{column}" for column in range(8)] for row in range(8)]
SAMPLES = {
    "penguins": _real(
        "penguins.csv", "Penguins", "Kristen Gorman and the Palmer Station Antarctica LTER, CC0."
    ),
    "wages": _real(
        "us_wages_1988.csv", "US wages, 1988", "US Census Bureau, Current Population Survey."
    ),
    "math_scores": _real(
        "math_test_scores.csv", "Maths test scores", "US National Center for Education Statistics."
    ),
    "pixels": _real("photo_pixels.csv", "Photo pixels", "Photograph by Rachel Michetti, CC0."),
    "earthquakes": _real("earthquakes.csv", "Earthquakes", "US Geological Survey."),
    "countries": _real(
        "countries.csv", "Countries", "Based on free material from GAPMINDER.ORG, CC BY 4.0."
    ),
    "clinic_visits": _real(
        "clinic_visits.csv", "Clinic visits", "RAND Health Insurance Experiment."
    ),
    "digits": _real(
        "digits.csv",
        "Handwritten digits",
        "E. Alpaydin and C. Kaynak, Bogazici University, 1998, doi:10.24432/C50P49, CC BY 4.0.",
        column="px_3_3",
        columns=tuple(name for line in _DIGIT for name in line),
        image=_DIGIT,
        label="label",
    ),
    "two_humps": _drawn("two humps", REFERENCE_DISTRIBUTIONS["two_humps"][1], "minutes", 1000, 2),
    "latency": _drawn("latencies", REFERENCE_DISTRIBUTIONS["latency"][1], "latency_ms", 20_000, 3),
    "claims": _drawn(
        "claims, 70% zero", REFERENCE_DISTRIBUTIONS["claims"][1], "claim_usd", 5000, 2
    ),
    "lifetimes": Sample(
        "Generated: lifetimes, some running",
        _lifetimes,
        "Drawn from a known density.",
        {"column": "hours", "by_column": {"hours": _RUNNING}},
        LIFETIME,
    ),
    "fifteen": _drawn(
        "fifteen readings", distribution("normal", mean=0.8, sd=0.1**0.5), "reading", 15, 3
    ),
}
