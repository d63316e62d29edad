"""The distribution of a sum of independent draws, by the fast Fourier transform."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from densitylib.core.arrays import Array, sums_by
from densitylib.core.distributions.integration import positions
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.errors import DataError

# The probability that some draw lies beyond the lattice. The first that fits is used.
TAIL_CUTS = (1e-10, 1e-8, 1e-6, 1e-4)
# Lattice steps in a draw's interquartile range. Rounding adds about step^2 / 6 to its variance.
WANTED_STEPS, FEWEST_STEPS = 300, 10
MOST_POINTS = 2**20  # on the lattice; with the next, a limit on work
MOST_COUNTS = 50_000  # different numbers of draws
POINTS_PER_PANEL = 200  # at which a draw's CDF is evaluated
SDS = 8  # a normal lies further from its mean with probability 1e-15


class SumTable(NamedTuple):
    """A point mass at zero, and the CDF of the rest, which is linear between the edges."""

    zero: float
    edges: Array
    levels: Array  # from 0 to 1 - zero


def count_probabilities(count: UnivariateDensity) -> tuple[Array, Array]:
    """The likely numbers of draws, in order, and the probability of each."""
    first, last = map(float, count.interval(1 - TAIL_CUTS[0]))
    if not last - first < MOST_COUNTS:
        raise DataError(f"The number of draws ranges over more than {MOST_COUNTS:,} values.")
    counts = np.arange(first, max(last, 1) + 1)  # so that the lattice spans a draw
    probabilities = count.pdf(counts)
    return counts, probabilities / probabilities.sum()


def tabulate_sum(term: UnivariateDensity, counts: Array, probabilities: Array) -> SumTable:
    """The sum's transform is the count's generating function of a draw's transform."""
    for cut in TAIL_CUTS:
        points, levels = _tabulate(term, cut / max(float(counts @ probabilities), 1))
        low, high = _range_of_sum(points, levels, counts)
        spread, finest = _spread(points, levels), (high - low) / (MOST_POINTS - 4)
        if finest <= max(spread / FEWEST_STEPS, term.discrete):
            break
    else:
        raise DataError("The tails are too heavy, or the draws too many, to compute their total.")
    exact = term.discrete and finest <= 1
    step = 1.0 if exact else max(spread / WANTED_STEPS, finest, term.discrete)
    first = int(np.floor(low / step)) - 1
    size = fft.next_fast_len(int(high / step - first) + 3, real=True)

    transform = fft.rfft(_on_lattice(points / step, levels, size))
    zero = float(probabilities @ term.probability(np.nextafter(0, -1), 0) ** counts)
    cells = fft.irfft(_generating_function(transform, counts, probabilities) - zero, size)
    # The transform is periodic, so lattice point k is found at k modulo the size.
    levels = np.maximum.accumulate(np.append(0, np.cumsum(np.roll(cells, -first % size))))
    edges = step * (first - 0.5 + np.arange(size + 1))
    return SumTable(zero, edges, levels * (1 - zero) / (levels[-1] or 1))


def _tabulate(term: UnivariateDensity, cut: float) -> tuple[Array, Array]:
    """Points and the CDF at each. What lies beyond a tail probability `cut` moves to the ends."""
    low, high = np.clip([term.ppf(cut), term.isf(cut)], *term._panel_edges[[0, -1]])
    edges = np.unique(np.append(term._panel_edges, term._breakpoints()).clip(low, high))
    between = positions(edges[:-1], edges[1:], np.arange(POINTS_PER_PANEL) / POINTS_PER_PANEL)[0]
    edges = np.append(edges, np.clip(0, low, high))
    points: Array
    if term.discrete:
        whole = np.round(np.append(between, edges))
        points = np.union1d(whole - 0.5, whole + 0.5)
    else:
        points = np.union1d(between, [edges, np.nextafter(edges, -np.inf)])
    return points, np.concatenate([[0], np.maximum.accumulate(term.cdf(points[1:-1])), [1]])


def _spread(points: Array, levels: Array) -> float:
    """The interquartile range of the draws that are not zero."""
    middles, masses = points[1:] / 2 + points[:-1] / 2, np.diff(levels)
    ranks = np.cumsum(masses * (np.abs(middles) > 1e-300))
    lower, upper = middles[ranks.searchsorted(np.array([0.25, 0.75]) * ranks[-1])]
    return float(upper - lower or np.abs(middles) @ masses or 1)


def _range_of_sum(points: Array, levels: Array, counts: Array) -> tuple[float, float]:
    """The normal range of the sum, widened by one extreme draw on each side."""
    middles, masses = points[1:] / 2 + points[:-1] / 2, np.diff(levels)
    mean = middles @ masses
    reach = SDS * np.sqrt(counts * (np.square(middles - mean) @ masses))
    lows = np.maximum(counts * mean - reach - (mean - points[0]), counts * points[0])
    highs = np.minimum(counts * mean + reach + (points[-1] - mean), counts * points[-1])
    return float(lows.min()), float(highs.max())


def _on_lattice(points: Array, levels: Array, size: int) -> Array:
    """Probabilities of the whole numbers modulo `size`, split so that the mean is kept."""
    ends = np.union1d(points, np.arange(np.ceil(points[0] - 0.5) + 0.5, points[-1]))
    # Scaling can merge the two floats around a point mass, so the first level may be above 0.
    masses = np.diff(np.interp(ends, points, levels), prepend=0)
    middles = np.append(ends[0], ends[1:] / 2 + ends[:-1] / 2)
    below, fraction = np.divmod(middles, 1)
    at = (below % size).astype(np.intp)
    return sums_by(at, masses * (1 - fraction), size) + sums_by(
        (at + 1) % size, masses * fraction, size
    )


def _generating_function(
    z: NDArray[np.complex128], counts: Array, probabilities: Array
) -> NDArray[np.complex128]:
    """E[z^N] by Horner's rule, leaving out each power where it is below rounding error."""
    order = np.argsort(-np.abs(z))
    z, sums = z[order], np.zeros(len(z), complex)
    needed = np.searchsorted(-np.abs(z), -(1e-17 ** (1 / np.maximum(counts, 1))))
    needed[0] = len(z)
    for probability, stop in zip(probabilities[::-1], needed[::-1], strict=True):
        sums[:stop] = sums[:stop] * z[:stop] + probability
    return (sums * z ** counts[0])[np.argsort(order)]
