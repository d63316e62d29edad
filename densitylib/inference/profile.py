"""Members of a family at given likelihood ratios from its maximum likelihood fit.

A point z stands for the member whose deviance is |z|^2. Its first coordinate is the signed root of
one parameter's profile deviance (Bates and Watts, 1988), which follows a curved ridge to its end.
The others move across that ridge.

A statistic's range over the sphere |z| = 1.96 is its 95% profile-likelihood interval. For standard
normal z, the members approximate a posterior.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.special import ndtri, rel_entr
from scipy.stats import qmc

from densitylib.core.arrays import Array, Indices
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.univariate import UnivariateDensity
from densitylib.core.distributions.wrappers import Inflated
from densitylib.core.estimator import Estimator
from densitylib.estimators.parametric.density import ParametricDensity
from densitylib.estimators.parametric.estimator import Parametric
from densitylib.estimators.parametric.likelihood import Batch, Likelihood
from densitylib.estimators.parametric.newton import Objective, derivatives, maximise
from densitylib.inference.estimates import ENDPOINTS, FIRST

ROOT_STEP, PATH_STEPS = 0.6, 12  # along the ridge, in signed roots; and a limit on work
LONGEST_STEP = 4.0  # of a coordinate, where the likelihood is flat
SMALLEST_INFORMATION = 0.25  # so that a flat direction starts with a finite step
BISECTIONS, WIDEST_FACTOR = 10, 16  # find a distance to 0.3%, within this factor of the Wald one
DIRECTIONS = (0, 2, 48, 256, 512)  # by dimension: enough to come within 2% of an extreme


def is_regular(estimator: Estimator, data: Observations) -> bool:
    """Whether the likelihood ratio has its chi-squared limit.

    It has not with an estimated endpoint, or with too few cells to identify the parameters.
    """
    if not isinstance(estimator, Parametric) or estimator.free_threshold:
        return False
    free = estimator.family.parameters.keys() - dict(estimator.pinned).keys()
    if "trials" in free or any(estimator.family.kinds[name] in ENDPOINTS for name in free):
        return False
    rows, step = data.without_masses.ordered, data.spec.resolution
    spanned = np.ptp(rows.values) / step + 0.5 if step else 0 if data.censored else np.inf
    return bool(max(spanned, len(rows)) > len(free) + (len(free) > 1))


def normal_points(count: int, size: int, rng: np.random.Generator) -> Array:
    """(count, size): quasi-random, so that percentiles vary little with the seed."""
    return ndtri(qmc.Halton(max(size, 1), rng=rng).random(count))[:, :size]


def sphere_points(size: int) -> Array:
    """(directions, size): unit vectors, evenly spread."""
    count = DIRECTIONS[min(size, len(DIRECTIONS) - 1)]
    if size <= 2:
        angles = np.linspace(0, 2 * np.pi, max(count, 1), endpoint=False)
        return np.column_stack([np.cos(angles), np.sin(angles)])[:, :size]
    half = np.vstack([np.eye(size), normal_points(count // 2, size, np.random.default_rng(0))])
    return np.vstack([half, -half]) / np.tile(np.linalg.norm(half, axis=1), 2)[:, None]


@dataclass(frozen=True, eq=False)
class Profile:
    estimator: Parametric
    likelihood: Likelihood
    n_eff: float

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, estimator: Parametric, data: Observations, nodes: int | None = None) -> Self:
        rows = data.without_masses
        return cls(estimator, estimator.likelihood(Batch([rows], nodes)), rows.n_eff)

    @property
    def size(self) -> int:
        return len(self.likelihood.free)

    @np.errstate(all="ignore")
    def members(self, z: Array) -> list[ParametricDensity]:
        """One for each row of z, which has `size` columns."""
        points = self._points(z) if self.size else z
        values = self.likelihood.parameters(points[None], FIRST)
        table = {name: np.broadcast_to(own[0], len(z)) for name, own in values.items()}
        key, pinned = self.estimator.key, tuple(dict(self.estimator.pinned))
        return [
            ParametricDensity(key, {name: float(own[at]) for name, own in table.items()}, pinned)
            for at in range(len(z))
        ]

    def _log_likelihood(self, points: Array, _: Indices | None = None) -> Array:
        """Over all rows, for points of any leading shape."""
        flat = points.reshape(1, -1, self.size)
        return self.n_eff * self.likelihood(flat, FIRST).reshape(points.shape[:-1])

    def _points(self, z: Array) -> Array:
        kinked = self.estimator.family.nonsmooth
        mle, top = maximise(self._log_likelihood, self.likelihood.start, np.array([1e-5]), kinked)
        covariance = self._covariances(mle, np.arange(self.size))[0]
        axis = int(np.diag(covariance).argmax())
        others = np.delete(np.arange(self.size), axis)
        tangent = covariance[axis] / np.sqrt(covariance[axis, axis])
        roots, path = self._ridge(mle[0], top[0], tangent, axis, np.abs(z[:, 0]).max())
        centres = PchipInterpolator(roots, path)(z[:, 0].clip(roots[0], roots[-1]))
        nearest = np.abs(z[:, :1] - roots).argmin(axis=1)
        # Between two distant points of a sharply bent ridge, the line leaves it.
        on_ridge = 2 * (top - self._log_likelihood(centres)) < np.square(
            np.abs(z[:, 0]) + ROOT_STEP
        )
        centres = np.where(on_ridge[:, None], centres, path[nearest])
        if not others.size:
            return centres
        factors = np.linalg.cholesky(self._covariances(path, others))[nearest]
        across = np.zeros_like(centres)
        across[:, others] = np.matvec(factors, z[:, 1:])
        wanted = self._log_likelihood(centres) - np.square(z[:, 1:]).sum(axis=1) / 2
        exponents = np.zeros((len(z), 1))
        for done in range(1, BISECTIONS + 1):
            inside = self._log_likelihood(centres + across * WIDEST_FACTOR**exponents) >= wanted
            exponents += np.where(inside, 1, -1)[:, None] / 2**done
        return centres + across * WIDEST_FACTOR**exponents

    def _given(self, points: Array, free: Indices) -> Objective:
        """The log-likelihood as a function of the `free` coordinates of each point."""

        def objective(values: Array, which: Indices) -> Array:
            full = np.repeat(points[which, None], values.shape[1], axis=1)
            full[..., free] = values
            return self._log_likelihood(full)

        return objective

    def _covariances(self, points: Array, free: Indices) -> Array:
        """(points, free, free): the inverse information, with the other coordinates held."""
        objective, everyone = self._given(points, free), np.arange(len(points))
        steps = np.full((len(points), len(free)), 0.1 / np.sqrt(self.n_eff))
        if self.estimator.family.nonsmooth:  # a step must span many of its corners
            steps *= 10
        hessians = derivatives(objective, points[:, free], steps, everyone)[2]
        information, axes = np.linalg.eigh(np.where(np.isfinite(hessians), -hessians, 0))
        variances = 1 / np.clip(np.abs(information), SMALLEST_INFORMATION, 1e12)
        return (axes * variances[:, None]) @ axes.mT

    def _ridge(
        self, mle: Array, top: float, tangent: Array, axis: int, reach: float
    ) -> tuple[Array, Array]:
        """Signed roots, rising, and the best point at each. Both directions are walked at once."""
        others, kinked = np.delete(np.arange(self.size), axis), self.estimator.family.nonsmooth
        sides = np.array([-1.0, 1.0])
        points, roots = np.array([mle, mle]), np.zeros(2)
        moves, path = np.outer(sides, ROOT_STEP * tangent), {0.0: mle}
        for _ in range(PATH_STEPS):
            tried = points + moves
            if others.size:
                objective = self._given(tried, others)
                tried[:, others] = maximise(
                    objective, tried[:, others], np.full(2, 1e-3), kinked, 8
                )[0]
            reached = np.sqrt(2 * np.maximum(top - self._log_likelihood(tried), 0))
            reached = np.maximum(reached, roots + 1e-6)
            taken = (reached < roots + 3 * ROOT_STEP) & (roots < reach)
            path |= dict(zip((sides * reached)[taken], tried[taken], strict=True))
            moves[taken], gains = (tried - points)[taken], reached - roots
            points[taken], roots[taken] = tried[taken], reached[taken]
            longest = LONGEST_STEP / np.abs(moves[:, axis])
            moves *= np.minimum(np.clip(ROOT_STEP / gains, 0.25, 3), longest)[:, None]
            if (roots >= reach).all():
                break
        path.setdefault(1e-9, mle)  # an interpolator needs two points
        return np.array(sorted(path)), np.array([path[root] for root in sorted(path)])


def with_masses(
    fits: list[UnivariateDensity], data: Observations, z: Array
) -> list[UnivariateDensity]:
    """Give each fit the point masses whose binomial deviances are the squares of its row of z."""
    spec = data.spec
    if not spec.point_masses:
        return fits
    # Each mass takes a share of the rows that those before it leave.
    counts = data.mass_weights
    totals = data.n_eff - np.cumsum(counts) + counts
    observed = counts / totals
    near, far = observed + np.zeros_like(z), (z > 0).astype(float)
    for _ in range(50):
        shares = near / 2 + far / 2
        inside = (
            2 * totals * (rel_entr(observed, shares) + rel_entr(1 - observed, 1 - shares)) < z**2
        )
        near, far = np.where(inside, shares, near), np.where(inside, far, shares)
    left = np.cumprod(1 - near, axis=1) / (1 - near)
    values = np.array(spec.point_masses)
    pairs = zip(fits, near * left, strict=True)
    return [Inflated(fit, values, own, spec.mass_width) for fit, own in pairs]
