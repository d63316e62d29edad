"""Send generated columns through every page's computations, under a cap on memory.

python -m tests.ordinary.sweep FIRST_SEED STOP_SEED
"""

import resource
import subprocess
import sys
import traceback
import warnings
from contextlib import suppress
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

import densitylib as dl
from densitylib.analysis import clusters, components
from densitylib.analysis.answers import peaks, questions, unusual
from densitylib.analysis.answers.band import curve_band
from densitylib.analysis.answers.tail_counts import tail_counts
from densitylib.analysis.groups.fits import Fitter, GroupEnsemble
from densitylib.analysis.groups.held_out import held_out
from densitylib.analysis.groups.levels import Levels
from densitylib.analysis.groups.percentiles import Percentiles
from densitylib.analysis.joint.plot_data import Plane
from densitylib.analysis.joint.prediction import predict
from densitylib.analysis.plot_data import PlotData, can_be_log
from densitylib.core.observe import observe
from densitylib.core.splits import Split
from densitylib.core.tuning import tune
from densitylib.estimators.conjugate.base import Conjugate
from densitylib.estimators.kde.kernels import KERNELS
from densitylib.estimators.registry import ONE_COLUMN
from densitylib.inference.bayes.posterior import posterior
from densitylib.inference.bayes.updating import first_rows, update
from densitylib.inference.bootstrap import Bootstrap
from densitylib.inference.estimates import Estimates
from densitylib.inference.goodness_of_fit import goodness
from densitylib.sharing.exports.tables import quantile_table
from tests.ordinary.columns import column

MEMORY = 2 * 2**30  # bytes of address space, of which the imports take about a quarter
HUNG = 1800  # seconds; only so that an endless loop ends the test
FEWEST_ROWS = 4  # that a family needs; a tiny survey can be worth fewer
SHARES = np.array([0.001, 0.05, 0.5, 0.95, 0.999])
POWERS = np.geomspace(1e-150, 1e150, 601)


def finite(*arrays):
    for array in arrays:
        assert np.isfinite(np.asarray(array, float)).all(), array


def ordered(values, slack=0.0):
    assert (np.diff(values, axis=0) >= -slack).all(), values


def are_quantiles(density, x, shares):
    """To 12 digits: at the end of an unbounded density, the CDF leaps between two floats."""
    slack = 1e-12 * np.abs(x) + 1e-300
    assert (density.cdf(x - slack) <= shares + 1e-6).all()
    assert (density.cdf(np.nextafter(x, np.inf)) >= shares - 1e-4).all()


def drawn(density, data):
    for log in {False, can_be_log(data)}:
        plot_data = PlotData(data, log)
        finite(*plot_data.bars, *plot_data.curve(density), *plot_data.probability_pairs(density))
        ordered(plot_data.cumulative(density)[1], 1e-9)
    finite(plot_data.quantile_pairs(density)[0])


def leaderboard(own, board, rng):
    finite(board.table[["score", "score_se", "gap", "gap_se", "parameters"]])
    ordered(-board.table.score, 1e-8)
    drawn(board.best, own.data)
    finite(board.best.rvs(100, rng))


def distribution_functions(own, board, rng):
    """Over all magnitudes, since the search for a quantile looks there."""
    rows = own.data.quantile(np.linspace(0, 1, 50))
    x = np.unique([*-POWERS, 0, *POWERS, *rows, *(rows[25] + own.data.spread * np.arange(-60, 60))])
    for key in board.models:
        with suppress(dl.DataError):
            model = board.models[key]
            below, above = model.cdf(x), model.sf(x)
            assert np.diff(below).min() > -1e-9, (key, model.params, x[np.diff(below).argmin()])
            assert np.abs(below + above - 1).max() < 1e-6, (key, model.params)


def exports(own, board, rng):
    table = quantile_table(board.best)
    finite(table["quantile"], table.cdf)
    ordered(table["quantile"], 1e-12 * np.abs(table["quantile"]).max())
    are_quantiles(board.best, table["quantile"], table.p)
    assert dl.Density.from_json(board.best.to_json()).ppf(0.5) == board.best.ppf(0.5)


