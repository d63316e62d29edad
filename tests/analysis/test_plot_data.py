import numpy as np
import pytest
from scipy import signal

import densitylib as dl
from densitylib.analysis.components import components, single_kernels
from densitylib.analysis.plot_data import PlotData, suits_log
from densitylib.core.observe import observe
from densitylib.figures import fit
from tests.data import COLUMNS, rng, two_humps


def test_the_bulk_fills_the_chart_and_the_far_row_is_pointed_out():
    plot_data = PlotData(observe(np.append(rng().normal(size=500), 1e12)))
    assert np.abs(plot_data.window).max() < 6
    assert plot_data.off_chart == (1, 1e12)


def test_on_a_log_axis_bars_and_curve_share_one_measure():
    data = observe(rng().lognormal(5, 1.5, 50_000))
    plot_data = PlotData(data, suits_log(data))
    (edges, heights), (x, y) = plot_data.bars, plot_data.curve(dl.fit(data, "lognormal"))
    assert fit.height_title(plot_data) == "Probability per factor of ten"
    assert heights @ np.diff(np.log10(edges)) == pytest.approx(1, abs=1e-3)
    assert np.log(x[y.argmax()]) == pytest.approx(5, abs=0.05)
    assert heights.max() == pytest.approx(y.max(), rel=0.05)


def test_counts_are_drawn_as_masses():
    x = rng().poisson(3, 20_000)
    plot_data = PlotData(observe(x))
    assert plot_data.as_masses
    assert plot_data.bars[1][:5] == pytest.approx(np.bincount(x)[:5] / 20_000)


def test_a_point_mass_is_marked_and_left_out_of_bars_and_curve():
    data = observe(COLUMNS["zero-heavy"])
    plot_data, share = PlotData(data), np.mean(data.values == 0)
    x, y = plot_data.curve(dl.fit(data, "lognormal"))
    assert plot_data.masses == [(0, pytest.approx(share))]
    assert np.trapezoid(y, x) == pytest.approx(1 - share, abs=0.02)


def test_pay_grades_give_a_readable_curve():
    data = observe(rng(2).choice(rng(1).lognormal(11, 0.3, 80).round(2), 5000))
    _, y = PlotData(data).curve(dl.compare(data).best)
    assert len(signal.find_peaks(y, prominence=y.max() / 20)[0]) <= 12


@pytest.mark.parametrize(
    ("key", "settings", "split"),
    [("mixture_log", {"components": 2}, components), ("kde", {"reflect": True}, single_kernels)],
)
def test_the_parts_add_up_to_the_whole(key, settings, split):
    density, at = dl.fit(COLUMNS["zero-heavy"][:50], key, **settings), np.linspace(5, 150, 9)
    assert sum(share * part.pdf(at) for share, part in split(density)) == pytest.approx(
        density.pdf(at)
    )


@pytest.mark.parametrize("view", fit.VIEWS.values())
def test_a_chart_does_not_grow_with_the_rows(view):
    def payload(rows):
        data = observe(two_humps(rows))
        return len(
            view(PlotData(data), [fit.Curve.for_model("kde", "KDE", dl.fit(data, "kde"))]).to_json()
        )

    assert payload(300_000) < 1.5 * payload(1000)
