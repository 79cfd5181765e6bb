"""Everything that decides what is on screen, as one frozen value."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, ConfigDict, Field

from uqcore import MEASURES, MODELS, make_model
from uqcore.data.editing import Point
from uqcore.data.features import DERIVED, Feature
from uqcore.data.reading import ReadOptions
from uqcore.evaluation import STRATEGIES
from uqcore.models import BASE_ESTIMATORS
from uqcore.results import Task

from .sources import BUILT_IN, UPLOAD

MAX_PAINTED = 3_000
#: The lowest and highest value of each numeric setting, for widgets and loaders alike.
RANGES: dict[str, tuple[Any, Any]] = {
    "rows": (2, 5_000),
    "noise": (0.25, 3.0),
    "balance": (0.05, 0.95),
    "seed": (0, 9_999),
    "members": (1, 200),
    "share": (0.0, 0.9),
    "goal": (0.05, 1.0),
    "error_cost": (0.01, 1e9),
    "review_cost": (0.01, 1e9),
    "coverage": (0.5, 0.99),
    "batch": (1, 500),
    "turn": (0, 12),
    "cut": (0.0, 0.9),
}
#: For each model that has them: named settings, with a title. The first is the default.
VARIANTS: dict[str, dict[str, tuple[str, dict[str, Any]]]] = {
    "gp": {
        "cautious": ("Doubts empty regions", {}),
        "plain": ("No empty-region term", {"empty_regions": False}),
    },
    "forest": {
        "growing": ("Leaves grow with the rows", {}),
        "published": (
            "Depth 10, as published",
            {"max_depth": 10, "min_samples_leaf": 1, "splitter": "best"},
        ),
    },
    "bagging": {
        name: (BASE_ESTIMATORS[name].title, {"estimator": name})
        for name in dict.fromkeys([make_model("bagging").estimator, *BASE_ESTIMATORS])
    },
}


def _of_table(default: Any) -> Any:
    """A setting that quotes one table's columns, rows or values, and means nothing for another."""
    return field(default=default, metadata={"of_table": True})


def _within(name: str) -> Any:
    return Field(ge=RANGES[name][0], le=RANGES[name][1])


def _one_of(names: Collection[str]) -> AfterValidator:
    def check(name: str) -> str:
        if name not in names:
            raise ValueError(f"should be one of {', '.join(names)}")
        return name

    return AfterValidator(check)


def _feature(feature: Feature) -> Feature:
    sizes = {"column": 1, "noise": 1} | {kind: entry[0] for kind, entry in DERIVED.items()}
    if sizes.get(feature.kind) != len(feature.columns):
        raise ValueError("is not a feature that this version can make")
    return feature


def _window(ends: tuple[float, ...]) -> tuple[float, ...]:
    pairs = zip(ends[::2], ends[1::2], strict=False)
    if len(ends) not in (0, 2, 4) or any(not low < high for low, high in pairs):
        raise ValueError("should hold a low and a higher end for each axis")
    return ends


ModelName = Annotated[str, _one_of(MODELS)]
MeasureName = Annotated[str, _one_of(MEASURES)]
VariantName = Annotated[str, _one_of([name for named in VARIANTS.values() for name in named])]
Features = Annotated[
    tuple[Annotated[Feature, AfterValidator(_feature)], ...], Field(max_length=2_500)
]
Coordinate = Annotated[float, Field(ge=-1e100, le=1e100)]
ErrorCost = tuple[str, str, Annotated[float, _within("error_cost")]]
RowNumber = Annotated[int, Field(ge=0, lt=2**31)]


class _Settings:
    """A link stores only what differs from the defaults, so changing one needs a new version."""

    __pydantic_config__ = ConfigDict(extra="forbid", allow_inf_nan=False)


@dataclass(frozen=True)
class DataSettings(_Settings):
    """The rows and features: a toy world or a table, and what was painted on it."""

    source: Annotated[str, _one_of([*BUILT_IN, UPLOAD])] = "diagnosis"
    rows: Annotated[int, _within("rows")] = 300
    noise: Annotated[float, _within("noise")] = 1.0
    balance: Annotated[float, _within("balance")] = 0.5
    #: Of every random choice: a world's rows, noise features, members and splits.
    seed: Annotated[int, _within("seed")] = 0
    reading: ReadOptions = _of_table(ReadOptions())
    target: str | None = _of_table(None)
    task: Task | None = _of_table(None)
    keep: tuple[str, ...] = _of_table(())
    #: The columns that name repeated subjects and that order rows in time. None has them
    #: recognised, and an empty name says that there is none.
    group: str | None = _of_table(None)
    time: str | None = _of_table(None)
    #: None stands for all of the data's own columns.
    features: Features | None = _of_table(None)
    painted: Annotated[tuple[Point, ...], Field(max_length=MAX_PAINTED)] = _of_table(())
    #: Row numbers. Painted points count down from -1.
    erased: tuple[Annotated[int, Field(ge=-MAX_PAINTED, lt=2**31)], ...] = _of_table(())
    blank: bool = _of_table(False)


