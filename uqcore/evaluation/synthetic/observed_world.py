"""A toy world with fixed parameters, as a model observes it through its features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...data.worlds import WORLDS, World
from ...errors import InputError
from ...results import Array
from ..validation.problem import seeded_clone

#: Fresh points to average over: the standard error is about 2% of the figure's own deviation.
TEST_POINTS = 2_000
#: Independent random streams, for ``fresh_seed``.
TEST_STREAM, IDEAL_STREAM = 1, 2
_PROBE_ROWS = 20  # enough to see whether ``features`` reacts to a column

#: Turns rows of a world's columns into the features that a model sees.
Features = Callable[[pd.DataFrame], pd.DataFrame]


@dataclass(frozen=True, eq=False)
class ObservedWorld:
    """A world, its parameters and the features. Methods take points in the world's own columns."""

    world: World
    noise: float
    balance: float
    features: Features | None
    #: The world's columns that the truth is conditioned on.
    known: list[str]

    def sample(self, rows: int, seed: int) -> tuple[pd.DataFrame, Array]:
        data = self.world.sample(rows, self.noise, self.balance, seed)
        return data.X, data.y.to_numpy()

    def seen(self, points: pd.DataFrame) -> pd.DataFrame:
        return points if self.features is None else self.features(points)

    def truth(self, points: pd.DataFrame) -> Array:
        if missing := [column for column in self.known if column not in points]:
            raise InputError(f"The points lack {', '.join(map(repr, missing))}.")
        return self.world.truth(points[self.known], self.noise, self.balance)

    def fit(self, model: Any, rows: int, seed: int) -> Any:
        """Fit a clone on that many new rows, or on the model's ``max_rows`` if that is less."""
        model = seeded_clone(model, seed)
        points, y = self.sample(min(rows, model.max_rows or rows), seed)
        return model.fit(self.seen(points), y, classes=self.world.classes or None)


def observe_world(
    model: Any,
    world: World | str,
    noise: float,
    balance: float,
    features: Features | None,
    known: Sequence[str] | None,
) -> ObservedWorld:
    """Validate the input. By default the columns that ``features`` reacts to are known."""
    if isinstance(world, str):
        if world not in WORLDS:
            raise InputError(
                f"There is no world called {world!r}. Choose from {', '.join(WORLDS)}."
            )
        world = WORLDS[world]
    if model.task != world.task:
        raise InputError(f"This world needs a model for {world.task}, not {model.task}.")
    if known is None:
        points = world.sample(_PROBE_ROWS, noise, balance).X
        known = [
            column
            for column in world.columns
            if features is None
            or not features(points.copy()).equals(
                features(points.assign(**{column: np.roll(points[column], 1)}))
            )
        ]
    if not len(known) or set(known) - set(world.columns):
        raise InputError(f"The known columns must be some of {', '.join(world.columns)}.")
    return ObservedWorld(world, noise, balance, features, list(known))


def size_notes(fitted: Any, rows: int) -> tuple[str, ...]:
    """Say so if a model was fitted on fewer rows than were asked for."""
    if fitted.n_rows_ == rows:
        return ()
    used = fitted.n_rows_
    return (f"The model's own max_rows limits it to a sample of {used:,} rows, not {rows:,}.",)


def fresh_seed(seed: int, purpose: int) -> int:
    """Derive a seed whose rows are independent of those that ``seed`` itself draws."""
    return int(np.random.default_rng([seed, purpose]).integers(2**31))
