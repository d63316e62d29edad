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

lab = page.open_frame("lab")
experiment, tab = controls.tabs("experiment", EXPERIMENTS, controls.LAB)
if lab:
    page.name_columns(lab, contest.own_columns(lab) if experiment == "Five methods" else None)
with tab:
    EXPERIMENTS[experiment](lab)
