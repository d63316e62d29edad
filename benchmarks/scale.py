"""The `compare` command from file to leaderboard: time and peak memory as the rows grow."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.common import as_csv, heading, latencies, row
from tests.driving import LAUNCHER


def main() -> None:
    heading("Rows", "Seconds, with start-up and reading", "Peak memory, MB")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "latency.csv")
        for rows in (1000, 100_000, 1_000_000, 10_000_000):
            with file.open("wb") as stream:  # in pieces, since a child starts with our peak memory
                for piece in range(max(rows // 100_000, 1)):
                    stream.write(
                        as_csv(latencies(min(rows, 100_000), piece), "" if piece else "ms")
                    )
            start = time.perf_counter()
            child = subprocess.Popen([*LAUNCHER, "compare", file], stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(child.pid, 0)
            if status:
                raise RuntimeError("the command failed")
            row(f"{rows:,}", f"{time.perf_counter() - start:.2f}", usage.ru_maxrss // 1024)