@dataclass(frozen=True)
class ModelSettings(_Settings):
    """The ensemble, and the measure that turns its members into numbers."""

    #: None stands for the default on this data, and follows it. ``Model.family`` resolves it.
    family: ModelName | None = None
    #: None stands for the family's default, here and for ``members``.
    variant: VariantName | None = None
    members: Annotated[int, _within("members")] | None = None
    weighting: Literal["equal", "likelihood"] = "equal"
    measure: MeasureName = "entropy"


@dataclass(frozen=True)
class ViewSettings(_Settings):
    """The plane of the maps, and what Explore, Check rows and Compare show."""

    axes: Annotated[tuple[str, ...], Field(max_length=2)] = _of_table(())
    components: bool = _of_table(False)
    #: What the features off the axes do in a what-if slice; a number holds them at that row. None
    #: stands for the default on this data: on a table, no slice but the real rows.
    hold: Literal["typical", "middle"] | RowNumber | None = _of_table(None)
    window: Annotated[tuple[Coordinate, ...], AfterValidator(_window)] = _of_table(())
    probe: Annotated[tuple[Coordinate, ...], Field(max_length=2)] = _of_table(())
    show: Literal["uncertainty", "prediction", "truth"] = "uncertainty"
    stretch: bool = False
    boundaries: bool = False
    check: Literal["rows", "segments", "labels", "quality", "table", "new"] = "rows"
    #: The column by which errors are grouped. None stands for the segments that stand out.
    by_column: str | None = _of_table(None)
    comparison: Literal["models", "measures", "gaps"] = "models"
    #: None stands for the default on this data. ``Model.compared`` resolves it.
    rival_models: Annotated[tuple[ModelName, ...], Field(max_length=4)] | None = None
    rival_measures: Annotated[tuple[MeasureName, ...], Field(max_length=4)] = (
        "entropy",
        "levi",
        "levi-hartley",
    )


@dataclass(frozen=True)
class DecisionSettings(_Settings):
    """The question on Decide, and the rule that answers it."""

    question: Literal["abstain", "sets", "label", "invest"] = "abstain"
    by: Literal["total", "aleatoric", "epistemic"] = "total"
    also: Annotated[tuple[ModelName, ...], Field(max_length=3)] = ()
    rule: Literal["share", "goal", "costs"] = "share"
    share: Annotated[float, _within("share")] = 0.2
    goal: Annotated[float, _within("goal")] = 0.95
    error_cost: Annotated[float, _within("error_cost")] = 10.0
    #: The true class, the predicted class and the cost, for errors that do not cost ``error_cost``.
    error_costs: Annotated[tuple[ErrorCost, ...], Field(max_length=10_000)] = _of_table(())
    review_cost: Annotated[float, _within("review_cost")] = 2.0
    coverage: Annotated[float, _within("coverage")] = 0.9
    #: In regression, the goal: the share by which the error should fall.
    cut: Annotated[float, _within("cut")] = 0.2
    strategy: Annotated[str, _one_of(STRATEGIES)] = "epistemic"
    turn: Annotated[int, _within("turn")] = 0
    batch: Annotated[int, _within("batch")] = 20


@dataclass(frozen=True)
class Scene:
    """Each setting also has a key of its own, by which changes, links and files name it.

    >>> scene = Scene.of("moons", model="forest").but(rows=50)
    >>> scene.data.rows, scene.model.family
    (50, 'forest')
    """

    data: DataSettings = DataSettings()
    model: ModelSettings = ModelSettings()
    view: ViewSettings = ViewSettings()
    decision: DecisionSettings = DecisionSettings()

    @staticmethod
    def of(source: str = DataSettings.source, **settings: Any) -> Scene:
        return Scene().but(source=source, **settings)

    def but(self, **changes: Any) -> Scene:
        groups = by_group(changes).items()
        return replace(self, **{name: replace(getattr(self, name), **new) for name, new in groups})

    def __getitem__(self, key: str) -> Any:
        group, name = PLACES[key]
        return getattr(getattr(self, group), name)

    def settings(self, keys: Iterable[str] | None = None) -> dict[str, Any]:
        return {key: self[key] for key in (PLACES if keys is None else keys)}

    def on(self, source: str) -> Scene:
        """The same settings on other data, without those that quote this table."""
        return self.but(source=source, **Scene().settings(TABLE_KEYS))

    @property
    def canvas(self) -> dict[str, Any]:
        """What the brushes have done."""
        return self.settings(("painted", "erased", "blank"))


def key_of(name: str) -> str:
    """The key of a field. It is the field's name, but for the model's family."""
    return "model" if name == "family" else name


def by_group(settings: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    groups: dict[str, dict[str, Any]] = {}
    for key, value in settings.items():
        group, name = PLACES[key]
        groups.setdefault(group, {})[name] = value
    return groups


GROUPS = {group.name: fields(getattr(Scene, group.name)) for group in fields(Scene)}
#: For each key: its group, and its field there.
PLACES = {key_of(f.name): (group, f.name) for group, members in GROUPS.items() for f in members}
TABLE_KEYS = tuple(f.name for members in GROUPS.values() for f in members if f.metadata)
