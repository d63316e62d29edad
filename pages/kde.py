"""Kernel density estimation."""

from densitylib.analysis.components import single_kernels
from densitylib.core.distributions.transforms import Transform
from densitylib.estimators.kde.estimator import Kde
from densitylib.figures import parts
from densitylib.ui.shell import page
from densitylib.ui.widgets import controls, method, settings, views

workspace = page.open_page("kde", "Kernel density")
data = workspace.data
chart, side = page.chart_and_side()
kde = method.Method.fitted(workspace, "kde")

with side:
    scale = str(workspace.choices.settings.get("kde", {}).get("scale", "raw"))
    usable = "raw" if Transform.objection(scale, data.without_masses) else scale
    typical = workspace.cached(
        ("typical", usable), lambda: Kde(scale=usable).chosen(data.without_masses)
    )
    settings.tunable(workspace, "kde", "bandwidth", kde.in_use("bandwidth"), typical["bandwidth"])
    plot_data = views.axis_choice(workspace)
    # Nothing spills over a bound on another scale, so there is nothing to reflect.
    names = ["kernel", "scale", "adaptive", *["reflect"] * (scale == "raw")]
    settings.panel(workspace, "Kernel, scale and bounds", "kde", names)
    kde.actions()

with chart:
    kde.warn()
    tabs = kde.validation_tab("bandwidth")
    if kde.tuned and (kernels := single_kernels(kde.tuned.density)):
        tabs["Density"] = lambda: controls.show(
            parts.with_components(plot_data, kde.curves, kernels, "Single kernels")
        )
    views.model_views("kde", plot_data, kde.curves, tabs)
    method.explanation("kde")
