"""Time and peak memory of the leaderboard on a long table and on a wide one.

usage: python -m benchmarks tables
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

import densitylib as dl
from densitylib.core.arrays import Array

SIZES = ((100_000, 10), (2_000, 64))
CLUSTERS = 6


def table(rows: int, columns: int) -> Array:
    """Overlapping clusters of unequal shapes, with every third column skewed."""
    rng = np.random.default_rng([rows, columns])
    values = rng.normal(size=(rows, columns))
    labels = rng.integers(CLUSTERS, size=rows)
    for label in range(CLUSTERS):
        shape = 0.5 * np.eye(columns) + rng.normal(0, columns**-0.5, (columns, columns))
        values[labels == label] = values[labels == label] @ shape + rng.normal(size=columns)
    values[:, ::3] = np.exp(values[:, ::3] / 2)
    return values


def measured(rows: int, columns: int) -> str:
    values = table(rows, columns)
    start = time.perf_counter()
    board = dl.compare(values)
    seconds = time.perf_counter() - start
    unit = 1 if sys.platform == "darwin" else 1024  # bytes in getrusage's answer
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
    leader = board.table.drop("ensemble").model.iloc[0]
    return f"| {rows:,} | {columns} | {len(board.table)} | {seconds:.1f} | {peak:.0f} | {leader} |"


def main() -> None:
    print("| Rows | Columns | Models | Seconds | Peak memory (MB) | Best single model |")
    print("|--:|--:|--:|--:|--:|---|")
    for size in SIZES:  # each in a process of its own, because a peak cannot be reset
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            print(pool.submit(measured, *size).result(), flush=True)


if __name__ == "__main__":
    main()
