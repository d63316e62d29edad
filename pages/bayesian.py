"""Priors, posteriors and the predictive density."""

from densitylib.ui import beliefs, method, page, views

lab = page.open_page("bayesian", "Bayesian estimation")
chart, side = page.chart_and_side()
with side:
    model = method.Method.fitted(lab, beliefs.choose_model(lab))

if model.tuned is None:
    with side:
        picture = views.axis_choice(lab)
    with chart:
        model.warn()
        views.model_views("bayesian", picture, model.curves)
elif model.key in beliefs.CONJUGATE:
    beliefs.exact(model, chart, side)
    with side:
        model.actions()
else:
    beliefs.approximate(model, chart, side)

with chart:
    method.account("bayesian")
