"""The long computations about a stage, as jobs that can be advanced a little at a time."""

from collections.abc import Callable, Hashable
from threading import Lock
from time import monotonic
from typing import Any, Generic, TypeVar

import pandas as pd

from uqcore import InputError
from uqcore import evaluation as ev
from uqcore.data.features import Feature, FeatureSet
from uqcore.evaluation.repeats import stream

from .memo import Memo
from .stage import ASSESS, Stage

T = TypeVar("T")

#: Jobs about built-in data as it comes, which a whole class can share. Nothing of a user's is here.
_PUBLIC = Memo()
_IDEAL = (
    "source",
    "noise",
    "balance",
    "seed",
    "features",
    "model",
    "variant",
    "members",
    "weighting",
)


class Job(Generic[T]):
    """It works only while someone is waiting for it."""

    def __init__(self, results: ev.Stream[T]) -> None:
        self.fraction = 0.0
        self._results, self._lock = results, Lock()
        self._error: Exception | None = None
        self._latest: T

    def advance(self, seconds: float = float("inf")) -> T:
        """Work for about that long, or to the end, and give the result so far."""
        deadline = monotonic() + seconds
        while (
            self.fraction < 1 and not self._error and (not self.fraction or monotonic() < deadline)
        ):
            with self._lock:
                try:
                    if self.fraction < 1 and not self._error:
                        fraction, self._latest = next(self._results)
                        self.fraction = fraction
                except Exception as error:  # a generator cannot go on after one
                    self._error = error
        if self._error:
            raise self._error
        return self._latest

    def finish(self, tell: Callable[[float], Any]) -> T:
        """Work to the end, telling the fraction done now and then."""
        while self.fraction < 1:
            tell(self.fraction)
            self.advance(1)
        return self.advance()


def _job(stage: Stage, name: str, key: Hashable, start: Callable[[], ev.Stream[T]]) -> Job[T]:
    memo, keep = (stage.memo, 4) if stage.upload or stage.is_edited else (_PUBLIC, 12)
    return memo.get(name, key, lambda: Job(start()), keep)


def _study(stage: Stage, study: Any, **more: Any) -> Job[Any]:
    def start() -> Any:
        given = {name: value() if callable(value) else value for name, value in more.items()}
        given |= {"measure": stage.measure, "seed": stage.scene.seed}
        return study.stream(stage.estimator, stage.X, stage.rows.y, **given)

    return _job(stage, study.__name__, stage.key(ASSESS), start)


def held_out(stage: Stage) -> Job[ev.HeldOut]:
    return _study(stage, ev.out_of_fold, classes=stage.classes or None)


def splits(stage: Stage) -> Job[ev.Splits]:
    return _study(stage, ev.repeated_splits, classes=stage.classes or None)


def simulation(stage: Stage) -> Job[ev.Simulation]:
    return _study(stage, ev.simulate_labelling, classes=stage.classes or None)


def diagnosis(stage: Stage) -> Job[ev.Diagnosis]:
    return _study(stage, ev.diagnose)


def effects(stage: Stage) -> Job[ev.FeatureEffects]:
    def candidates() -> pd.DataFrame:
        own = (Feature("column", (column,)) for column in stage.table.X)
        return FeatureSet([f for f in own if f not in stage.features], stage.rows.X)(stage.rows.X)

    return _study(stage, ev.feature_effects, candidates=candidates)


def _world(stage: Stage) -> dict[str, Any]:
    """A stage's world as ``scorecard`` and ``best_in_family`` take it."""
    assert stage.world is not None
    known = [column for column in stage.world.columns if column in stage.design.inputs]
    if not known:
        raise InputError("To compare with the truth, switch on one of the world's own features.")
    scene, design, with_noise = stage.scene, stage.design, stage.with_noise
    return {
        "world": stage.world,
        "noise": scene.noise,
        "balance": scene.balance,
        "features": lambda points: design(with_noise(points)),
        "known": known,
        "seed": scene.seed,
    }


def _once(stage: Stage, name: str, compute: Callable[[Stage], T]) -> Job[T]:
    """A job of one step about a world. It gets a stage without the user's memo or points."""
    bare = Stage(stage.but(painted=(), erased=(), blank=False).scene)
    key = bare.key((*_IDEAL, "measure"))
    return _job(bare, name, key, lambda: stream(compute, [(bare,)], lambda results: results[0]))


def scorecard(stage: Stage) -> Job[ev.Scorecard]:
    return _once(
        stage, "scorecard", lambda s: ev.scorecard(s.estimator, measure=s.measure, **_world(s))
    )


def ideal(stage: Stage) -> Job[ev.Ideal]:
    return _once(stage, "ideal", lambda s: ev.best_in_family(s.estimator, **_world(s)))


def abstention(stage: Stage, found: ev.Splits) -> ev.Abstention:
    """By the scene's rule. It fits nothing, so a threshold can move freely."""
    scene = stage.scene
    if scene.rule == "share":
        return ev.abstain(found, scene.by, share=scene.share)
    if scene.rule == "costs":
        return ev.abstain(found, scene.by, costs=(scene.error_cost, scene.review_cost))
    goal = scene.goal if stage.classes else (1 - scene.cut) * ev.abstain(found, share=0).before.mean
    return ev.abstain(found, scene.by, target=goal)
