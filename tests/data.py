"""Seeded columns of the kinds that people bring."""

import numpy as np


def rng(seed=0):
    return np.random.default_rng(seed)


def two_humps(rows, seed=0):
    random = rng(seed)
    return np.where(
        random.random(rows) < 0.6, random.lognormal(3, 0.4, rows), random.normal(60, 6, rows)
    )


COLUMNS = {
    "signed": rng(1).standard_t(5, 150) * 3 - 2,
    "positive": rng(2).gamma(2.5, 40, 150),
    "flat": rng(3).uniform(12, 17, 150),
    "proportion": rng(4).beta(2, 3, 150),
    "rounded": (rng(5).normal(7, 1.5, 200) * 4).round() / 4,
    "counts": rng(6).negative_binomial(3, 0.45, 200).astype(float),
    "counts from one": rng(7).geometric(0.3, 200).astype(float),
    "zero-heavy": np.where(rng(8).random(240) < 0.5, 0, rng(9).lognormal(4, 0.7, 240).round(2)),
    "capped": rng(10).normal(90, 12, 240).round().clip(max=100),
}
