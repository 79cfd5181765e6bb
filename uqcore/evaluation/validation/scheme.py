"""How rows were held out, and so which new cases a held-out figure speaks for."""

from dataclasses import dataclass

from ...wording import quoted


@dataclass(frozen=True)
class Scheme:
    """How the rows were split. With the defaults, at random.

    Attributes
    ----------
    group : str or None
        The name of the column whose subjects were held out whole.
    time : str or None
        The name of the column by which models were fitted on earlier rows and tested on later ones.
    """

    group: str | None = None
    time: str | None = None

    @property
    def is_forward(self) -> bool:
        """Whether the test folds follow each other in time."""
        return self.time is not None

    @property
    def rows(self) -> str:
        """The held-out rows in words, to follow "on" or "of"."""
        if self.is_forward:
            return "later rows"
        return "held-out rows" if self.group is None else f"rows of a new {quoted(self.group)}"

    @property
    def shuffled_rows(self) -> str:
        """The same for the rows that a random split would hold out."""
        if self.is_forward:
            return "rows from within the known period"
        return (
            "held-out rows" if self.group is None else f"new rows of a known {quoted(self.group)}"
        )
