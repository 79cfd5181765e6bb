"""Members of several families, weighted and calibrated on held-out rows."""

from typing import Any

import numpy as np

from ...results import Array, Assessment, SplitAssessment
from ..base import Classifier, Regressor
from ..ensemble import Ensemble, Parts
from ..forest import LaplaceForestClassifier, LaplaceForestRegressor
from ..gp import GPClassifier, GPRegressor
from ..networks import DeepEnsembleClassifier, DeepEnsembleRegressor

_ADDITIVE = ("entropy", "variance")


class _Stack(Ensemble):
    _kinds: dict[str, Any]

    def __init__(
        self,
        n_members: int = 48,
        *,
        max_rows: int | None = 20_000,
        weighting: str = "equal",
        random_state: Any = 0,
    ) -> None:
        self.n_members = n_members
        self.max_rows = max_rows
        self.weighting = weighting
        self.random_state = random_state

    def _fit(self, Z: Array, y: Array, rng: np.random.Generator) -> None:
        counts = np.bincount(np.arange(self.n_members) % 3)
        self.families_ = {}
        for (name, kind), count in zip(self._kinds.items(), counts, strict=False):
            family = self.families_[name] = kind(int(count))
            if name == "gp":
                family.empty_regions = False
            family.classes_ = getattr(self, "classes_", None)
            family._fit(Z, y, rng)
        self.member_families_ = np.repeat(list(self.families_), counts)
        self.family_weights_ = dict.fromkeys(self.families_, 1 / len(counts))

    def member_weights(self, measure: str | None = None) -> Array:
        weights = super().member_weights(measure)
        for name, share in self.family_weights_.items():
            own = self.member_families_ == name
            weights[own] *= share / weights[own].sum()
        return weights

    def _members(self, Z: Array) -> Array:
        return np.concatenate([family._members(Z) for family in self.families_.values()])

    def _with_split(self, reduce: Any, members: Array, measure: str, weights: Array) -> Parts:
        parts = reduce(members, measure, weights)
        if measure not in _ADDITIVE:
            return parts
        shares = (self.member_families_ == np.array(list(self.families_))[:, None]) * weights
        means = np.tensordot(shares / shares.sum(axis=1, keepdims=True), members, 1)
        return (*parts, np.minimum(reduce(means, measure, shares.sum(axis=1))[3], parts[3]))

    def _assessment(self, parts: Parts, shape: tuple[int, ...]) -> Assessment:
        whole = super()._assessment(parts[:4], shape)
        if len(parts) == 4:
            return whole
        between = self._in_target_units((parts[0], parts[4]))[1].reshape(shape)
        return SplitAssessment(**vars(whole), between=between, within=whole.epistemic - between)


class StackClassifier(Classifier, _Stack):
    _kinds = {
        "gp": GPClassifier,
        "forest": LaplaceForestClassifier,
        "deep-ensemble": DeepEnsembleClassifier,
    }

    def _reduce(self, members: Array, measure: str, weights: Array) -> Parts:
        return self._with_split(super()._reduce, members, measure, weights)


class StackRegressor(Regressor, _Stack):
    _kinds = {
        "gp": GPRegressor,
        "forest": LaplaceForestRegressor,
        "deep-ensemble": DeepEnsembleRegressor,
    }

    def _reduce(self, members: Array, measure: str, weights: Array) -> Parts:
        return self._with_split(super()._reduce, members, measure, weights)
