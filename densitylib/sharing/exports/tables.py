"""A model as tables of numbers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from densitylib.core.density import Density

MOST_SAMPLED_CELLS = 2_000_000
_TAIL = np.array([0.0001, 0.0002, 0.0005])
SHARES = np.concatenate([_TAIL, np.arange(1, 1000) / 1000, (1 - _TAIL[::-1]).round(4)])


def samples(density: Density, names: Sequence[str], size: int, seed: int) -> pd.DataFrame:
    draws = density.rvs(size, random_state=seed).reshape(size, -1)
    whole = density.discrete and np.abs(draws).max() < 2**53
    return pd.DataFrame(draws.astype(int) if whole else draws, columns=list(names))


def quantile_table(density: Density, shares: Sequence[float] | None = None) -> pd.DataFrame:
    """Each share's quantile, with the density and CDF there. At a mass the CDF passes the share."""
    p = SHARES if shares is None else np.asarray(shares)
    x = density.ppf(p)
    return pd.DataFrame({"p": p, "quantile": x, "density": density.pdf(x), "cdf": density.cdf(x)})


def parameter_table(density: Density) -> pd.DataFrame:
    return pd.DataFrame(
        {"parameter": list(density.params), "value": map(_written, density.params.values())}
    )


def _written(value: object, most: int = 12) -> str:
    items = np.ravel(np.asarray(value, object))
    words = [f"{item:.6g}" if isinstance(item, float) else str(item) for item in items[:most]]
    return ", ".join(words) + (f" and {len(items) - most:,} more" if len(items) > most else "")
