"""Priors, posteriors and the predictive density."""

from densitylib.ui import beliefs, method, page, views

lab = page.open_page("bayesian", "Bayesian estimation")
data = lab.data  # so that a refusal does not appear among the controls
chart, side = page.chart_and_side()
with side:
    model = beliefs.choose_model(lab)

if model.tuned is None:
    with side:
        beliefs.edit_settings(model)
        picture = views.axis_choice(lab)
    with chart:
        model.warn()
        views.model_views("bayesian", picture, model.curves)
elif model.key in beliefs.CONJUGATE:
    beliefs.exact(model, chart, side)
else:
    beliefs.approximate(model, chart, side)

with chart:
    method.account("bayesian")
