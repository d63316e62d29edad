"""The E-step for one column, with rounding, censoring and truncation."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr

from densitylib.core.arrays import Array, stacked
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.transforms import Transform
from densitylib.core.splits import n_nodes
from densitylib.estimators.kde.kernels import LOG_ROOT_TWO_PI
from densitylib.estimators.mixture import em

# A cell narrower than this, in standard units, counts as its midpoint. That adds less than 1%
# to the variance (Sheppard's correction is width^2 / 12).
WIDE_CELL = 0.3
INFINITE_Z = 1e30  # stands for an open end, so that z * pdf(z) is 0 and not NaN
MIN_WINDOW = 1e-4  # bounds the number of truncated rows that are imputed
MAX_NODES, SCALE_NODES = 400, 80  # sizes of the compressed samples


class StandardisedData:
    """Data sets in standard units. Arrays are (datasets, 1, ...), to broadcast over starts."""

    def __init__(
        self, datasets: Sequence[Observations], scale: str, size: int | None = None
    ) -> None:
        self.scales = [Transform.from_name(scale, data) for data in datasets]
        parts = [
            _standardised(data, scale, size or min(n_nodes(data) * 2 // 3, MAX_NODES))
            for data, scale in zip(datasets, self.scales, strict=True)
        ]
        centres, units, z, weights, low, high, gaps = zip(*parts, strict=True)
        self.centre, self.unit = np.array(centres), np.array(units)
        self.z, self.weights = stacked(z)[:, None], stacked(weights, 0.0)[:, None]
        self.n_eff = self.weights.sum(axis=-1)
        self.features = em.quadratic_features(self.z[:, :, None])
        lows, highs = stacked(low)[:, None], stacked(high)[:, None]
        wide = (highs - lows > WIDE_CELL) & (self.weights > 0)
        self._narrow_weights = self.weights * ~wide
        order = np.argsort(~wide, axis=-1, kind="stable")[..., : wide.sum(axis=-1).max()]
        self._wide_weights = np.take_along_axis(self.weights * wide, order, -1)
        # The truncated regions follow the wide cells. Their rows are imputed as missing data.
        outside = np.array(gaps)[:, None]
        self._low = np.append(np.take_along_axis(lows, order, -1), outside[..., 0], axis=-1)
        self._high = np.append(np.take_along_axis(highs, order, -1), outside[..., 1], axis=-1)
        # The variance of rounding is the least, or a component could collapse onto tied values.
        widths = np.where(wide, np.inf, highs - lows).min(axis=-1)
        self.min_variance = (np.minimum(widths, WIDE_CELL) ** 2 / 12 + 1e-10)[..., None]

    def e_step(self, coefficients: Array) -> tuple[Array, Array]:
        likelihood, stats = em.e_step(coefficients, self.features, self._narrow_weights)
        if not self._low.size:
            return likelihood, stats
        masses, first, second = _interval_moments(coefficients, self._low, self._high)
        mass = masses.sum(axis=-2)
        seen = self._wide_weights.shape[-1]
        likelihood += np.vecdot(np.log(mass[..., :seen]), self._wide_weights)
        inside = np.maximum(1 - mass[..., seen:].sum(axis=-1), MIN_WINDOW)
        unseen = np.broadcast_to((self.n_eff / inside)[..., None], mass[..., seen:].shape)
        factors = np.append(self._wide_weights / mass[..., :seen], unseen, axis=-1)[..., None, :]
        stats += np.stack([np.vecdot(table, factors) for table in (masses, first, second)], axis=-1)
        return likelihood - self.n_eff * np.log(inside), stats


def _standardised(data: Observations, scale: Transform, size: int) -> tuple:
    # The standard units do not depend on `size`, so statistics carry over to a finer sample.
    rows, coarse = data.compress(size), scale.points(data.compress(SCALE_NODES))
    centre, unit = float(coarse.quantile(0.5)), coarse.spread

    def standard(x: Array) -> Array:
        return np.clip((scale.forward(x) - centre) / unit, -INFINITE_Z, INFINITE_Z)

    ends = np.array([-np.inf, *np.ravel(rows.spec.continuous_support), np.inf]).reshape(-1, 2)
    gaps = standard(ends[ends[:, 0] < ends[:, 1]])
    low, high = rows.cells
    z = (scale.points(rows).values - centre) / unit
    return centre, unit, z, rows.weights, standard(low), standard(high), gaps


def _interval_moments(coefficients: Array, low: Array, high: Array) -> tuple[Array, Array, Array]:
    """(..., components, intervals): the integrals of 1, z and z^2 under each weighted component."""
    constant, linear, quadratic = (coefficients[..., power, None] for power in range(3))
    variance = -0.5 / quadratic
    mean, sd = linear * variance, np.sqrt(variance)
    weight = np.exp(constant + mean * linear / 2 + LOG_ROOT_TWO_PI) * sd
    a, b = (low[..., None, :] - mean) / sd, (high[..., None, :] - mean) / sd
    side = np.where(a > 0, -1.0, 1.0)  # subtract in the nearer tail, to keep the digits
    mass = np.abs(ndtr(side * b) - ndtr(side * a)) + 1e-290
    at_a, at_b = (np.exp(-np.minimum(end * end, 1400) / 2 - LOG_ROOT_TWO_PI) for end in (a, b))
    first = mean * mass + sd * (at_a - at_b)
    second = mean * (2 * first - mean * mass) + variance * (mass + a * at_a - b * at_b)
    return weight * mass, weight * first, weight * second
