"""The controls that pick columns to look at, and the rows that are drawn."""

from dataclasses import dataclass

import numpy as np

from densitylib.analysis.joint.plot_data import groups, some_rows
from densitylib.core.arrays import Indices
from densitylib.tables.columns import as_text
from densitylib.ui.shell.workspace import Workspace
from densitylib.ui.widgets import column_picker, controls

MOST_POINTS = 1500


def _varying_columns(workspace: Workspace, count: int) -> list[str]:
    """The first columns, passing over those that nearly always hold one value."""

    def compute() -> list[str]:
        data = workspace.data.subsample(2000)
        low, high = np.quantile(data.values, [0.25, 0.75], axis=0)
        nearly_constant = high - low <= 2 * np.array([spec.resolution for spec in data.specs])
        return [data.names[at] for at in np.argsort(nearly_constant, kind="stable")]

    return workspace.cached(("varying",), compute)[:count]


def one(workspace: Workspace, name: str, label: str, apart_from: int | None = None) -> int:
    names = [own for at, own in enumerate(workspace.data.names) if at != apart_from]
    default = next(own for own in _varying_columns(workspace, 2) if own in names)
    return workspace.data.names.index(controls.column(name, label, names, default))


def pair(workspace: Workspace) -> tuple[int, int]:
    across = one(workspace, "joint_x", "X axis")
    return across, one(workspace, "joint_y", "Y axis", across)


def some(
    workspace: Workspace,
    name: str,
    label: str,
    usual: int,
    most: int,
    apart_from: int | None = None,
) -> tuple[int, ...]:
    names = [own for at, own in enumerate(workspace.data.names) if at != apart_from]
    default = [own for own in _varying_columns(workspace, usual + 1) if own in names][:usual]
    picked = controls.columns(name, label, names, default, most)
    return tuple(map(workspace.data.names.index, picked))


@dataclass(frozen=True, eq=False)
class Drawn:
    rows: Indices  # of the data
    groups: dict[str, Indices]  # label -> positions among `rows`
    note: str


def drawn(workspace: Workspace, most: int = MOST_POINTS) -> Drawn:
    """Draws the control that colours the points."""
    label, data = column_picker.choose_label(workspace, "Colour by"), workspace.data

    def compute() -> Drawn:
        rows = some_rows(data, most)
        note = f"{len(rows):,} of {len(data):,} rows are drawn. " * (len(rows) < len(data))
        note += "Rounded values are spread over their steps." * (data.jittered is not None)
        if label is None:
            return Drawn(rows, {"": np.arange(len(rows))}, note)
        return Drawn(rows, groups(as_text(workspace.frame[label].iloc[data.positions[rows]])), note)

    return workspace.cached(("drawn", label, most), compute)