def answers(own, board, rng):
    key = "ensemble" if rng.random() < 0.7 else rng.choice(board.table.index[:10])
    bootstrap = board.bootstrap(key)
    rivals = questions.close_models(board)[:3]
    low, high = own.data.quantile([0.2, 0.9])
    regions = {"above": questions.above(high), "between": questions.between(low, high)}
    percentiles = questions.percentiles(bootstrap, rivals, SHARES)
    chances = questions.probabilities(bootstrap, rivals, regions)
    for answer in (*percentiles, *chances, *peaks.peak(bootstrap, rivals, 0.8).answers):
        finite(answer.value, answer.close_models)
        assert answer.interval[0] <= answer.value <= answer.interval[1], answer
    assert all(0 <= answer.interval[0] <= answer.interval[1] <= 1 + 1e-9 for answer in chances)
    ordered([answer.value for answer in percentiles])
    are_quantiles(bootstrap.density, [answer.value for answer in percentiles], SHARES)
    _, lower, upper = curve_band(bootstrap, PlotData(own.data))
    finite(lower, upper)
    ordered([lower, upper])


def tails(own, board, rng):
    table = tail_counts(board.best, own.data)
    finite(table[["threshold", "expected", "least", "most"]])
    ordered([table.least, table.most])


def unusual_rows(own, board, rng):
    table = unusual.held_out_scores(board, "ensemble")
    finite(table)
    assert len(table) == len(own.data) and table.tail_probability.between(0, 1).all()


def _family(own, board, rng):
    key = rng.choice(board.table.index[board.table.method == "Parametric"])
    return tune(ONE_COLUMN[key].estimator, own.data, Split())


def parametric(own, board, rng):
    estimates = Estimates(_family(own, board, rng), own.data)
    drawn(estimates.tuned.density, own.data)
    table = estimates.table()
    finite(table.estimate, estimates.summary()["median"])
    table = table.dropna()
    ordered([table.low, table.estimate, table.high], 1e-9 * table.estimate.abs().to_numpy())
    if free := estimates.likelihood.free:
        finite(*estimates.surface(tuple(free[:2]))[0])


def goodness_of_fit(own, board, rng):
    result = goodness(_family(own, board, rng), own.data, 0, samples=25)
    for test in (result.anderson_darling, result.kolmogorov_smirnov):
        assert test.statistic >= 0 and 0 < test.p_value <= 1, result


def exact_posteriors(own, board, rng):
    for key in board.table.index:
        model = ONE_COLUMN[key].estimator if key in ONE_COLUMN else None
        if isinstance(model, Conjugate) and model.estimate == "predictive":
            seen = first_rows(own.data, rng.choice([0, 1, 3, 10**9]))
            result = update(model.with_default_prior(own.data.without_masses), seen)
            for name, belief in result.posterior.marginals.items():
                finite(belief.ppf(SHARES), result.curves(name)[0])
                ordered(belief.ppf(SHARES))


def approximate_posterior(own, board, rng):
    result = posterior(_family(own, board, rng), own.data, 0, lambda *_: None)
    table = result.table()
    finite(table[["low", "median", "high"]], *result.curves(table.index[0])[1].values())
    ordered([table.low, table["median"], table.high])
    drawn(result.predictive, own.data)


def _tuned(key, own, rng, **choices):
    settings = {name: options[rng.integers(len(options))] for name, options in choices.items()}
    tuned = tune(ONE_COLUMN[key].estimator.configured(**settings), own.data, Split())
    finite([] if tuned.curve is None else tuned.curve)
    drawn(tuned.density, own.data)
    return tuned


def histogram(own, board, rng):
    bins = [None, 1, 7, 2000, "sturges", "scott", "freedman_diaconis"]
    _tuned("histogram", own, rng, bins=bins, binning=["equal_width", "equal_count", "k_means"])


