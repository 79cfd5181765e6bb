"""A scene's model: fitted, and summed up over its rows."""

from functools import partial
from typing import Any

from sklearn.base import clone

from uqcore import MEASURES, MODELS, Assessment, make_model
from uqcore.models import models_for
from uqcore.results import Array
from uqcore.scales import averages, true_aleatoric
from uqcore.wording import plus_minus

from .cache import cached
from .data import Data
from .fit_queue import queued
from .jobs import Job, in_one_step
from .part import Part
from .scene import VARIANTS

#: Means are shown to two digits, for which this many rows are enough.
_AVERAGED_ROWS = 1_000
#: Compare shows up to four models at a time.
RIVALS = 4
STACK = "stack"
#: What Compare shows until the user chooses; the first is the default model. A world is refitted
#: at every touch, which the Gaussian process keeps up with. On real tables it misfits, and calls
#: that noise. Links leave these out, so changing them needs a new format version.
_ON_WORLDS = ("gp", "forest", "deep-ensemble")
_ON_TABLES = (STACK, "gp", "forest")


def _fit(estimator: Any, is_slow: bool, *rows: Any, **more: Any) -> Any:
    with queued(slow=is_slow):
        return clone(estimator).fit(*rows, **more)


class Model(Part):
    @property
    def _data(self) -> Data:
        return Data(self.inputs)

    @property
    def _defaults(self) -> tuple[str, ...]:
        return _ON_WORLDS if self._data.world else _ON_TABLES

    @property
    def default_family(self) -> str:
        return self._defaults[0]

    @property
    def family(self) -> str:
        """The one that was chosen, or else the default on this data."""
        return self.scene.model.family or self.default_family

    @property
    def is_stack(self) -> bool:
        return self.family == STACK

    @property
    def compared(self) -> tuple[str, ...]:
        """The families that were chosen for Compare, or else the default on this data."""
        chosen = self.scene.view.rival_models
        return self._defaults if chosen is None else chosen

    def measures_of(self, family: str) -> list[str]:
        """The measures that a family offers on this data; none if it cannot do the task."""
        estimator = MODELS[family].estimator(self._data.task)
        return estimator.measures(len(self._data.classes)) if estimator else []

    @property
    def rivals(self) -> list[str]:
        """The families that offer this measure on this data."""
        families = models_for(self._data.task)
        return [name for name in families if self.measure in self.measures_of(name)]

    @property
    def measure(self) -> str:
        return self.scene.model.measure if self._data.classes else "variance"

    @property
    def variant(self) -> str | None:
        """A rival of another family does not take the scene's variant."""
        variant = self.scene.model.variant
        return variant if variant in VARIANTS.get(self.family, ()) else None

    @property
    def parameters(self) -> dict[str, Any]:
        """The keywords for ``make_model``."""
        settings = self.scene.model
        given: dict[str, Any] = {
            "task": self._data.task,
            "weighting": settings.weighting,
            "random_state": self.scene.data.seed,
        }
        if settings.members:
            given["n_members"] = settings.members
        return given | (VARIANTS[self.family][self.variant][1] if self.variant else {})

    @property
    def estimator(self) -> Any:
        return make_model(self.family, **self.parameters)

    @property
    def cannot_disagree(self) -> bool:
        """Whether epistemic uncertainty is zero for want of a second member."""
        return self.scene.model.members == 1 and self.measure != "likelihood"

    @property
    @cached(keep=RIVALS)
    def fitting(self) -> Job[Any]:
        """A job, so that a page can see whether it is done, and need not wait for it."""
        data = self._data
        # Painting must not rescale the features, or the first points would move the whole map.
        reference = data.design(data.unedited.X) if data.is_edited else None
        given = {"classes": data.classes or None, "reference": reference} | data.splitting
        # Nor may a few points at one height make the target's whole range seem that small.
        given["reference_y"] = data.reference.y if data.is_edited else None
        fit = partial(_fit, self.estimator, self.is_stack, data.X, data.rows.y, **given)
        return Job(partial(in_one_step, fit))

    @property
    def fitted(self) -> Any:
        return self.fitting.advance()

    @property
    def stride(self) -> int:
        """Means are taken over one row in this many. Painting must not change which ones."""
        unpainted = int((self._data.X.index >= 0).sum())
        return max(-(-unpainted // _AVERAGED_ROWS), 1)

    @property
    @cached(keep=RIVALS)
    def at_rows(self) -> Assessment:
        """The uncertainties of the rows that means are taken over."""
        return self.fitted.assess(self._data.X[:: self.stride], self.measure)

    @property
    def means(self) -> dict[str, float]:
        """Each kind of uncertainty, averaged over the rows."""
        return averages(self.at_rows, self._data.task)

    @property
    def true_noise(self) -> Array:
        """A world's own aleatoric uncertainty at the rows that means are taken over."""
        data = self._data
        return true_aleatoric(data.truth(data.rows.X[:: self.stride]), data.task, self.measure)

    @property
    def ceiling(self) -> float:
        """The fixed top of the uncertainty scales."""
        if classes := self._data.classes:
            return float(MEASURES[self.measure].ceiling(len(classes)))
        return float(self._data.reference.y.std()) or 1.0

    @property
    def unit(self) -> str:
        data = self._data
        return MEASURES[self.measure].unit if data.classes else plus_minus(data.target)
