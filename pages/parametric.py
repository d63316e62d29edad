"""Named families, fitted by maximum likelihood."""

from collections.abc import Callable
from functools import partial

from densitylib.figures import fit
from densitylib.inference.estimates import Estimates
from densitylib.ui.sections import parametric
from densitylib.ui.shell import page
from densitylib.ui.widgets import method, settings, views

workspace = page.open_page("parametric", "Parametric families")
chart, side = page.chart_and_side()
with chart:
    board = workspace.board()

with side:
    key = parametric.choose_family(workspace, board)
    family = method.Method.fitted(workspace, key)
    estimates = None
    if tuned := family.tuned:
        estimates = workspace.cached(
            ("inference", tuned.estimator), partial(Estimates, tuned, workspace.data)
        )
        parametric.key_figures(workspace, estimates)
    plot_data = views.axis_choice(workspace)
    settings.panel(workspace, "Pin a parameter", key, workspace.choices.estimator(key).settings())
    family.actions()

with chart:
    family.warn()
    tabs: dict[str, Callable[[], object]] = {}
    if estimates:
        tabs["Estimates"] = views.with_chart(
            partial(parametric.details, workspace, estimates),
            partial(fit.density, plot_data, family.curves),
        )
        tabs["Likelihood"] = partial(parametric.surface_tab, workspace, estimates)
        tabs["Test the fit"] = views.with_chart(
            partial(parametric.tests_tab, workspace, estimates),
            partial(fit.quantiles, plot_data, family.curves),
        )
    views.model_views("parametric", plot_data, family.curves, tabs)
    parametric.say_if_none_fits(board)
    method.explanation("parametric")
