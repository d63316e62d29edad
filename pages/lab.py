"""Experiments for teachers and students."""

from densitylib.ui.sections.lab import contest, fitting, sampling
from densitylib.ui.shell import page
from densitylib.ui.widgets import controls

EXPERIMENTS = {
    "Five methods": contest.show,
    "More rows": fitting.more_rows,
    "Overfitting": fitting.overfit,
    "KL matching": fitting.kl_matching,
    "Estimators": sampling.estimators,
    "Central limit": sampling.central_limit,
}

workspace = page.open_frame("lab")
experiment, tab = controls.tabs("experiment", EXPERIMENTS, controls.LAB)
if workspace:
    page.name_columns(
        workspace, contest.own_columns(workspace) if experiment == "Five methods" else None
    )
with tab:
    EXPERIMENTS[experiment](workspace)
