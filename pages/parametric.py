"""Named families, fitted by maximum likelihood."""

from collections.abc import Callable
from functools import partial

from densitylib.analysis.estimates import Estimates
from densitylib.figures import fit
from densitylib.ui import families, method, page, settings, views

lab = page.open_page("parametric", "Parametric families")
chart, side = page.chart_and_side()
with chart:
    board = lab.board()

with side:
    key = families.choose_family(lab, board)
    family = method.Method.fitted(lab, key)
    estimates = None
    if tuned := family.tuned:
        estimates = lab.cached(("inference", tuned.estimator), partial(Estimates, tuned, lab.data))
        families.key_figures(lab, estimates)
    picture = views.axis_choice(lab)
    settings.panel(lab, "Pin a parameter", key, lab.choices.estimator(key).settings())
    family.actions()

with chart:
    family.warn()
    tabs: dict[str, Callable[[], object]] = {}
    if estimates:
        tabs["Estimates"] = views.with_chart(
            partial(families.details, lab, estimates), partial(fit.density, picture, family.curves)
        )
        tabs["Likelihood"] = partial(families.surface_tab, lab, estimates)
        tabs["Test the fit"] = views.with_chart(
            partial(families.tests_tab, lab, estimates),
            partial(fit.quantiles, picture, family.curves),
        )
    views.model_views("parametric", picture, family.curves, tabs)
    families.say_if_none_fits(board)
    method.account("parametric")
