"""Score the groups' densities on rows that they never saw."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from densitylib.analysis.groups.bayes import log_posterior
from densitylib.analysis.groups.fits import Fitter, own_test
from densitylib.analysis.groups.levels import joined, pooling_factors
from densitylib.core.arrays import Array, Indices, Mask
from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import AnyDensity
from densitylib.core.progress import Progress, no_progress
from densitylib.core.scoring import Floor, log_scores, mean_and_error

TEST_NODES = 1024  # of one group in one test fold
JOINT_ROWS = 10_000  # of all groups in one test fold; several columns cannot be compressed
MeanAndError = tuple[float, float]  # a mean and its standard error


@dataclass(frozen=True, eq=False)
class Classified:
    accuracy: MeanAndError
    log_loss: MeanAndError  # nats
    baseline_accuracy: float  # from the groups' sizes alone
    baseline_log_loss: float
    confusion: Array  # (true group, predicted group): the weight of test rows


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Floored log densities of the test rows."""

    separate: Array  # (groups, rows)
    pooled: Array
    truth: Indices  # each row's group
    weights: Array
    design_effect: float = 1.0  # above 1 if some rows are copies

    def _mean(self, terms: Array, rows: Mask | slice = slice(None)) -> MeanAndError:
        return mean_and_error(terms[rows], self.weights[rows] / self.design_effect)

    @property
    def gains(self) -> Array:
        """How much better each row is predicted by its own group's density than the pooled one."""
        return self.separate[self.truth, np.arange(len(self.truth))] - self.pooled

    @property
    def gain(self) -> MeanAndError:
        return self._mean(self.gains)

    def gains_by_group(self) -> pd.DataFrame:
        """Indexed by the position of each group that has test rows."""
        gains, tested = self.gains, np.unique(self.truth)
        rows = [self._mean(gains, self.truth == k) for k in tested]
        return pd.DataFrame(rows, index=tested, columns=["gain", "gain_se"])

    def classified(self, priors: Array) -> Classified:
        logs = log_posterior(self.separate, priors)
        guesses, count = logs.argmax(axis=0), len(priors)
        pairs = np.bincount(self.truth * count + guesses, self.weights, count**2)
        confusion = pairs.reshape(count, count).astype(float)
        sizes = confusion.sum(axis=1) / confusion.sum()
        return Classified(
            self._mean((guesses == self.truth).astype(float)),
            self._mean(-logs[self.truth, np.arange(len(guesses))]),
            float(sizes.max()),
            float(-sizes @ np.log(priors)),
            confusion,
        )


def held_out(fitter: Fitter, progress: Progress = no_progress) -> HeldOut:
    everyone = fitter.pooled_folds
    progress(0, "all groups pooled")
    pooled = fitter.pooled(everyone.tests)
    fits = [*fitter.separate(everyone.tests, progress, pooled), pooled]
    scores, truth, weights = [], [], []
    for test in everyone.tests:
        present = [k for k, folds in enumerate(fitter.folds) if own_test(folds, test) is not None]
        densities = [fit.densities[test] for fit in fits]
        parts = _reduce([fitter.folds[k].held_out(test) for k in present], densities)
        rows = joined(parts, pooling_factors([fitter.groups[k] for k in present]))
        floor = Floor.fit(rows, everyone.training(frozenset({test})))
        scores.append(floor.mix(np.array([log_scores(own, rows) for own in densities])))
        truth.append(np.repeat(present, [len(part) for part in parts]))
        weights.append(rows.weights)
    table = np.hstack(scores)
    truths, effects = np.concatenate(truth), np.array([own.design_effect for own in fitter.folds])
    all_weights = np.concatenate(weights)
    effect = float(np.average(effects[truths], weights=all_weights))
    return HeldOut(table[:-1], table[-1], truths, all_weights, effect)


def _reduce(parts: Sequence[Observations], densities: Sequence[AnyDensity]) -> list[Observations]:
    def mergeable(low: Array, high: Array) -> Mask:
        return np.all([density.smooth_between(low, high) for density in densities], axis=0)

    if parts[0].dimensions == 1:
        return [part.compress(TEST_NODES, mergeable) for part in parts]
    fraction = JOINT_ROWS / sum(map(len, parts))
    return [part.subsample(int(np.ceil(fraction * len(part)))) for part in parts]
