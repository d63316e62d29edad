"""The families for counts, in the same form as the continuous ones."""

from typing import Any

import numpy as np
from scipy import stats

from densitylib.estimators.parametric import scipy_extensions as extended
from densitylib.estimators.parametric.family import Family, Kind, Moments

POSITIVE, PROBABILITY = Kind.POSITIVE, Kind.PROBABILITY


def _mean(m: Moments) -> Any:
    return np.maximum(m.mean, 1e-3)


def _negative_binomial_start(m: Moments) -> tuple[Any, ...]:
    return _mean(m), _mean(m) ** 2 / np.maximum(m.sd**2 - m.mean, _mean(m) / 50)


def _success(m: Moments) -> Any:
    return np.clip(m.mean / m.upper, 1e-9, 1 - 1e-9)


def _zero_inflated(base: Family) -> Family:
    return Family(
        f"zero_inflated_{base.key}",
        f"Zero-inflated {base.label if base.key == 'poisson' else base.label.lower()}",
        "Counts",
        extended.ZeroInflated(base.dist),
        base.parameters | {"extra_zeros": PROBABILITY},
        lambda *values: base.arguments(*values[:-1]) | {"extra": values[-1]},
        lambda m: (*base.start(m), np.clip(m.average(m.x == 0) / 2, 0.01, 0.5)),
    )


# fmt: off
_INFLATABLE = [
    Family("poisson", "Poisson", "Counts", stats.poisson, {"rate": POSITIVE},
           lambda rate: {"mu": rate}, lambda m: (_mean(m),), closed_form=True),
    Family("negative_binomial", "Negative binomial", "Counts", stats.nbinom,
           {"mean": POSITIVE, "size": POSITIVE},
           lambda mean, size: {"n": size, "p": size / (size + mean)}, _negative_binomial_start),
    Family("geometric", "Geometric", "Counts", stats.nbinom, {"probability": PROBABILITY},
           lambda p: {"n": 1, "p": p}, lambda m: (1 / (1 + _mean(m)),), closed_form=True),
    Family("binomial", "Binomial", "Counts", stats.binom,
           {"trials": Kind.TRIALS, "probability": PROBABILITY}, lambda n, p: {"n": n, "p": p},
           lambda m: (m.upper, _success(m)), closed_form=True),
]
COUNTS = [
    *_INFLATABLE,
    Family("beta_binomial", "Beta-binomial", "Counts", extended.betabinom,
           {"trials": Kind.TRIALS, "alpha": POSITIVE, "beta": POSITIVE},
           lambda n, a, b: {"n": n, "a": a, "b": b},
           lambda m: (m.upper, 5 * _success(m), 5 * (1 - _success(m))),
           most_trials=1e6),  # its CDF is a sum over the trials
    Family("zipf", "Zipf", "Counts", extended.zipf, {"exponent": Kind.OVER_ONE},
           lambda exponent: {"a": exponent},
           lambda m: (1 + 1 / m.average(np.log(2 * np.maximum(m.x, 1))),), smallest_count=1,
           tail_index=lambda values: values["exponent"] - 1),
    *map(_zero_inflated, _INFLATABLE),
]
# fmt: on
