"""The density of some of the columns. Every joint model has it in closed form."""

from collections.abc import Sequence
from dataclasses import replace

from densitylib.core.distributions.density import AnyDensity
from densitylib.core.distributions.joint import JointWrapper
from densitylib.core.distributions.mixture import JointMixture
from densitylib.estimators.joint.copula import Warped
from densitylib.estimators.joint.ellipses import Ellipses
from densitylib.estimators.joint.kernels import Kernels


def marginal(density: AnyDensity, columns: Sequence[int]) -> AnyDensity:
    """It takes rows of `columns`, in that order. Positions skip the columns that were set aside."""
    at = list(columns)
    match density:
        case Ellipses(means=means, covariances=covariances):
            return replace(density, means=means[:, at], covariances=covariances[:, at][..., at])
        case Kernels(weights=weights, centres=centres, covariance=covariance):
            return Kernels(weights, centres[:, at], covariance[at][:, at])
        case Warped(inner=inner, warps=warps):
            return Warped(marginal(inner, at), tuple(warps[column] for column in at))
        case JointMixture(members=members):
            return replace(density, members=tuple(marginal(member, at) for member in members))
        case JointWrapper(inner=inner):
            return marginal(inner, at)
    raise TypeError(f"{type(density).__name__} is not a density of several columns")
