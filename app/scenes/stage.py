"""Scene -> dataset -> fitted model -> uncertainty, each step redone only if its inputs changed."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

from uqcore import MEASURES, MODELS, WORLDS, Assessment, InputError, make_model
from uqcore.data.dataset import Dataset
from uqcore.data.editing import edit
from uqcore.data.encoding import is_category
from uqcore.data.features import Feature, FeatureSet, add_noise, by_information
from uqcore.data.reading import Reading, read
from uqcore.data.roles import prepare
from uqcore.data.worlds import World
from uqcore.maps import cell_centres, plane_map
from uqcore.models import DEFAULT_MODEL, models_for
from uqcore.planes import Plane, middle
from uqcore.results import Array, Task
from uqcore.scales import averages

from .memo import Memo
from .scene import VARIANTS, Scene
from .sources import BUILT_IN, SAMPLES, UPLOAD, Upload
from .turns import turn

T = TypeVar("T")

# The fields of a scene that each step depends on.
READ = ("source", "reading")
TABLE = (*READ, "rows", "noise", "balance", "seed", "target", "task", "keep")
BASE = (*TABLE, "features")
ROWS = (*BASE, "painted", "erased", "blank")
FIT = (*ROWS, "model", "variant", "members", "weighting")
ASSESS = (*FIT, "measure")
PLANE = (*BASE, "axes", "components", "hold")
MAP = (*ASSESS, *PLANE, "window")

MAX_DRAWN = 5_000
_AVERAGED_ROWS = 1_000


class step(Generic[T]):
    """A property of a stage that its memo keeps for as long as the named fields stay the same."""

    def __init__(self, compute: Callable[["Stage"], T], fields: tuple[str, ...], keep: int) -> None:
        self.compute, self.fields, self.keep = compute, fields, keep

    def __get__(self, stage: "Stage", owner: type) -> T:
        name = self.compute.__name__
        result = stage.memo.get(
            name, stage.key(self.fields), lambda: self.compute(stage), self.keep
        )
        stage.__dict__[name] = result
        return result


def depends_on(fields: tuple[str, ...], keep: int = 2) -> Callable[[Callable[..., T]], step[T]]:
    return lambda compute: step(compute, fields, keep)


class Stage:
    """Everything that follows from a scene. Raises ``InputError`` if its data is unusable."""

    #: Whether maps have half as many cells each way, to keep up with a stroke.
    is_draft = False

    def __init__(self, scene: Scene, upload: Upload | None = None, memo: Memo | None = None):
        if scene.source == UPLOAD and upload is None:
            raise InputError("This scene is about an uploaded table. Upload it first.")
        self.scene, self.memo = scene, memo or Memo()
        self.upload = upload if scene.source == UPLOAD else None
        self.world: World | None = WORLDS.get(scene.source)
        self.task: Task = self.table.task
        self.classes = self.table.classes
        self.scene = self._settled(scene)
        self.measure = self.scene.measure if self.classes else "variance"

    def _settled(self, scene: Scene) -> Scene:
        """A model, variant or measure that does not apply gives way to the default."""
        model = scene.model if scene.model in models_for(self.task) else DEFAULT_MODEL
        fits = not self.classes or scene.measure in self.measures_of(model)
        return replace(
            scene,
            model=model,
            variant=scene.variant if scene.variant in VARIANTS.get(model, ()) else None,
            measure=scene.measure if fits else Scene.measure,
            show=scene.show if self.world or scene.show != "truth" else Scene.show,
        )

    def measures_of(self, model: str) -> list[str]:
        family = MODELS[model].estimator(self.task)
        return family.measures(len(self.classes)) if family else []

    def but(self, **changes: Any) -> "Stage":
        return Stage(replace(self.scene, **changes), self.upload, self.memo)

    def draft(self) -> "Stage":
        stage = self.but()
        stage.is_draft = True
        return stage

    def key(self, fields: tuple[str, ...]) -> Hashable:
        coarse = self.is_draft and "window" in fields
        return self.upload and self.upload.digest, coarse, *(getattr(self.scene, f) for f in fields)

    @property
    def title(self) -> str:
        return self.upload.name if self.upload else BUILT_IN[self.scene.source].title

    @depends_on(READ)
    def reading(self) -> Reading:
        content = self.upload.content if self.upload else SAMPLES[self.scene.source].content()
        return read(content, self.scene.reading)

    @depends_on(TABLE)
    def table(self) -> Dataset:
        """The source's rows, with all of its usable columns."""
        scene = self.scene
        if self.world:
            return self.world.sample(scene.rows, scene.noise, scene.balance, scene.seed)
        target = scene.target or (None if self.upload else SAMPLES[scene.source].target)
        return prepare(self.reading.frame, target, scene.task, scene.keep)

    @property
    def features(self) -> tuple[Feature, ...]:
        if self.scene.features is not None:
            return self.scene.features
        return tuple(Feature("column", (column,)) for column in self.table.X)

    def with_noise(self, X: pd.DataFrame) -> pd.DataFrame:
        return add_noise(X, self.features, self.scene.seed)

    @depends_on(BASE)
    def base(self) -> Dataset:
        """The table with its noise columns, before any painting."""
        return replace(self.table, X=self.with_noise(self.table.X))

    @depends_on(BASE)
    def design(self) -> FeatureSet:
        return FeatureSet(self.features, self.backdrop.X)

    @depends_on(ROWS)
    def rows(self) -> Dataset:
        return edit(self.base, self.scene.painted, self.scene.erased, self.scene.blank)

    @depends_on(ROWS)
    def X(self) -> pd.DataFrame:
        """What the model is fitted to."""
        return self.design(self.rows.X)

    @property
    def is_edited(self) -> bool:
        return bool(self.scene.painted or self.scene.erased or self.scene.blank)

    @property
    def settings(self) -> dict[str, Any]:
        """The keywords for ``make_model``."""
        scene = self.scene
        settings = {"task": self.task, "weighting": scene.weighting, "random_state": scene.seed}
        if scene.members:
            settings["n_members"] = scene.members
        return settings | (VARIANTS[scene.model][scene.variant][1] if scene.variant else {})

    @property
    def estimator(self) -> Any:
        return make_model(self.scene.model, **self.settings)

    @depends_on(FIT, keep=4)
    def model(self) -> Any:
        # Painting must not rescale the features, or the first points would move the whole map.
        reference = self.design(self.base.X) if self.is_edited else None
        X, y, classes = self.X, self.rows.y, self.classes or None
        with turn():
            return self.estimator.fit(X, y, classes=classes, reference=reference)

    @depends_on(ASSESS, keep=4)
    def means(self) -> dict[str, float]:
        """Each kind of uncertainty, averaged over the rows."""
        return averages(self.model.assess(self.X[:: self.stride], self.measure), self.task)

    @property
    def stride(self) -> int:
        """Of many rows, every so-manieth is enough for a mean."""
        return -(-len(self.X) // _AVERAGED_ROWS)

    @property
    def ceiling(self) -> float:
        """The fixed top of the uncertainty scales."""
        if self.classes:
            return float(MEASURES[self.measure].ceiling(len(self.classes)))
        return float(self.backdrop.y.std()) or 1.0

    @property
    def unit(self) -> str:
        return MEASURES[self.measure].unit if self.classes else f"SD of {self.table.y.name}"

    @depends_on(BASE)
    def backdrop(self) -> Dataset:
        """Rows that set the view and the derived features. A world's stay as its rows change."""
        if not self.world:
            return self.base
        sample = self.world.sample(2_000, self.scene.noise)
        return replace(sample, X=add_noise(sample.X, self.features))

    @depends_on(TABLE)
    def ranking(self) -> list[str]:
        return list(self.table.X) if self.table.X.shape[1] <= 2 else by_information(self.table)

    @property
    def can_use_components(self) -> bool:
        numeric = [name for name in self.design.inputs if not is_category(self.base.X[name])]
        return len(numeric) > 2

    @property
    def axes(self) -> tuple[str, ...]:
        """The columns on the axes; none for the principal components."""
        if self.scene.components and self.can_use_components:
            return ()
        inputs = self.design.inputs
        chosen = self.scene.axes if len(inputs) > 2 else ()
        preferred = dict.fromkeys([*chosen, *self.ranking, *inputs])
        return tuple(filter(set(inputs).__contains__, preferred))[:2]

    @property
    def held_row(self) -> int | None:
        hold = self.scene.hold
        return hold if isinstance(hold, int) and hold in self.base.X.index else None

    @depends_on(PLANE)
    def plane(self) -> Plane:
        rows = self.backdrop.X[self.design.inputs]
        if self.held_row is not None:
            held = self.base.X.loc[[self.held_row]]
        else:
            noise = [feature.name for feature in self.features if feature.kind == "noise"]
            held = middle(rows if self.scene.hold == "middle" else rows[noise])
        return Plane(rows, self.axes, held)

    @depends_on(PLANE)
    def home(self) -> tuple[float, ...]:
        return self.plane.extent(self.backdrop.X)

    @property
    def window(self) -> tuple[float, ...]:
        return self.scene.window if len(self.scene.window) == len(self.home) else self.home

    @property
    def lines(self) -> list[Array]:
        """The cells' coordinates on each axis. Costly maps are coarser."""
        effort = max(len(self.features), 4 * len(self.classes))
        if self.measure not in ("entropy", "variance"):  # these cost much more for each cell
            bent = self.measure == "likelihood" and (self.design.derived or not self.plane.is_flat)
            effort = 200 if bent or len(self.classes) > 3 else effort
        cells = 200 if effort <= 16 else 100 if effort <= 150 else 50
        cells //= 2 if self.is_draft else 1
        return cell_centres(self.window, cells if len(self.window) == 4 else 400)

    @depends_on(MAP, keep=4)
    def map(self) -> Assessment:
        return self.map_of(self.model)

    def map_of(self, model: Any, measure: str | None = None) -> Assessment:
        return plane_map(model, self.design, self.plane, self.lines, measure or self.measure)

    def truth(self, rows: pd.DataFrame) -> Array:
        """A world's truth, given the columns that the features are made of."""
        assert self.world is not None
        return self.world.truth(rows[self.design.inputs], self.scene.noise, self.scene.balance)

    @depends_on((*PLANE, "window"))
    def true_map(self) -> Array:
        return self.truth(self.plane.rows(*self.lines))

    @depends_on(ROWS)
    def drawn(self) -> pd.Index:
        """The rows that a map shows: all painted ones, and a sample of the rest."""
        index = self.rows.X.index
        if len(self.base.X) <= MAX_DRAWN:
            return index
        sample = np.random.default_rng(0).choice(self.base.X.index, MAX_DRAWN, replace=False)
        return index[index.isin(sample) | (index < 0)]
