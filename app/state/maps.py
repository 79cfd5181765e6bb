"""The plane through a scene's features: its tiles of rows, or the model's values on it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from uqcore import Assessment
from uqcore.data.encoding import column_kind, is_category
from uqcore.evaluation.metrics import rare_classes
from uqcore.maps import Plane, Tiles, cell_centres, middle, on_plane, plane_map, round_outward
from uqcore.maps.tiles import telling_pair
from uqcore.results import Array

from .cache import cached
from .data import Data
from .model import RIVALS, Model
from .part import Part
from .spot import Spot

#: More points than this hide the map, and slow the browser down.
MAX_DRAWN = 5_000
#: Fewer on a table's maps, where they only show where rows lie; fewer still on tiles, which do too.
_DOTS_ON_A_TABLE, _DOTS_ON_TILES = 1_500, 500
#: A class with less than this share of the rows is never thinned out, up to ``MAX_DRAWN`` rows.
_SCARCE = 0.1
#: Fewer rows make no map of their own, and leave too few to fit on once some are held out.
_MIN_ROWS_FOR_TILES = 20
#: The usual least cell size of published tables. An anonymous map shows no smaller group of rows.
MIN_GROUP = 5
#: The default axes of tiles are two of this many most informative columns.
_AXIS_CANDIDATES = 6
#: Cells along each axis, by the most effort for one cell that still redraws at once. Effort is
#: counted in features.
_CELLS = {16: 200, 150: 100, float("inf"): 50}
_EFFORT_OF_A_CLASS = 4
_CELLS_OF_A_CURVE = 400
_ACROSS = ("date", "number", "category")


class Maps(Part):
    @property
    def _data(self) -> Data:
        return Data(self.inputs)

    @property
    def _model(self) -> Model:
        return Model(self.inputs)

    @property
    def is_anonymous(self) -> bool:
        """Whether to give away no single row's value, such as the ends of a column's range."""
        return self.inputs["anonymous"]

    @property
    def can_use_components(self) -> bool:
        rows = self._data.reference.X
        return sum(not is_category(rows[name]) for name in self._data.design.inputs) > 2

    @property
    def can_show_rows(self) -> bool:
        """With one or two features, or in a toy world, the model's own map leaves nothing out."""
        data = self._data
        if data.world or len(data.design.inputs) <= 2:
            return False
        return len(data.unedited.X) >= _MIN_ROWS_FOR_TILES and not self.scene.data.blank

    @property
    def shows_rows(self) -> bool:
        """Whether the maps average the real rows, and are no slice through a model."""
        return self.scene.view.hold is None and self.can_show_rows

    @property
    def slice_settings(self) -> dict[str, Any]:
        """Those that show a what-if slice on the same axes."""
        return {"hold": "typical", "axes": self.columns}

    @property
    def axes(self) -> tuple[str, ...]:
        """The columns on the axes; none for the principal components."""
        return () if self.scene.view.components and self.can_use_components else self.columns

    @property
    def columns(self) -> tuple[str, ...]:
        """Those for the axes, whether or not the principal components take their place."""
        inputs = self._data.design.inputs
        chosen = self.scene.view.axes if len(inputs) > 2 else ()
        if not set(chosen) & set(inputs) and self.shows_rows:
            return self._telling_pair()
        return self._ranked(chosen)[:2]

    def _ranked(self, first: Sequence[str] = ()) -> tuple[str, ...]:
        inputs = self._data.design.inputs
        preferred = dict.fromkeys([*first, *self._data.ranking, *inputs])
        return tuple(filter(set(inputs).__contains__, preferred))

    @cached()
    def _telling_pair(self) -> tuple[str, ...]:
        table, candidates = self._data.unedited, list(self._ranked()[:_AXIS_CANDIDATES])
        pair = telling_pair(table.X[candidates], table.y, bool(table.classes))
        # Names read best beside a map, and time runs across it.
        return tuple(sorted(pair, key=lambda name: _ACROSS.index(column_kind(table.X[name]))))

    @property
    def held_row(self) -> int | None:
        hold = self.scene.view.hold
        if isinstance(hold, int) and hold in self._data.unedited.X.index and not self.is_anonymous:
            return hold
        return None

    @property
    @cached()
    def plane(self) -> Plane:
        data = self._data
        rows = data.reference.X[data.design.inputs]
        if self.held_row is not None:
            held = data.unedited.X.loc[[self.held_row]]
        else:
            noise = [feature.name for feature in data.features if feature.kind == "noise"]
            held = middle(rows if self.scene.view.hold == "middle" else rows[noise])
        return Plane(rows, self.axes, held, round_dates=self.is_anonymous)

    @property
    @cached()
    def home(self) -> tuple[float, ...]:
        """The window that shows all rows."""
        if self.shows_rows:
            return self._all_tiles.window
        return self._coarse(self.plane.extent(self._data.reference.X))

    @property
    @cached()
    def places(self) -> Array:
        """The training rows' coordinates."""
        return self.plane.place(self._data.rows.X)

    @property
    @cached()
    def _all_tiles(self) -> Tiles:
        return self._tiles_over(self._coarse(self.plane.extent(self._data.rows.X, margin=0)))

    @property
    @cached()
    def tiles(self) -> Tiles:
        """Those in view, with the training rows."""
        return self._all_tiles if self.window == self.home else self._tiles_over(self.window)

    def _tiles_over(self, window: Sequence[float]) -> Tiles:
        least = MIN_GROUP if self.is_anonymous else 1
        return Tiles.over(self.plane.axes, self.places, window, min_rows=least)

    @property
    def window(self) -> tuple[float, ...]:
        zoomed = self.scene.view.window
        if len(zoomed) != len(self.home):
            return self.home
        if not self.is_anonymous:
            return zoomed
        exact = Maps(self.inputs.but(anonymous=False)).plane
        shifts = [a.origin - b.origin for a, b in zip(exact.axes, self.plane.axes, strict=True)]
        return self._coarse(np.add(zoomed, np.repeat(shifts, 2)).tolist())

    def _coarse(self, window: Sequence[float]) -> tuple[float, ...]:
        if not self.is_anonymous:
            return tuple(window)
        ranges = zip(self.plane.axes, np.reshape(window, (-1, 2)).tolist(), strict=True)
        return tuple(
            end for axis, ends in ranges for end in (ends if axis.levels else round_outward(*ends))
        )

    @property
    def lines(self) -> list[Array]:
        """The cells' coordinates on each axis."""
        if len(self.home) == 2:
            return cell_centres(self.window, _CELLS_OF_A_CURVE)
        data, measure = self._data, self._model.measure
        effort: float = max(len(data.features), _EFFORT_OF_A_CLASS * len(data.classes))
        if measure not in ("entropy", "variance"):  # the others solve a problem for each cell
            bent = measure == "likelihood" and (data.design.derived or not self.plane.is_flat)
            effort = float("inf") if bent or len(data.classes) > 3 else effort
        cells = next(cells for most, cells in _CELLS.items() if effort <= most)
        return cell_centres(self.window, cells // 2 if self.inputs["draft"] else cells)

    @property
    def cells(self) -> pd.DataFrame:
        """The table's row at each cell."""
        return self.plane.rows(*self.lines)

    def adapted(self, fitted: Any) -> Any:
        """The model as it judges the plane's rows."""
        return on_plane(fitted, self._data.design, self.plane)

    @property
    def values(self) -> Assessment:
        return self.values_of(self._model.fitted)

    @cached(keep=RIVALS)
    def values_of(self, fitted: Any) -> Assessment:
        return plane_map(fitted, self._data.design, self.plane, self.lines, self._model.measure)

    @property
    @cached()
    def truth(self) -> Array:
        return self._data.truth(self.cells)

    @property
    def drawn(self) -> pd.Index:
        """The rows that a chart shows."""
        return self._sample(MAX_DRAWN)

    @property
    def dots(self) -> pd.Index:
        """The rows that a map shows."""
        if self._data.world:
            return self.drawn
        return self._sample(_DOTS_ON_TILES if self.shows_rows else _DOTS_ON_A_TABLE)

    @property
    def scarce(self) -> list[Any]:
        """The classes whose marks would be lost among the others', the rarest last."""
        data = self._data
        if not data.classes:
            return []
        counts = data.unedited.y.value_counts()
        rare = counts.iloc[rare_classes(counts.to_numpy())[::-1]]
        return list(rare.index[rare < _SCARCE * counts.sum()])

    @cached(keep=3)
    def _sample(self, most: int) -> pd.Index:
        """All painted rows, those of scarce classes, and about so many of the rest."""
        index, y = self._data.rows.X.index, self._data.unedited.y
        if len(y) <= most:
            return index
        shuffled = y.sample(frac=1, random_state=0)
        scarce = shuffled.isin(self.scarce)
        in_turns = shuffled[scarce].groupby(shuffled[scarce], observed=True).cumcount()
        kept = in_turns.nsmallest(MAX_DRAWN).index.append(shuffled.index[~scarce][:most])
        return index[index.isin(kept) | (index < 0)]

    @property
    def probe(self) -> tuple[float, ...]:
        """The inspected place, if it has as many coordinates as the plane."""
        place = self.scene.view.probe
        return place if len(place) == len(self.plane.axes) else ()

    def spot(self, place: Sequence[float]) -> Spot:
        """The members behind the maps at one place."""
        row = self._data.design(self.plane.rows(*np.reshape(place, (-1, 1))))
        return Spot.of(
            self.adapted(self._model.fitted), row, self._data.classes, self._model.measure
        )
