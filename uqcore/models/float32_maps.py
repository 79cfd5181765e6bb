"""Maps in float32. Rows keep float64, because float32's rounding depends on the batch."""

from collections.abc import Callable

from ..blocks import by_blocks
from ..measures import MEASURES
from ..results import Array, Uncertainty
from .ensemble import BLOCK_VALUES, Ensemble, Parts

_MAX_BLOCK_CELLS = 5_000  # so that a map has enough blocks for two threads


def assess_cells(
    model: Ensemble,
    members: Callable[[Array], Array],
    cells: Array,
    measure: str,
    weights: Array,
    likelihood: Callable[[], Uncertainty] | None = None,
) -> Parts:
    """Reduce ``members(cells)`` block by block; ``likelihood`` gives that measure for all cells."""
    if likelihood and not MEASURES[measure].parts:
        u = likelihood()
        mean = assess_cells(model, members, cells, "variance", weights)[0]
        return mean, u.total, u.aleatoric, u.epistemic

    def work(block: slice) -> Parts:
        return model._reduce(members(cells[block]), measure, weights)

    size = min(BLOCK_VALUES // (len(weights) * model._outputs), _MAX_BLOCK_CELLS)
    return tuple(by_blocks(work, len(cells), size))
