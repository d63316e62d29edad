"""An estimator's settings in words."""

from collections.abc import Mapping

from densitylib.core import digits
from densitylib.core.estimator import Estimator, RegistryEntry
from densitylib.core.settings import Value
from densitylib.estimators.registry import ONE_COLUMN


def model_label(estimator: Estimator, note: str = "") -> str:
    """The nearest registered model's name, and every setting that differs from that model's."""

    def differences(model: RegistryEntry) -> dict[str, Value]:
        return {n: v for n, v in own.items() if _values(model.estimator).get(n) != v}

    own, family = _values(estimator), getattr(estimator, "key", None)
    relatives = [
        model
        for model in ONE_COLUMN.values()
        if type(model.estimator) is type(estimator)
        and getattr(model.estimator, "key", None) == family
    ]
    nearest = min(relatives, key=lambda model: len(differences(model)))
    changes = ", ".join(
        _setting_in_words(estimator, *pair) for pair in differences(nearest).items()
    )
    return nearest.label + note + f": {changes}" * bool(changes)


def in_words(chosen: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {digits.number(value, digits=3)}" for name, value in chosen.items())


def all_settings(estimator: Estimator, in_use: Mapping[str, float]) -> str:
    """Every setting. `in_use` has the numbers that tuning, a rule or the data gave."""
    given, words = _values(estimator), []
    for name, value in in_use.items():
        asked = given.pop(name, value)
        if isinstance(asked, str):
            words.append(
                f"{name} {digits.number(value)} ({estimator.settings()[name].choices[asked]})"
            )
        elif asked != value:
            words.append(f"{name} {digits.number(value)} (of {digits.exact(asked)} asked for)")
        else:
            words.append(f"{name} {digits.number(value, digits=6)}")
    return ", ".join(
        words
        + [_setting_in_words(estimator, *pair) for pair in given.items() if pair[1] is not False]
    )


def _values(estimator: Estimator) -> dict[str, Value]:
    """The settings that have a value, pinned parameters included."""
    pins = dict(getattr(estimator, "pinned", ()))
    values = {name: pins.get(name, getattr(estimator, name, None)) for name in estimator.settings()}
    return {name: value for name, value in values.items() if value is not None}


def _setting_in_words(estimator: Estimator, name: str, value: Value) -> str:
    setting = estimator.settings()[name]
    if isinstance(value, bool):
        return setting.label.lower() if value else f"{setting.label.lower()} off"
    written = setting.choices[value] if isinstance(value, str) else digits.exact(value)
    return f"{name.replace('_', ' ')} {written}"
