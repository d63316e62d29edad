"""A method with its settings. It fits `Observations` and returns a `Density`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

from densitylib.core.data.observations import Observations
from densitylib.core.distributions.density import AnyDensity, Density
from densitylib.core.distributions.transforms import takes_one_as_bound
from densitylib.core.errors import DataError
from densitylib.core.settings import Setting

if TYPE_CHECKING:
    from densitylib.core.tuning import Search, Tuner


@dataclass(frozen=True)
class Estimator(ABC):
    """A method with its settings. Subclasses are frozen dataclasses that define `fit`.

    They declare what people may set with `densitylib.core.settings.setting`. They never see a point
    mass: its rows are set aside, and `data.spec.continuous_support` says where the others can lie.

    Examples
    --------
    >>> class MedianNormal(dl.Estimator):
    ...     def fit(self, data):
    ...         return dl.distribution("normal", mean=data.quantile(0.5), sd=data.spread)
    >>> x = np.random.default_rng(0).normal(size=200)
    >>> sorted(dl.compare(x, models=["normal", MedianNormal()]).models)
    ['ensemble', 'median_normal', 'normal']
    """

    method: ClassVar[str] = "Other"  # the group on the leaderboard, such as "KDE"
    takes_censored: ClassVar[bool] = False
    keeps_to_support: ClassVar[bool] = False  # so its fits need no truncation
    fewest_rows: ClassVar[int] = 8  # with fewer, a flexible model has nothing to tune on

    @abstractmethod
    def fit(self, data: Observations) -> AnyDensity:
        """Fit one of the candidates."""

    def objection(self, data: Observations) -> str | None:
        """Why this data cannot be fitted, in words that follow the model's name."""
        if data.censored and not self.takes_censored:
            return "needs a value in each row, and some rows are censored"
        if data.n_eff < self.fewest_rows:
            return f"needs at least {self.fewest_rows} rows"
        return None

    def candidates(self, data: Observations) -> Sequence[Self]:
        """The settings to try, simplest first.

        `data` has the test rows too, so use its size and description but not its values.
        """
        return [self]

    def needs_tuning(self, data: Observations) -> bool:
        return len(self.candidates(data)) > 1

    def search(self, tuner: "Tuner") -> "Search":
        """How the open settings are chosen: by trying each of the `candidates`."""
        return tuner.grid_search(self)

    def fit_all(
        self, candidates: Sequence[Self], datasets: Sequence[Observations]
    ) -> Sequence[Sequence[AnyDensity]]:
        """[dataset][candidate]: the quick fits that tune, rank and bootstrap.

        Override it to share work, or to stop sooner than `fit` does. No fit may depend on another
        dataset.
        """
        fits = [[candidate.fit(data) for candidate in candidates] for data in datasets]
        if not all(isinstance(fit, Density) for row in fits for fit in row):
            raise TypeError(f"{type(self).__name__}.fit must return a densitylib Density.")
        return fits

    def without_unit_limits(self, data: Observations) -> Self | None:
        """For an ensemble: the estimator that does not take 1 for a bound. None if there is none.

        Named by a person, a model of proportions may. In an ensemble it would make the answers
        depend on the units.
        """
        return None if takes_one_as_bound(getattr(self, "scale", ""), data) else self

    def plausible(self) -> Sequence[tuple["Estimator", float]]:
        """The single models that the truth may be, each with its probability, for intervals."""
        return ()

    def chosen(self, data: Observations) -> dict[str, float]:
        """A candidate's tuned settings, for display. The first is the validation curve's axis."""
        return {}

    def settings(self) -> dict[str, Setting]:
        return {f.name: f.metadata["setting"] for f in fields(self) if "setting" in f.metadata}

    def configured(self, **values: Any) -> Self:
        return replace(self, **self._checked(values))

    def _checked(self, values: dict[str, Any]) -> dict[str, Any]:
        known = self.settings()
        if unknown := values.keys() - known.keys():
            offered = ", ".join(known) or "none"
            raise DataError(f"There is no setting {unknown.pop()!r}. This model has: {offered}.")
        return {name: known[name].checked(v) for name, v in values.items() if v is not None}


@dataclass(frozen=True)
class RegistryEntry:
    """An estimator under the name that people see."""

    label: str
    estimator: Estimator
    competes: bool = True  # on the default leaderboard
    blends: bool = True  # False if it never has a mean, since then no ensemble with it has one
