"""From what a caller names, a key or an estimator, to models."""

import re
from collections.abc import Iterable, Mapping

from densitylib.comparison.ensemble import ENSEMBLE, Ensemble
from densitylib.core.errors import DataError
from densitylib.core.estimator import Estimator, RegistryEntry
from densitylib.estimators import registry
from densitylib.estimators.parametric.density import british_spelling

Model = str | Estimator


def competitors(dimensions: int) -> dict[str, RegistryEntry]:
    """The models on the default leaderboard."""
    return {key: own for key, own in registry.models(dimensions).items() if own.competes}


def every_model(dimensions: int) -> dict[str, RegistryEntry]:
    """The registered models, and the ensemble of the competitors."""
    ensemble = RegistryEntry("Ensemble", Ensemble.of_models(competitors(dimensions)))
    return registry.models(dimensions) | {ENSEMBLE: ensemble}


def resolve(model: Model, dimensions: int) -> tuple[str, RegistryEntry]:
    """The model's key and entry. An estimator is named after its class."""
    if isinstance(model, Estimator):
        name = type(model).__name__
        return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower(), RegistryEntry(name, model)
    if not isinstance(model, str):
        raise DataError(f"A model is a key or an Estimator instance, not {model!r:.60}.")
    if model == ENSEMBLE:
        return ENSEMBLE, every_model(dimensions)[ENSEMBLE]
    key = british_spelling(model)
    return key, registry.lookup(key, dimensions)


def resolve_all(
    models: Model | Iterable[Model] | Mapping[str, Model], dimensions: int
) -> dict[str, RegistryEntry]:
    """The ensemble is always ranked, so naming it adds nothing."""
    if isinstance(models, Mapping):
        if ENSEMBLE in models:
            raise DataError(f"The name {ENSEMBLE!r} is taken by the average of the others.")
        pairs = ((str(name), resolve(own, dimensions)[1]) for name, own in models.items())
        entries = {name: RegistryEntry(name, entry.estimator) for name, entry in pairs}
    else:
        entries = {}
        for model in [models] if isinstance(models, Model) else models:
            key, entry = resolve(model, dimensions)
            if isinstance(model, Estimator) and (key in entries or key == ENSEMBLE):
                number = len(entries) + 1
                key, entry = f"{key}_{number}", RegistryEntry(f"{entry.label} {number}", model)
            entries[key] = entry
        entries.pop(ENSEMBLE, None)
    if not entries:
        raise DataError("Name at least one model besides the ensemble.")
    return entries
