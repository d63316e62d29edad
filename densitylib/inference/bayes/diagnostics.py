"""MCMC convergence diagnostics. Draws are (chains, draws)."""

import numpy as np
from scipy import fft

from densitylib.core.arrays import Array


def _split_chains(draws: Array) -> tuple[Array, float, float]:
    """The split chains, the within-chain variance, and the pooled variance."""
    length = draws.shape[1] // 2
    halves = draws[:, : 2 * length].reshape(-1, length)
    within = halves.var(axis=1, ddof=1).mean()
    return halves, within, within * (length - 1) / length + halves.mean(axis=1).var(ddof=1)


def r_hat(draws: Array) -> float:
    """Split R-hat (Gelman et al., Bayesian Data Analysis, 3rd edition). Near 1 if chains agree."""
    _, within, pooled = _split_chains(draws)
    return float(np.sqrt(pooled / within)) if within else np.inf


def effective_size(draws: Array) -> float:
    """The effective sample size, by the initial monotone sequence of Geyer (1992)."""
    halves, within, pooled = _split_chains(draws)
    if not within:
        return 0.0
    length = halves.shape[1]
    spectrum = np.abs(fft.rfft(halves - halves.mean(axis=1, keepdims=True), 2 * length)) ** 2
    covariances = fft.irfft(spectrum)[:, :length].mean(axis=0) / (length - 1)
    correlations = 1 - (within - covariances) / pooled
    pairs = correlations[: length // 2 * 2].reshape(-1, 2).sum(axis=1)
    autocorrelation_time = 2 * np.minimum.accumulate(pairs).clip(0).sum() - 1
    return float(halves.size / max(autocorrelation_time, 0.3))  # noise could take it to zero
