"""A small autoencoder: columns -> hidden -> code -> hidden -> columns, with tanh between."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from densitylib.core.arrays import Array
from densitylib.estimators.joint.pca import principal_axes
from densitylib.estimators.joint.standardize import SEED, Standardized

GAIN = 0.5  # small enough that tanh starts out nearly straight
ROUND = 50  # steps of L-BFGS between reports of progress
PENALTY = 0.05  # L2, which keeps the decoder smooth between the training codes


@dataclass(frozen=True, eq=False)
class Network:
    """It takes and gives rows in standard units."""

    slopes: tuple[Array, ...]
    offsets: tuple[Array, ...]

    def encode(self, z: Array) -> Array:
        return self._layer(1, np.tanh(self._layer(0, z)))

    def decode(self, codes: Array) -> Array:
        return self._layer(3, np.tanh(self._layer(2, np.tanh(codes))))

    def _layer(self, at: int, inputs: Array) -> Array:
        return inputs @ self.slopes[at] + self.offsets[at]

    @property
    def size(self) -> int:
        return sum(part.size for part in (*self.slopes, *self.offsets))


def train(
    rows: Standardized,
    code: int,
    hidden: int,
    rounds: int,
    progress: Callable[[float], object] | None,
) -> Network:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPRegressor

    # Rounding hides the float noise of a change of units, which training would magnify.
    z, weights = rows.z.round(5), (rows.weights / rows.weights.mean()).round(5)
    model = MLPRegressor(
        hidden_layer_sizes=(hidden, code, hidden),
        activation="tanh",
        solver="lbfgs",
        alpha=PENALTY,
        max_iter=1,
        tol=1e-7,
        warm_start=True,
        random_state=SEED,
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # training stops early on purpose
        model.fit(z[:2], z[:2])  # makes the layers, whose numbers are then replaced
        model.coefs_, model.intercepts_ = _initial_layers(z, code, hidden)
        model.set_params(max_iter=ROUND)
        for done in range(rounds):
            if progress:
                progress(done / rounds)
            model.fit(z, z, sample_weight=weights)
    return Network(tuple(model.coefs_), tuple(model.intercepts_))


def _initial_layers(z: Array, code: int, hidden: int) -> tuple[list[Array], list[Array]]:
    """Layers that start near PCA, so that training refines a one-to-one linear encoding."""
    rng = np.random.default_rng(SEED)
    variances, axes = principal_axes(z.T @ z / len(z))
    scores = z @ (projection := axes[:, :code] / np.sqrt(variances[:code] + 1e-3))
    mixes = rng.normal(size=(2, code, hidden)) / np.sqrt(code)
    shifts = rng.normal(size=(2, hidden)) * GAIN
    first = GAIN * (projection @ mixes[0] + 0.3 * rng.normal(size=(len(axes), hidden)) / len(axes))
    layer = np.tanh(z @ first + shifts[0])
    second, second_shift = _regression(layer, GAIN * scores)
    layer = np.tanh(np.tanh(layer @ second + second_shift) @ (2 * mixes[1]) + shifts[1])
    last, last_shift = _regression(layer, z)
    return [first, second, 2 * mixes[1], last], [shifts[0], second_shift, shifts[1], last_shift]


def _regression(inputs: Array, targets: Array) -> tuple[Array, Array]:
    centred = inputs - inputs.mean(axis=0)
    ridge = 1e-3 * len(inputs) * np.eye(inputs.shape[1])
    slopes = np.linalg.solve(centred.T @ centred + ridge, centred.T @ targets)
    return slopes, targets.mean(axis=0) - inputs.mean(axis=0) @ slopes
