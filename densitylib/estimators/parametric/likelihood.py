"""A family's log-likelihood on several data sets, in unconstrained, unitless coordinates."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import stats
from scipy.special import expit, logit

from densitylib.core.arrays import Array, Indices, Mask, stacked
from densitylib.core.data.observations import Observations
from densitylib.estimators.parametric.family import Family, Kind, Moments

# A cell narrower than this fraction of the scale, and of its distance to a bound, counts as a
# point. The midpoint rule then errs by about NARROW^2 / 24, which is under 1e-4 nats.
NARROW = 0.03
MAX_LOG_MOVE = 14.0  # a parameter on a flat ridge stops at about a million times its start
MIN_WINDOW = 1e-7  # keeps a truncated fit out of the far tail, where scipy's CDFs lose precision
QUICK_NODES, LARGE_NODES, LARGE_DATA = 80, 400, 20_000  # sizes of the compressed samples


class Batch:
    """Compressed samples of several data sets, padded into (datasets, rows) arrays."""

    def __init__(self, datasets: Sequence[Observations], size: int | None = None) -> None:
        summaries = [
            data.compress(size or (QUICK_NODES if data.n_eff < LARGE_DATA else LARGE_NODES))
            for data in datasets
        ]
        self.column = datasets[0].spec
        self.n_eff = np.array([data.n_eff for data in datasets])
        self.median = np.array([data.quantile(0.5) for data in datasets])
        self.spread = np.array([data.spread for data in datasets])
        self.x = stacked([rows.values for rows in summaries])
        self.weights = stacked([rows.weights for rows in summaries], 0.0) / self.n_eff[:, None]
        self.low, self.high = (stacked([rows.cells[end] for rows in summaries]) for end in (0, 1))
        self.censored = stacked([rows.low < rows.high for rows in summaries]) > 0
        local_scale = np.minimum(self.spread[:, None], self.column.bounds[1] - self.x)
        local_scale = np.minimum(local_scale, self.x - self.column.bounds[0])
        self.wide = self.censored | (self.high - self.low > NARROW * local_scale)

    def select(self, mask: Mask, *tables: Array) -> list[Array]:
        """The weights and each table, keeping only the masked rows."""
        mask = mask & (self.weights > 0)
        order = np.argsort(~mask, axis=1, kind="stable")[:, : mask.sum(axis=1).max()]
        return [np.take_along_axis(t, order, 1)[:, None] for t in (self.weights * mask, *tables)]


class Likelihood:
    """Mean log-likelihood per row, for the parameters that are not `pinned`."""

    def __init__(self, family: Family, batch: Batch, pinned: dict[str, Any], free: bool) -> None:
        self.family, self.batch = family, batch
        self.pinned = {n: np.broadcast_to(v, batch.n_eff.shape) for n, v in pinned.items()}
        kinds = family.kinds if free or "threshold" in pinned else family.parameters
        self.names = list(kinds)
        self.free = [name for name in kinds if name not in pinned]
        wide = batch.censored if family.discrete else batch.wide
        upper = batch.low > batch.median[:, None]
        self._points = batch.select(~wide, batch.x)
        self._lower_cells = batch.select(wide & ~upper, batch.low, batch.high)
        self._upper_cells = batch.select(wide & upper, batch.low, batch.high)
        # The support must overlap every row's cell.
        self.first = np.where(wide, batch.high, batch.x).min(axis=1)
        self.last = np.where(wide, batch.low, batch.x).max(axis=1)
        plain = not (batch.column.windowed or (pinned.keys() - {"trials"}) or free)
        self.solved = ~(wide & (batch.weights > 0)).any(axis=1) & (plain and family.closed_form)
        self.guess = self._initial_values()
        self.start = self.coordinates(self.guess)

    def _initial_values(self) -> dict[str, Array]:
        batch, family = self.batch, self.family
        x = batch.x if family.discrete else self._inside_cells()
        margin = np.where(self.solved, batch.column.resolution / 2, batch.spread / 4)
        margin = np.where(np.ptp(x, axis=1) > 0, margin, batch.spread / 2)
        lower = self.pinned.get("lower", np.minimum(x.min(axis=1), self.first) - margin)
        largest = np.maximum(x.max(axis=1), self.last)
        upper = self.pinned.get("upper", self.pinned.get("trials", largest + margin))
        moments = Moments(x, batch.weights, batch.median, batch.spread, lower, upper)
        guess = {}
        if "threshold" in self.names:
            guess["threshold"] = shift = self.pinned.get("threshold", lower)
            moments = replace(moments, x=x - shift[:, None], median=batch.median - shift)
        guess |= zip(family.parameters, family.start(moments), strict=True)
        return {name: guess[name] + np.zeros(len(x)) for name in self.names} | self.pinned

    def _inside_cells(self) -> Array:
        """The values, with those on the lower endpoint moved into their cell's interior."""
        batch, x = self.batch, self.batch.x
        lower = self.pinned.get("lower", self.pinned.get("threshold"))
        if lower is None and self.family.positive and "threshold" not in self.free:
            lower = np.zeros(len(x))
        if lower is not None:
            inside = np.minimum(batch.high - lower[:, None], batch.spread[:, None]) / 2
            x = np.where(x > lower[:, None], x, lower[:, None] + inside)
        return x

    def _link(self, name: str, values: dict[str, Any], which: Any) -> tuple[Any, Any, Any, Any]:
        """A parameter is origin + unit * link(coordinate): those three, and the link's inverse."""
        kind, batch = self.family.kinds[name], self.batch
        spread = batch.spread[which]
        match kind:
            case Kind.LOCATION:
                return batch.median[which], spread, np.sinh, np.arcsinh
            case Kind.REAL:
                return 0.0, 1.0, np.positive, np.positive
            case Kind.PROBABILITY:
                return 0.0, 1.0, expit, logit
            case Kind.BELOW_DATA:
                return self.first[which], -spread, np.exp, np.log
            case Kind.ABOVE_DATA:
                return self.last[which], spread, np.exp, np.log
            case Kind.POSITIVE_BELOW_DATA:
                return 0.0, self.first[which] - values.get("threshold", 0.0), expit, logit
            case Kind.BETWEEN_LIMITS:
                return values["lower"], values["upper"] - values["lower"], expit, logit
        return {Kind.OVER_ONE: 1.0, Kind.OVER_MINUS_ONE: -1.0}.get(kind, 0.0), 1.0, np.exp, np.log

    def coordinates(self, values: dict[str, Any]) -> Array:
        """(datasets, free parameters)."""
        coordinates = np.zeros((len(self.first), len(self.free)))
        for axis, name in enumerate(self.free):
            origin, unit, link, inverse = self._link(name, values, slice(None))
            standard = (values[name] - origin) / unit
            coordinates[:, axis] = inverse(
                np.clip(standard, 1e-9, 1 - 1e-9) if link is expit else standard
            )
        return coordinates

    def parameters(self, points: Array, which: Indices) -> dict[str, Array]:
        """From (datasets, points, free parameters) to arrays of (datasets, points)."""
        values = {name: value[which, None] for name, value in self.pinned.items()}
        for name in sorted(self.free, key=lambda name: name != "threshold"):
            axis = self.free.index(name)
            origin, unit, link, _ = self._link(name, values, (which, None))
            at = points[..., axis]
            if link is np.exp and self.family.kinds[name] is not Kind.BELOW_DATA:
                start = self.start[which, axis, None]
                at = np.minimum(np.maximum(at, start - 2 * MAX_LOG_MOVE), start + MAX_LOG_MOVE)
            values[name] = origin + unit * link(
                np.maximum(at, -2 * MAX_LOG_MOVE) if link is expit else at
            )
            if name in self.family.stable_ranges:
                values[name] = values[name].clip(*self.family.stable_ranges[name])
        return {name: values[name] for name in self.names}

    def __call__(self, points: Array, which: Indices) -> Array:
        return self.at(self.parameters(points, which), which)

    def at(self, values: dict[str, Array], which: Indices) -> Array:
        dist = self.family.dist
        keywords = self.family.keywords({name: value[..., None] for name, value in values.items()})
        total: Any = 0.0
        weights, x = (table[which] for table in self._points)
        if x.size:
            total = _weighted_sum(_logpdf(self.family, x, keywords), weights)
        for cells, tail in ((self._lower_cells, dist.cdf), (self._upper_cells, dist.sf)):
            if cells[0].size:
                weights, low, high = (table[which] for table in cells)
                total = total + _weighted_sum(self._log_mass(tail, low, high, keywords), weights)
        if self.batch.column.windowed:
            low, high = self._floor_if_discrete(np.array(self.batch.column.continuous_support).T)
            inside = (dist.sf(low, **keywords) - dist.sf(high, **keywords)).sum(axis=-1)
            total = total - np.log(inside + MIN_WINDOW)
        return np.where(np.isfinite(total), total, -np.inf)

    def _floor_if_discrete(self, x: Array) -> Array:
        return np.floor(x) if self.family.discrete else x

    def _log_mass(self, tail: Any, low: Array, high: Array, keywords: dict[str, Any]) -> Array:
        levels = tail(self._floor_if_discrete(np.concatenate([low, high], axis=-1)), **keywords)
        logs = np.log(np.abs(levels[..., low.shape[-1] :] - levels[..., : low.shape[-1]]))
        if not np.isfinite(logs).all():  # a far cell's probability underflows before its density
            nearest = np.where(
                np.isinf(high), low, np.where(np.isinf(low), high, low / 2 + high / 2)
            )
            width = np.where(np.isinf(high - low), self.batch.spread.min(), high - low)
            approximation = self.family.logpdf(nearest, keywords) + np.log(width)
            logs = np.where(np.isfinite(logs), logs, np.minimum(approximation, -30))
        return logs


def _logpdf(family: Family, x: Array, keywords: dict[str, Any]) -> Array:
    """Like `family.logpdf`, which computes the normalising constant again for every row."""
    dist: Any = family.dist
    if not isinstance(dist, stats.rv_continuous):
        return family.logpdf(x, keywords)
    shapes, loc, scale = dist._parse_args(**keywords)
    z = (x - loc) / scale
    logs = np.where(dist._support_mask(z, *shapes), dist._logpdf(z, *shapes), -np.inf)
    return logs - np.where(dist._argcheck(*shapes) & (scale > 0), np.log(scale), np.nan)


def _weighted_sum(logs: Array, weights: Array) -> Array:
    return (np.where(weights > 0, logs, 0) * weights).sum(axis=-1)