def kde(own, board, rng):
    tuned = _tuned(
        "kde",
        own,
        rng,
        bandwidth=[None, "normal_rule", "silverman", "sheather_jones"],
        kernel=list(KERNELS),
        scale=["raw", "raw", "log", "asinh"],
        adaptive=[False, True],
    )
    components.single_kernels(tuned.density)


def mixture(own, board, rng):
    tuned = _tuned("mixture", own, rng, components=[None, 2, 5, "bic"], scale=["raw", "log"])
    table = clusters.component_table(tuned.density)
    finite(table)
    ordered([table.low, table["median"], table.high])
    sums = clusters.memberships(tuned.density, own.data).sum(axis=1)
    assert np.allclose(sums[~np.isnan(sums)], 1)
    assert clusters.em_steps(tuned.estimator, own.data)


def groups(own, board, rng):
    levels = Levels.from_label(
        own.data, pd.Series(rng.choice(["a", "b"], len(own.values), p=[0.3, 0.7]))
    )
    levels.require_groups()
    fitter = Fitter(levels.groups(levels.largest(2)), GroupEnsemble(), Split())
    finite(held_out(fitter).gain)
    for group, fit in zip(fitter.groups, fitter.separate([None]), strict=True):
        bootstrap = Bootstrap.draw(fit.densities[None], fit.estimator, group.own_data, [0])
        table = Percentiles.from_bootstrap(bootstrap, [0.1, 0.5, 0.9]).table()
        finite(table.estimate)
        ordered([table.dropna().low, table.dropna().high])


def multivariate(own, board, rng):
    x = own.values[:300]
    related = x / x.std() + rng.normal(size=len(x))
    data = observe(np.column_stack([x, related, rng.poisson(3, len(x))]))
    joint = dl.compare(data)
    finite(joint.table.score, joint.best.rvs(50, rng))
    finite(unusual.new_scores(joint.best, data, data.values))
    for pair in combinations(range(data.dimensions), 2):
        assert not np.isnan(Plane.from_density(joint.best, data, pair, 30).logs).any()
    finite(dl.mutual_information(joint.best, draws=500).iloc[0, 1])
    first, second = data.names[:2]
    ordered(predict(joint.best, first, {second: float(np.median(data.values[:, 1]))}, 0.9).interval)


# Each runs on every so many columns, so that the costly ones take turns.
PAGES = {
    leaderboard: 1,
    exports: 1,
    tails: 1,
    parametric: 1,
    exact_posteriors: 1,
    histogram: 1,
    kde: 1,
    mixture: 3,
    answers: 3,
    distribution_functions: 4,
    unusual_rows: 6,
    goodness_of_fit: 8,
    groups: 10,
    approximate_posterior: 12,
    multivariate: 20,
}


def failures(seed, pages=PAGES):
    try:
        own = column(seed)
    except dl.DataError:
        return
    print(f"Seed {seed}: {own.name}", file=sys.stderr, flush=True)
    if own.data.n_eff < FEWEST_ROWS:
        return
    board = dl.compare(own.data)
    for turn, (page, period) in enumerate(pages.items()):
        if (seed + turn) % period == 0:
            try:
                page(own, board, np.random.default_rng([seed, turn]))
            except dl.DataError:  # a page may decline, with a reason
                pass
            except Exception:  # noqa: BLE001  (one run reports every failure)
                yield f"Seed {seed} ({own.name}), {page.__name__}: {traceback.format_exc(-4)}"


def run(first, stop):
    """In a process of its own, since the cap cannot be lifted again."""
    command = [sys.executable, "-m", "tests.ordinary.sweep", str(first), str(stop)]
    root = Path(__file__).parents[2]
    done = subprocess.run(command, capture_output=True, text=True, cwd=root, timeout=HUNG)
    assert done.returncode == 0 and not done.stdout, done.stdout + done.stderr[-2000:]


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    warnings.simplefilter("error", RuntimeWarning)
    for seed in range(*map(int, sys.argv[1:])):
        for failure in failures(seed):
            print(failure, flush=True)
