"""From a scene's source to the rows and features that a model learns from."""

from dataclasses import replace
from typing import Any

import pandas as pd

from uqcore import WORLDS
from uqcore.data.dataset import Dataset
from uqcore.data.editing import edit
from uqcore.data.features import Feature, FeatureSet, add_noise, by_information
from uqcore.data.guessing import IDENTIFIER, SUBJECT
from uqcore.data.reading import Reading, read
from uqcore.data.roles import giveaways, prepare
from uqcore.data.worlds import World
from uqcore.maps.axes import copies_last
from uqcore.results import Array, Task

from .cache import cached
from .part import Part
from .sources import BUILT_IN, SAMPLES, Upload

#: A world's view and scales come from this many rows, so that they stay as the user adds rows.
REFERENCE_ROWS = 2_000


def column_features(columns: Any) -> tuple[Feature, ...]:
    return tuple(Feature("column", (column,)) for column in columns)


class Data(Part):
    """Raises ``InputError`` where the data is unusable."""

    @property
    def upload(self) -> Upload | None:
        return self.inputs["upload"]

    @property
    def world(self) -> World | None:
        return WORLDS.get(self.scene.data.source)

    @property
    def title(self) -> str:
        return self.upload.name if self.upload else BUILT_IN[self.scene.data.source].title

    @property
    @cached()
    def reading(self) -> Reading:
        settings = self.scene.data
        content = self.upload.content if self.upload else SAMPLES[settings.source].content()
        return read(content, settings.reading)

    @property
    @cached()
    def table(self) -> Dataset:
        """The source's rows, with all of its usable columns."""
        settings = self.scene.data
        if world := self.world:
            return world.sample(settings.rows, settings.noise, settings.balance, settings.seed)
        target = settings.target or (None if self.upload else SAMPLES[settings.source].target)
        return prepare(
            self.reading.frame, target, settings.task, settings.keep, **self.split_choices
        )

    @property
    def split_choices(self) -> dict[str, Any]:
        """What the user named or refused, as keywords of ``prepare``."""
        chosen = {"groups": self.scene.data.group, "time": self.scene.data.time}
        return {keyword: name or None for keyword, name in chosen.items() if name is not None}

    # A world knows the next four without drawing rows, so they do not depend on how many it has.

    @property
    def task(self) -> Task:
        return (self.world or self.table).task

    @property
    def classes(self) -> tuple[Any, ...]:
        return (self.world or self.table).classes

    @property
    def target(self) -> str:
        return world.target if (world := self.world) else str(self.table.y.name)

    @property
    def columns(self) -> list[str]:
        return list(world.columns if (world := self.world) else self.table.X)

    @property
    def identifiers(self) -> list[str]:
        """The source's columns that name a row or its subject, and are no features."""
        aside = {} if self.world else self.table.set_aside
        return [name for name, reason in aside.items() if reason in (IDENTIFIER, SUBJECT)]

    @property
    def splitting(self) -> dict[str, Any]:
        """The keywords with which every fit and evaluation splits the rows."""
        return self.rows.structure.keywords

    @property
    def resolved(self) -> dict[str, Any]:
        """The settings that make another file of these columns be used as this one is."""
        if self.world:
            return {}
        found = {"group": self.table.structure.groups, "time": self.table.structure.time}
        keep = tuple(dict.fromkeys([*self.scene.data.keep, *self.own_inputs]))
        named = {key: str(column.name) for key, column in found.items() if column is not None}
        return named | {
            "target": self.target,
            "task": self.task,
            "features": self.features,
            "keep": keep,
        }

    @property
    def features(self) -> tuple[Feature, ...]:
        chosen = self.scene.data.features
        return column_features(self.columns) if chosen is None else chosen

    def with_noise(self, X: pd.DataFrame) -> pd.DataFrame:
        """Rows of the table's columns, with the noise columns that the features name."""
        if not any(feature.kind == "noise" for feature in self.features):
            return X
        return add_noise(X, self.features, self.scene.data.seed)

    @property
    @cached()
    def unedited(self) -> Dataset:
        """The table with its noise columns, before any painting."""
        return replace(self.table, X=self.with_noise(self.table.X))

    @property
    @cached()
    def reference(self) -> Dataset:
        """The rows that set the view, the colour scales and the scales of derived features."""
        if not (world := self.world):
            return self.unedited
        sample = world.sample(REFERENCE_ROWS, self.scene.data.noise)
        return replace(sample, X=add_noise(sample.X, self.features))

    @property
    @cached()
    def design(self) -> FeatureSet:
        """Turns rows into what the model sees."""
        return FeatureSet(self.features, self.reference.X)

    @property
    def own_inputs(self) -> list[str]:
        """The source's columns that the features are made of."""
        return [name for name in self.design.inputs if name in self.columns]

    @property
    def sees_its_inputs(self) -> bool:
        """Whether every column that a derived feature is made of is a feature too."""
        plain = {feature.name for feature in self.features}
        return plain.issuperset(self.design.inputs)

    @property
    def is_edited(self) -> bool:
        settings = self.scene.data
        return bool(settings.painted or settings.erased or settings.blank)

    @property
    @cached()
    def rows(self) -> Dataset:
        """The training rows: with the painted points, and without the erased ones."""
        settings = self.scene.data
        return edit(self.unedited, settings.painted, settings.erased, settings.blank)

    @property
    def unseen(self) -> pd.DataFrame:
        """The source's other rows: those that were erased, and those without a target."""
        erased = self.table.X.drop(index=self.rows.X.index, errors="ignore")
        return self.with_noise(pd.concat([erased, self.table.unlabelled]))

    @property
    @cached()
    def X(self) -> pd.DataFrame:
        """What the model is fitted to."""
        return self.design(self.rows.X)

    @property
    @cached()
    def ranking(self) -> list[str]:
        """The columns, the most informative first."""
        if len(self.columns) <= 2:
            return self.columns
        return copies_last(self.table.X, by_information(self.table))

    @property
    def leaks(self) -> list[str]:
        """The columns in use that each predict the target almost perfectly."""
        return [] if self.world else [name for name in self._leaks() if name in self.design.inputs]

    @cached()
    def _leaks(self) -> list[str]:
        return list(giveaways(self.table))

    def truth(self, rows: pd.DataFrame) -> Array:
        """A world's truth, given the columns that the features are made of."""
        assert self.world is not None
        settings = self.scene.data
        return self.world.truth(rows[self.design.inputs], settings.noise, settings.balance)
