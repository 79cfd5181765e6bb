"""Plain sentences about an analysis. They are text, never markup."""

from .basics import (
    SINGLE_MEMBER,
    amount,
    family_weights,
    fitted_on,
    measure_name,
    mistyped,
    model_name,
    part_of,
    reading_notes,
    split,
    task,
)
from .findings import headline, how_diagnosed, of_features, own_doing, worst_excess
from .summary import of_groups, of_suspects

__all__ = [
    "SINGLE_MEMBER",
    "amount",
    "family_weights",
    "fitted_on",
    "headline",
    "how_diagnosed",
    "measure_name",
    "mistyped",
    "model_name",
    "of_features",
    "of_groups",
    "of_suspects",
    "own_doing",
    "part_of",
    "reading_notes",
    "split",
    "task",
    "worst_excess",
]
