"""Everything that decides what is on screen, as one frozen value."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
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
Coordinate = Annotated[float, Field(ge=-1e100, le=1e100)]


@dataclass(frozen=True)
class Scene:
    """A link stores only what differs from these defaults: changing one needs a new version."""

    __pydantic_config__ = ConfigDict(extra="forbid", allow_inf_nan=False)

    # The data: a toy world, or a table.
    source: Annotated[str, _one_of([*BUILT_IN, UPLOAD])] = "diagnosis"
    rows: Annotated[int, _within("rows")] = 300
    noise: Annotated[float, _within("noise")] = 1.0
    balance: Annotated[float, _within("balance")] = 0.5
    seed: Annotated[int, _within("seed")] = 0
    reading: ReadOptions = field(default_factory=ReadOptions)
    target: str | None = None
    task: Task | None = None
    keep: tuple[str, ...] = ()
    #: None stands for all of the data's own columns.
    features: (
        Annotated[tuple[Annotated[Feature, AfterValidator(_feature)], ...], Field(max_length=2_500)]
        | None
    ) = None
    painted: Annotated[tuple[Point, ...], Field(max_length=MAX_PAINTED)] = ()
    erased: tuple[Annotated[int, Field(ge=-MAX_PAINTED, lt=2**31)], ...] = ()
    blank: bool = False

    # The model.
    model: ModelName = "gp"
    variant: Annotated[str, _one_of([v for named in VARIANTS.values() for v in named])] | None = (
        None
    )
    members: Annotated[int, _within("members")] | None = None
    weighting: Literal["equal", "likelihood"] = "equal"
    measure: MeasureName = "entropy"

    # The maps.
    axes: Annotated[tuple[str, ...], Field(max_length=2)] = ()
    components: bool = False
    #: What the features off the axes do; a number holds them at that row.
    hold: Literal["typical", "middle"] | Annotated[int, Field(ge=0, lt=2**31)] = "typical"
    window: Annotated[tuple[Coordinate, ...], AfterValidator(_window)] = ()
    probe: Annotated[tuple[Coordinate, ...], Field(max_length=2)] = ()
    show: Literal["uncertainty", "prediction", "truth"] = "uncertainty"
    stretch: bool = False
    boundaries: bool = False

    # Checking rows.
    check: Literal["rows", "quality", "table", "new"] = "rows"

    # Comparing.
    comparison: Literal["models", "measures", "gaps"] = "models"
    rival_models: Annotated[tuple[ModelName, ...], Field(max_length=4)] = (
        "gp",
        "forest",
        "deep-ensemble",
    )
    rival_measures: Annotated[tuple[MeasureName, ...], Field(max_length=4)] = (
        "entropy",
        "levi",
        "levi-hartley",
    )

    # Deciding.
    question: Literal["abstain", "sets", "label", "invest"] = "abstain"
    by: Literal["total", "aleatoric", "epistemic"] = "total"
    also: Annotated[tuple[ModelName, ...], Field(max_length=3)] = ()
    rule: Literal["share", "goal", "costs"] = "share"
    share: Annotated[float, _within("share")] = 0.2
    goal: Annotated[float, _within("goal")] = 0.95
    error_cost: Annotated[float, _within("error_cost")] = 10.0
    review_cost: Annotated[float, _within("review_cost")] = 2.0
    coverage: Annotated[float, _within("coverage")] = 0.9
    #: In regression, the goal: the share by which the error should fall.
    cut: Annotated[float, _within("cut")] = 0.2
    strategy: Annotated[str, _one_of(STRATEGIES)] = "epistemic"
    turn: Annotated[int, _within("turn")] = 0
    batch: Annotated[int, _within("batch")] = 20

    def on(self, source: str) -> "Scene":
        """The same settings on other data: whatever named its columns or rows is forgotten."""
        fresh = Scene(source)
        return replace(self, **{name: getattr(fresh, name) for name in ("source", *ABOUT_DATA)})

    def aimed_at(self, **changes: Any) -> "Scene":
        """The same table, read differently or for another target."""
        kept: dict[str, Any] = {"reading": self.reading, "target": self.target, "keep": self.keep}
        return replace(self.on(self.source), **(kept | changes))


#: The fields that quote a table's column names, rows or values.
ABOUT_DATA = (
    *("reading", "target", "task", "keep", "features", "painted", "erased", "blank"),
    *("axes", "components", "hold", "window", "probe"),
)
