"""Priors, posteriors and the predictive density."""

from densitylib.ui.sections import bayesian
from densitylib.ui.shell import page
from densitylib.ui.widgets import method, views

workspace = page.open_page("bayesian", "Bayesian estimation")
data = workspace.data  # so that a refusal does not appear among the controls
chart, side = page.chart_and_side()
with side:
    model = bayesian.choose_model(workspace)

if model.tuned is None:
    with side:
        bayesian.edit_settings(model)
        plot_data = views.axis_choice(workspace)
    with chart:
        model.warn()
        views.model_views("bayesian", plot_data, model.curves)
elif model.key in bayesian.CONJUGATE:
    bayesian.exact(model, chart, side)
else:
    bayesian.approximate(model, chart, side)

with chart:
    method.explanation("bayesian")
