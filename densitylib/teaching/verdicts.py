"""The sentences around each experiment's chart. Whatever can vary is read from its numbers."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from densitylib.core import digits
from densitylib.teaching import sampling
from densitylib.teaching.contest import METHODS
from densitylib.teaching.matching import Matching
from densitylib.teaching.overfitting import Sweep
from densitylib.teaching.sampling import Estimates

VISIBLE = 0.001  # nats; a smaller difference cannot be seen on the charts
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
        trend = (
            f"every method but {_listed(falling.index[~falling])} at least halves its divergence"
        )
    else:
        trend = "no method halves its divergence"
    return Verdict(
        f"With {rows:,} rows, {_listed([leader])} is nearest to the truth, at "
        f"{digits.number(nearest, digits=2)} nats.",
        r"The KL divergence $\int p \log (p / \hat p)$ is the log-likelihood a row that is lost by "
        f"using the fit in place of the truth. From {most // 10:,} rows to {most:,}, {trend}. "
        "A method levels off in the end if no setting brings it to the true shape, and one sample "
        "can be lucky or unlucky. Fits stand on the leaderboard's thin floor, or a histogram's "
        "empty tails would cost infinitely much.",
    )


def _listed(keys: Iterable[str]) -> str:
    *others, last = (f"“{METHODS[key].label}”" for key in keys)
    return f"{', '.join(others)} and {last}" if others else last


def overfitting(sweep: Sweep) -> Verdict:
    curve, rows = sweep.curve, len(sweep.training)
    setting, values = curve.columns[0], curve.iloc[:, 0]
    best, own = (
        digits.number(values[at], digits=3) for at in (sweep.best, curve.training.argmax())
    )
    choice = "the same" if own == best else own
    steps = np.diff(curve.training)
    if curve.training.iloc[-1] - curve.training.iloc[0] < VISIBLE:
        training = "Here their score is no higher at the freest setting than at the stiffest."
    elif steps.min() > -VISIBLE:
        training = "Here their score never falls as the model gets freer."
    else:
        training = "Here their score rises overall, though not at every step."
    loss = curve.validation.max() - curve.validation.iloc[-1]
    validation = (
        f"they lose {digits.number(loss, digits=2)} nats each at the freest setting"
        if loss >= VISIBLE
        else "here even the freest setting costs them nothing"
    )
    return Verdict(
        f"Unseen rows are predicted best with {setting} {best}; "
        f"the {rows:,} training rows would choose {choice}.",
        f"A freer model can follow the accidents of its training rows. {training} Settings are "
        f"chosen on other rows, which do not share those accidents: {validation}.",
    )


def matching(result: Matching, rows: int) -> Verdict:
    limit = (
        f"No Normal gets nearer than {result.closest_divergence:.3f}."
        if result.closest_divergence >= VISIBLE
        else "The truth is itself a Normal, so all of that is sampling error."
    )
    return Verdict(
        f"The likeliest Normal for {rows:,} rows is {result.likeliest_divergence:.3f} nats from "
        f"the truth. {limit}",
        r"$\mathrm{KL}(p \,\|\, q) = -H(p) - \mathbb{E}_p[\log q(x)]$, and only the last term "
        r"depends on the model $q$. Estimate it by $\frac{1}{N} \sum_t \log q(x_t)$, and "
        "minimising the divergence is maximising the likelihood. The rings are contours of both. "
        "As rows are added the blue ones tend to the grey, but not at every step, and slowly if "
        "the tails are heavy.",
    )


def first_or_mean(first: Estimates, mean: Estimates) -> Verdict:
    ratio = first.values.var() / mean.values.var()
    return Verdict(
        f"Both are right on average, but the first value has "
        f"{digits.number(ratio, digits=3)} times the variance.",
        f"{SETUP} Their variances are $1$ and $1/N$. {LEGEND}",
    )


def variance(unbiased: Estimates, likeliest: Estimates) -> Verdict:
    saving = 1 - _squared_error(likeliest) / _squared_error(unbiased)
    return Verdict(
        f"Dividing by N gives {likeliest.values.mean():.3f} on average, and the truth is 1.",
        rf"{SETUP} Rows lie nearer to their own mean $\bar x$ than to $\theta$, so "
        r"$\frac{1}{N} \sum_t (x_t - \bar x)^2$ averages $(N - 1)/N$. In theory its squared error "
        f"is still the smaller, by {saving:.1%}. {LEGEND}",
    )


def shrinkage(mean: Estimates, shrunk: Estimates, rows: int, prior_sd: float) -> Verdict:
    ratio = _squared_error(shrunk) / _squared_error(mean)
    return Verdict(
        "The prior pulls the estimate towards 0. In theory that makes its squared error "
        f"{digits.number(ratio, digits=3)} times the mean's.",
        rf"{SETUP} The MAP estimate $\sum_t x_t \,/\, (N + 1/\alpha^2)$ trades bias for variance. "
        r"It pays when $\theta^2 < 2\alpha^2 + 1/N$, which here is within "
        f"{(2 * prior_sd**2 + 1 / rows) ** 0.5:.2f} of the prior's guess. {LEGEND}",
    )


def _squared_error(estimates: Estimates) -> float:
    return estimates.errors()["Mean squared error"][1]


def consistency(table: pd.DataFrame) -> Verdict:
    first, mean, shrunk = map(digits.percent, table.groupby("name", sort=False).exact.last())
    return Verdict(
        f"With {table.rows.max():,} rows, the chance of a miss is {mean} for the mean and {shrunk} "
        f"for MAP. For the first value it is {first}, however many rows there are.",
        rf"{SETUP} An estimator is consistent if $P(|\hat\theta - \theta| > \varepsilon) \to 0$ "
        r"for every $\varepsilon$. The mean and MAP are, though a small $\varepsilon$ or a firm, "
        "wrong prior takes more rows than are drawn here. That is not the same as unbiased: the "
        r"first value is unbiased, and MAP is biased unless $\theta = 0$. Dots are simulated, and "
        "lines are theory.",
    )


def central_limit(means: Estimates, rows: int) -> Verdict:
    gap = sampling.largest_gap(means.values, means.law)
    return Verdict(
        f"At N = {rows}, the share of means below any value is within {gap:.1%} of the Normal's. "
        f"Chance alone stays within {sampling.chance_gap():.1%}, 19 times in 20.",
        rf"{sampling.REPEATS:,} means, each standardised as $\sqrt N (\bar x - \mu) / \sigma$. For "
        "independent rows with a finite variance, they tend to the standard Normal as $N$ grows. "
        "Skewed and heavy-tailed rows take longer.",
    )
