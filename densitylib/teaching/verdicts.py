"""The headline and caption of each experiment, computed from its results."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from densitylib.core import digits
from densitylib.teaching import sampling
from densitylib.teaching.contest import METHODS
from densitylib.teaching.matching import Matching
from densitylib.teaching.overfitting import Sweep
from densitylib.teaching.sampling import SamplingDistribution

NEGLIGIBLE = 0.001  # nats; a smaller difference cannot be seen on the charts
SETUP = (
    rf"Each of {sampling.REPEATS:,} samples has $N$ rows $x_t = \theta + \text{{noise}}$, with "
    "Normal noise of variance 1."
)
LEGEND = "The dotted line is the truth. Theory is in brackets."


class Verdict(NamedTuple):
    headline: str
    caption: str  # Markdown, with formulas


def more_rows(divergences: pd.DataFrame, rows: int) -> Verdict:
    leader, nearest = str(divergences.loc[rows].idxmin()), divergences.loc[rows].min()
    most = divergences.index[-1]
    falling = divergences.loc[most] <= divergences.loc[most // 10] / 2
    if falling.all():
        trend = "every method at least halves its divergence"
    elif falling.any():
        stalled = _join_labels(falling.index[~falling])
        trend = f"every method but {stalled} at least halves its divergence"
    else:
        trend = "no method halves its divergence"
    return Verdict(
        f"With {rows:,} rows, {_join_labels([leader])} is nearest to the truth, at "
        f"{digits.number(nearest, digits=2)} nats.",
        r"The KL divergence $\int p \log (p / \hat p)$ is the expected log-likelihood per row "
        "lost by using the fit in place of the truth. "
        f"From {most // 10:,} rows to {most:,}, {trend}. "
        "A misspecified method levels off above zero, and any one sample "
        "is noisy. As on the leaderboard, each fit is mixed with a little of a wide Cauchy, "
        "since a histogram's empty tails would otherwise make its divergence infinite.",
    )


def _join_labels(keys: Iterable[str]) -> str:
    *others, last = (f"“{METHODS[key].label}”" for key in keys)
    return f"{', '.join(others)} and {last}" if others else last


def overfitting(sweep: Sweep) -> Verdict:
    curve, rows = sweep.curve, len(sweep.training)
    setting, values = curve.columns[0], curve.iloc[:, 0]
    best, by_training = (
        digits.number(values[at], digits=3) for at in (sweep.best, curve.training.argmax())
    )
    choice = "the same" if by_training == best else by_training
    steps = np.diff(curve.training)
    if curve.training.iloc[-1] - curve.training.iloc[0] < NEGLIGIBLE:
        training = "Here the training score is no higher at the most flexible setting."
    elif steps.min() > -NEGLIGIBLE:
        training = "Here the training score never falls as flexibility grows."
    else:
        training = "Here the training score rises overall, though not at every step."
    loss = curve.validation.max() - curve.validation.iloc[-1]
    validation = (
        f"the most flexible setting loses {digits.number(loss, digits=2)} nats per row on them"
        if loss >= NEGLIGIBLE
        else "here even the most flexible setting loses nothing on them"
    )
    return Verdict(
        f"Validation rows are predicted best with {setting} {best}; "
        f"the {rows:,} training rows would choose {choice}.",
        f"Overfitting: a flexible model follows the noise in its training rows. {training} "
        f"Settings are therefore chosen on validation rows: {validation}.",
    )


def matching(result: Matching, rows: int) -> Verdict:
    limit = (
        f"No Normal gets nearer than {result.closest_divergence:.3f}."
        if result.closest_divergence >= NEGLIGIBLE
        else "The truth is itself a Normal, so all of that is sampling error."
    )
    return Verdict(
        f"The maximum-likelihood Normal for {rows:,} rows is {result.mle_divergence:.3f} nats "
        f"from the truth. {limit}",
        r"$\mathrm{KL}(p \,\|\, q) = -H(p) - \mathbb{E}_p[\log q(x)]$, and only the last term "
        r"depends on the model $q$. Estimate it by $\frac{1}{N} \sum_t \log q(x_t)$, and "
        "minimising the divergence is maximising the likelihood. The rings are contours of both. "
        "As rows are added the blue ones tend to the grey, but not at every step, and slowly if "
        "the tails are heavy.",
    )


def first_or_mean(first: SamplingDistribution, mean: SamplingDistribution) -> Verdict:
    ratio = first.values.var() / mean.values.var()
    return Verdict(
        f"Both are unbiased, but the first value has "
        f"{digits.number(ratio, digits=3)} times the variance.",
        f"{SETUP} Their variances are $1$ and $1/N$. {LEGEND}",
    )


def variance(unbiased: SamplingDistribution, mle: SamplingDistribution) -> Verdict:
    saving = 1 - _squared_error(mle) / _squared_error(unbiased)
    return Verdict(
        f"Dividing by N gives {mle.values.mean():.3f} on average, and the truth is 1.",
        rf"{SETUP} Rows lie nearer to their own mean $\bar x$ than to $\theta$, so "
        r"$\frac{1}{N} \sum_t (x_t - \bar x)^2$ averages $(N - 1)/N$. In theory its squared error "
        f"is still the smaller, by {saving:.1%}. {LEGEND}",
    )


def shrinkage(
    mean: SamplingDistribution, shrunk: SamplingDistribution, rows: int, prior_sd: float
) -> Verdict:
    ratio = _squared_error(shrunk) / _squared_error(mean)
    return Verdict(
        "The prior pulls the estimate towards 0. In theory that makes its squared error "
        f"{digits.number(ratio, digits=3)} times the mean's.",
        rf"{SETUP} The MAP estimate $\sum_t x_t \,/\, (N + 1/\alpha^2)$ trades bias for variance. "
        r"It pays when $\theta^2 < 2\alpha^2 + 1/N$, which here is within "
        f"{(2 * prior_sd**2 + 1 / rows) ** 0.5:.2f} of the prior mean. {LEGEND}",
    )


def _squared_error(estimates: SamplingDistribution) -> float:
    return estimates.errors()["Mean squared error"][1]


def consistency(table: pd.DataFrame) -> Verdict:
    first, mean, shrunk = map(digits.percent, table.groupby("name", sort=False).exact.last())
    return Verdict(
        f"With {table.rows.max():,} rows, an error over ε has probability {mean} for the mean and "
        f"{shrunk} for MAP. For the first value it is {first}, however many rows there are.",
        rf"{SETUP} An estimator is consistent if $P(|\hat\theta - \theta| > \varepsilon) \to 0$ "
        r"for every $\varepsilon$. The mean and MAP are, though a small $\varepsilon$ or a firm, "
        "wrong prior takes more rows than are drawn here. That is not the same as unbiased: the "
        r"first value is unbiased, and MAP is biased unless $\theta = 0$. Dots are simulated, and "
        "lines are theory.",
    )


def central_limit(means: SamplingDistribution, rows: int) -> Verdict:
    gap = sampling.kolmogorov_distance(means.values, means.exact)
    return Verdict(
        f"At N = {rows}, the Kolmogorov distance from the Normal CDF is {gap:.1%}. "
        f"Sampling error alone stays within {sampling.critical_distance():.1%}, 19 times in 20.",
        rf"{sampling.REPEATS:,} means, each standardised as $\sqrt N (\bar x - \mu) / \sigma$. For "
        "independent rows with a finite variance, they tend to the standard Normal as $N$ grows. "
        "Skewed and heavy-tailed rows take longer.",
    )
