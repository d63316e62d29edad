"""Saved models with the numbers that they gave. Lines are added to the file, and never changed.

After adding a kind of density or a family, run `python -m tests.sharing.saved_models`.
If no estimator returns that kind, add an example of it to `examples`.
"""

import importlib
import json
import pkgutil
import re
from contextlib import suppress
from pathlib import Path

import numpy as np

import densitylib as dl
from densitylib import analysis, comparison, core, estimators
from densitylib.core.distributions.density import _KINDS
from densitylib.estimators.parametric.density import FAMILIES
from densitylib.estimators.registry import models
from tests.sharing.models import member

FILE = Path(__file__).parent / "version_1" / "models.jsonl"


def saved():
    return [json.loads(line) for line in FILE.read_text().splitlines()]


def kinds_in(text):
    return set(re.findall(r'"(?:kind|key)": ?"(\w+)"', text))


def missing():
    for package in (analysis, comparison, core, estimators):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)
    return (_KINDS.keys() | FAMILIES.keys()) - kinds_in(FILE.read_text())


def examples():
    rng = np.random.default_rng(0)
    amounts, counts = rng.gamma(2, 3, 40).round(1), rng.poisson(4, 40)
    table = rng.normal(size=(60, 3)) @ rng.normal(size=(3, 3))
    heavy = rng.pareto(2, 2000).round(2)
    yield from map(member, FAMILIES)
    yield dl.fit(table, "copula").marginal("column 1")
    yield member("gamma").total(member("poisson"))
    yield dl.compare(np.repeat([5.0, 10, 20, 50], [9, 20, 12, 7]), models=["gamma"]).best
    with_constant = np.column_stack([table, np.ones(60)])
    for data in (amounts, np.append(amounts, [0] * 30), counts, heavy, with_constant):
        for key in [*models(data.ndim), "ensemble"]:
            with suppress(dl.DataError):
                yield dl.fit(data, key)


def entry(density):
    x = density.rvs(5, random_state=0)
    numbers = {"x": x, "logpdf": density.logpdf(x)} | (
        {"cdf": density.cdf(x)} if x.ndim == 1 else {}
    )
    return {k: v.tolist() for k, v in numbers.items()} | {"saved": json.loads(density.to_json())}


def add_missing():
    """The smallest example of each."""
    wanted = missing()
    with FILE.open("a") as file:
        for density in sorted(examples(), key=lambda density: len(density.to_json())):
            if found := wanted & kinds_in(density.to_json()):
                print(json.dumps(entry(density), separators=(",", ":")), file=file)
                wanted -= found
    print(f"No example was found of {wanted}." if wanted else "Every kind has a fixture.")


if __name__ == "__main__":
    add_missing()
