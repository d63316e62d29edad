"""How long work reports on itself."""

from collections.abc import Callable

Progress = Callable[[float, str], object]  # takes the fraction done, and the step under way


def no_progress(fraction: float, step: str) -> None:
    """The `Progress` that reports nothing."""
