"""The views of PCA."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from densitylib.analysis.joint.pca import PrincipalComponents
from densitylib.analysis.joint.plot_data import Margin, Plane
from densitylib.core.tuning import tune
from densitylib.estimators.joint.mixture import MultivariateMixture
from densitylib.estimators.joint.pca import Pca
from densitylib.figures import scores
from densitylib.figures.joint import planes, summaries
from densitylib.ui.sections.multivariate import model, picking
from densitylib.ui.sections.multivariate.planes import RINGS
from densitylib.ui.shell.workspace import Workspace, stop_on_error
from densitylib.ui.widgets import controls
from densitylib.ui.widgets.export import Fitted, export_menu


def _principal(workspace: Workspace) -> PrincipalComponents:
    return workspace.cached(("principal",), lambda: PrincipalComponents.from_data(workspace.data))


def _projection(workspace: Workspace, side: DeltaGenerator) -> None:
    with side:
        drawn = picking.drawn(workspace)
    rows = workspace.cached(
        ("projection",), lambda: _principal(workspace).projection(workspace.data)
    )
    split = workspace.study.split

    def compute() -> tuple[Plane, list[Margin]]:
        fit = tune(MultivariateMixture(), rows, split).density
        return Plane.from_density(fit, rows, (0, 1), 100), [
            Margin.from_density(fit, rows, at) for at in (0, 1)
        ]

    with model.working("Fitting"):
        plane, margins = workspace.cached(("projected", split), compute)
    controls.show(planes.contours(plane, margins, rows.values[drawn.rows], drawn.groups))
    st.caption(f"A Gaussian mixture of the first two components. {RINGS} {drawn.note}")


def _variance(workspace: Workspace, side: DeltaGenerator) -> None:
    controls.show(summaries.explained(_principal(workspace).explained), "variance")
    st.caption("Each column is standardised first, so that its units do not matter.")


def _loadings(workspace: Workspace, side: DeltaGenerator) -> None:
    controls.show(
        summaries.loadings(_principal(workspace).loadings, workspace.data.names), "loadings"
    )
    st.caption("The correlation of each column with each of the leading components.")


def _likelihood(workspace: Workspace, side: DeltaGenerator) -> None:
    with stop_on_error(), model.working("Fitting"):
        tuned = workspace.tuned(Pca())
    if tuned.curve is None:
        st.info("This table leaves only one choice: one component, and noise for the rest.")
        return
    figure = scores.validation(
        tuned.curve, "pca", tuned.estimator.chosen(workspace.data)["components"]
    )
    figure.update_layout(height=planes.TALL, xaxis_dtick=1 if len(tuned.curve) < 12 else None)
    controls.show(figure, "likelihood")
    st.caption(
        "Probabilistic PCA treats what it discards as noise, so every size is a density over all "
        "columns. Bars reach two standard errors of the difference from the best."
    )


def _whitening(workspace: Workspace, side: DeltaGenerator) -> None:
    with side:
        pair, drawn = picking.pair(workspace), picking.drawn(workspace, 750)
    data = workspace.data
    names = [data.names[at] for at in pair]
    own = workspace.cached(
        ("principal", pair),
        lambda: PrincipalComponents.from_data(data.with_values(data.values[:, pair], names)),
    )
    xy = data.values[drawn.rows][:, pair]
    panels = {
        "Standardised": (own.standard(xy), drawn.groups, names),
        "Whitened": (own.whitened(xy), drawn.groups, ["Component 1", "Component 2"]),
    }
    controls.show(planes.side_by_side(panels, square=True), "whitening")
    st.caption(f"Whitening rotates the pair to its principal axes, with variances 1. {drawn.note}")


VIEWS = {
    "Projection": _projection,
    "Explained variance": _variance,
    "Loadings": _loadings,
    "Held-out likelihood": _likelihood,
    "Whitening": _whitening,
}


def pca(workspace: Workspace, side: DeltaGenerator) -> None:
    with side:
        view = controls.choice("pca_view", "Show", list(VIEWS), widget=st.radio)
        export_menu(workspace, partial(_fitted, workspace))
    VIEWS[view](workspace, side)


def _fitted(workspace: Workspace) -> list[Fitted]:
    density = model.Chosen(workspace, Pca()).density
    return [Fitted("pca", model.LABELS["pca"], density, workspace.data, workspace.source)]
