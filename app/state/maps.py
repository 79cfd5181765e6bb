"""The plane through a scene's features, and the model's values on it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from uqcore import Assessment
from uqcore.data.encoding import is_category
from uqcore.maps import Plane, cell_centres, middle, on_plane, plane_map, round_outward
from uqcore.results import Array

from .cache import cached
from .data import Data
from .model import RIVALS, Model
from .part import Part
from .spot import Spot

#: More points than this hide the map, and slow the browser down.
MAX_DRAWN = 5_000
#: Cells along each axis, by the most effort for one cell that still redraws at once. Effort is
#: counted in features.
_CELLS = {16: 200, 150: 100, float("inf"): 50}
_EFFORT_OF_A_CLASS = 4
_CELLS_OF_A_CURVE = 400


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
    def axes(self) -> tuple[str, ...]:
        """The columns on the axes; none for the principal components."""
        if self.scene.view.components and self.can_use_components:
            return ()
        inputs = self._data.design.inputs
        chosen = self.scene.view.axes if len(inputs) > 2 else ()
        preferred = dict.fromkeys([*chosen, *self._data.ranking, *inputs])
        return tuple(filter(set(inputs).__contains__, preferred))[:2]

    @property
    def held_row(self) -> int | None:
        hold = self.scene.view.hold
        usable = isinstance(hold, int) and hold in self._data.unedited.X.index
        return int(hold) if usable and not self.is_anonymous else None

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
        return self._coarse(self.plane.extent(self._data.reference.X))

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
    @cached()
    def drawn(self) -> pd.Index:
        """The rows that a map shows: all painted ones, and a sample of the rest."""
        index, given = self._data.rows.X.index, self._data.unedited.X.index
        if len(given) <= MAX_DRAWN:
            return index
        sample = np.random.default_rng(0).choice(given, MAX_DRAWN, replace=False)
        return index[index.isin(sample) | (index < 0)]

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
