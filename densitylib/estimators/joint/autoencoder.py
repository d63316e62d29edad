"""A density from an autoencoder: draw a code, decode it, and add Gaussian noise.

The codes follow a KDE of the training rows' codes. A fixed sample of them makes the model a finite
mixture, which is normalised exactly where the integral over all codes could only be estimated.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from densitylib.core.arrays import Array
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.joint import Annotation
from densitylib.core.estimator import Estimator
from densitylib.core.settings import setting
from densitylib.core.threads import one_thread
from densitylib.estimators.joint.kernels import KernelMixture, fit_kernels
from densitylib.estimators.joint.network import Network, train
from densitylib.estimators.joint.standardize import SEED, Standardized

TRAINING_ROWS = 1000  # for speed
CENTRES = 1500  # scoring costs rows times centres
CODES_A_ROW = 4  # at most, so that a small table still fills the code space


@dataclass(frozen=True, eq=False)
class AutoencoderDensity(Annotation, kind="autoencoder"):
    """`inner` holds the decoded codes and the noise around them."""

    network: Network
    centre: Array
    unit: Array

    @property
    def params(self) -> dict[str, Any]:
        hidden, code = self.network.slopes[1].shape
        return {"code size": code, "hidden units": hidden, "noise": self.inner.params["bandwidth"]}

    @property
    def parameter_count(self) -> float:
        return self.network.size + self.dimensions * (self.dimensions + 1) / 2

    def encode(self, x: Array) -> Array:
        return self.network.encode((x - self.centre) / self.unit)

    def reconstruct(self, x: Array) -> Array:
        return self.centre + self.unit * self.network.decode(self.encode(x))


@dataclass(frozen=True)
class Autoencoder(Estimator):
    method = "Autoencoder"
    fewest_rows = 40

    code: int | None = setting(
        None, "Code size", "How many numbers each row is encoded as.", range=(1, 32), whole=True
    )
    hidden: int = setting(
        24, "Hidden units", "The width of the layers around the code.", range=(4, 128), whole=True
    )
    rounds: int = setting(
        1, "Training rounds", "Each is 50 steps of the optimiser.", range=(1, 40), whole=True
    )

    def objection(self, data: Observations) -> str | None:
        if self.code and self.code >= data.dimensions:
            return "needs a code smaller than the number of columns"
        return super().objection(data)

    def candidates(self, data: Observations) -> Sequence[Self]:
        # One strong and one mild compression. Training is too costly for a finer grid.
        sizes = np.clip([data.dimensions // 8, data.dimensions // 3], [1, 2], [4, 10])
        codes = [self.code] if self.code else [int(q) for q in sizes if q < data.dimensions]
        return [replace(self, code=code) for code in codes]

    def chosen(self, data: Observations) -> dict[str, float]:
        return {"code size": self.code or 1}

    @one_thread()
    def fit(
        self, data: Observations, progress: Callable[[float], object] | None = None
    ) -> AutoencoderDensity:
        rows, size = Standardized.robust(data.subsample(CENTRES)), self.code or 1
        some = rows.subsample(TRAINING_ROWS * min(self.rounds, 2))
        network = train(some, size, self.hidden, self.rounds, progress)
        codes = network.encode(rows.z)
        owners = np.tile(np.arange(len(codes)), min(CENTRES // len(codes), CODES_A_ROW))
        # Half of Scott's bandwidth, because the noise around each decoded point smooths as well.
        bandwidth = 0.5 * len(codes) ** (-1 / (size + 4)) * codes.std(axis=0)
        noise = np.random.default_rng(SEED).normal(size=(len(owners), size))
        centres = network.decode(codes[owners] + bandwidth * noise)
        fit = fit_kernels(rows, centres, owners, diagonal=False)
        kernels = KernelMixture(
            fit.weights, rows.unscale(centres), rows.unscale_covariance(fit.covariance)
        )
        return AutoencoderDensity(kernels, network, rows.centre, rows.unit)
