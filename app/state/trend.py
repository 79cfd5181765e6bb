"""The means before the latest change, to show beside those after it."""

from dataclasses import dataclass

Means = dict[str, float]


@dataclass(frozen=True)
class Trend:
    #: What the means measure. Those of another target or measure are not compared.
    basis: object = None
    #: Counts the user's changes. A whole stroke is one, though it is drawn many times.
    change: int = -1
    before: Means | None = None
    now: Means | None = None

    def after(self, basis: object, change: int, means: Means | None) -> Trend:
        if basis != self.basis:
            return Trend(basis, change, None, means)
        if means == self.now:
            return self
        return Trend(basis, change, self.before if change == self.change else self.now, means)
