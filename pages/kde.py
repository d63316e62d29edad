"""Kernel density estimation."""

from densitylib.analysis.parts import single_kernels
from densitylib.core.scales import Scale
from densitylib.estimators.kde.estimator import Kde
from densitylib.figures import parts
from densitylib.ui import controls, method, page, settings, views

lab = page.open_page("kde", "Kernel density")
data = lab.data
chart, side = page.chart_and_side()
kde = method.Method.fitted(lab, "kde")

with side:
    scale = str(lab.choices.settings.get("kde", {}).get("scale", "raw"))
    usable = "raw" if Scale.objection(scale, data.rest) else scale
    typical = lab.cached(("typical", usable), lambda: Kde(scale=usable).chosen(data.rest))
    settings.tunable(lab, "kde", "bandwidth", kde.in_use("bandwidth"), typical["bandwidth"])
    picture = views.axis_choice(lab)
    # Nothing spills over a bound on another scale, so there is nothing to reflect.
    names = ["kernel", "scale", "adaptive", *["reflect"] * (scale == "raw")]
    settings.panel(lab, "Kernel, scale and bounds", "kde", names)
    kde.actions()

with chart:
    kde.warn()
    tabs = kde.validation_tab("bandwidth")
    if kde.tuned and (kernels := single_kernels(kde.tuned.density)):
        tabs["Density"] = lambda: controls.show(
            parts.adding_up(picture, kde.curves, kernels, "Single kernels")
        )
    views.model_views("kde", picture, kde.curves, tabs)
    method.account("kde")
