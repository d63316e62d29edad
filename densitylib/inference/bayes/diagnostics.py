"""Whether Markov chains have mixed. Draws are (chains, draws)."""

import numpy as np
from scipy import fft

from densitylib.core.arrays import Array


def _halves(draws: Array) -> tuple[Array, float, float]:
    """Each chain cut in two, so that drift shows; the variance within halves; and that overall."""
    length = draws.shape[1] // 2
    halves = draws[:, : 2 * length].reshape(-1, length)
    within = halves.var(axis=1, ddof=1).mean()
    return halves, within, within * (length - 1) / length + halves.mean(axis=1).var(ddof=1)


def r_hat(draws: Array) -> float:
    """Near 1 when the chains agree."""
    _, within, overall = _halves(draws)
    return float(np.sqrt(overall / within)) if within else np.inf


def effective_size(draws: Array) -> float:
    """How many independent draws they are worth, by Geyer's initial monotone sequence."""
    halves, within, overall = _halves(draws)
    if not within:
        return 0.0
    length = halves.shape[1]
    spectrum = np.abs(fft.rfft(halves - halves.mean(axis=1, keepdims=True), 2 * length)) ** 2
    covariances = fft.irfft(spectrum)[:, :length].mean(axis=0) / (length - 1)
    correlations = 1 - (within - covariances) / overall
    pairs = correlations[: length // 2 * 2].reshape(-1, 2).sum(axis=1)
    return float(halves.size / max(2 * np.minimum.accumulate(pairs).clip(0).sum() - 1, 0.3))
