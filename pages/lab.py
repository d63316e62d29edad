"""Experiments for teachers and students."""

from densitylib.ui import controls, page
from densitylib.ui.lab import contest, fitting, sampling

EXPERIMENTS = {
    "Five methods": contest.show,
    "More rows": fitting.more_rows,
    "Overfitting": fitting.overfit,
    "KL matching": fitting.kl_matching,
    "Estimators": sampling.estimators,
    "Central limit": sampling.central_limit,
}

lab = page.open_page("lab")
experiment, tab = controls.tabs("experiment", list(EXPERIMENTS))
with tab:
    EXPERIMENTS[experiment](lab)
