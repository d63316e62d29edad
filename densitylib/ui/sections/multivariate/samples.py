"""Real rows beside a model's own, and the autoencoder's code space."""

from collections.abc import Callable

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from densitylib.analysis.joint.plot_data import images, some_rows, span
from densitylib.core.arrays import Array
from densitylib.core.data.multivariate import selected
from densitylib.core.distributions.density import Density
from densitylib.core.fitting import require_fit
from densitylib.estimators.joint.autoencoder import Autoencoder, AutoencoderDensity
from densitylib.figures.joint import planes, summaries
from densitylib.tables.samples import SAMPLES
from densitylib.ui.sections.multivariate import model, picking
from densitylib.ui.shell.workspace import Workspace, progress_bar
from densitylib.ui.widgets import controls
from densitylib.ui.widgets.export import export_model

IMAGES = 10 * summaries.IMAGE_LINES
PAGE_ROUNDS = 6  # one model that a person watches can train for longer than on the leaderboard


def _beside(
    workspace: Workspace,
    side: DeltaGenerator,
    fit: Density,
    reconstruct: Callable[[Array], Array] | None = None,
) -> None:
    data = workspace.data
    sample = SAMPLES.get(workspace.study.sample or "")
    grid = sample.image if sample else ()
    if grid and set(np.ravel(grid)) <= set(workspace.roles.columns):
        real = data.values[np.resize(some_rows(data, IMAGES), IMAGES)]
        strips: dict[str, Array] = {"Real": real}
        if reconstruct:
            strips["Decoded"] = reconstruct(real)
        strips["Sampled"] = fit.rvs(IMAGES, workspace.study.seed)
        rest = workspace.cached(
            ("medians",), lambda: workspace.frame[list(workspace.roles.columns)].median()
        )
        pictures = {title: images(rows, data.names, grid, rest) for title, rows in strips.items()}
        controls.show(summaries.images(pictures), "images")
        st.caption("Each row is drawn as an image. Sampled ones include the model's noise.")
        return
    with side:
        pair = picking.pair(workspace)
    real, names = data.values[some_rows(data, 750)], [data.names[at] for at in pair]
    everyone = {"": np.arange(len(real))}
    panels = {"Real": real, "Sampled": fit.rvs(len(real), workspace.study.seed)}
    figure = planes.side_by_side({k: (v[:, pair], everyone, names) for k, v in panels.items()})
    # A heavy-tailed model's farthest draw would otherwise set the scale.
    figure.update_layout(xaxis_range=span(data, pair[0]), yaxis_range=span(data, pair[1]))
    controls.show(figure, "samples")
    st.caption(f"{len(real):,} rows of each. If the model fits, they are hard to tell apart.")


def samples(workspace: Workspace, side: DeltaGenerator) -> None:
    with side:
        chosen = model.choose(workspace)
    _beside(workspace, side, chosen.density)
    side.caption(chosen.summary)


def autoencoder(workspace: Workspace, side: DeltaGenerator) -> None:
    data = workspace.data
    with side:
        views = ["Code space", "Real and sampled"]
        view = controls.choice("autoencoder_view", "Show", views, widget=st.radio)
        start = Autoencoder(code=min(2, data.dimensions - 1), rounds=PAGE_ROUNDS)
        network = model.configured(start, "network", "Network")

    def train() -> AutoencoderDensity:
        assert isinstance(network, Autoencoder)
        require_fit(network, data)
        with progress_bar("Training") as progress:
            return network.fit(data, lambda done: progress(done, "the autoencoder"))

    fit = workspace.cached(("autoencoder", network), train)
    with side:
        export_model(workspace, "autoencoder", "Autoencoder", selected(fit, data))
    if view != views[0]:
        _beside(workspace, side, fit, fit.reconstruct)
        return
    with side:
        drawn = picking.drawn(workspace)
    rows = data.values[drawn.rows]
    codes, names = fit.encode(rows), ["Code 1", "Code 2"]
    if codes.shape[1] == 1:
        codes, names[1] = np.column_stack([codes, rows[:, 0]]), data.names[0]
    controls.show(planes.scatter(codes, drawn.groups, names), "codes")
    st.caption(f"Each row's code. The network was trained without the labels. {drawn.note}")
