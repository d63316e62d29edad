"""Timing, and printing Markdown tables a row at a time."""

import time
from collections.abc import Callable

import numpy as np

from densitylib.core.arrays import Array
from densitylib.teaching.reference_distributions import REFERENCE_DISTRIBUTIONS


def heading(*titles: str) -> None:
    row(*titles)
    row(*["---"] * len(titles))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def latencies(rows: int, seed: int = 0) -> Array:
    return REFERENCE_DISTRIBUTIONS["latency"][1].rvs(
        rows, random_state=np.random.default_rng([rows, seed])
    )


def as_csv(values: Array, name: str = "latency_ms") -> bytes:
    return "\n".join([name, *map(repr, values.round(3).tolist())]).encode()
