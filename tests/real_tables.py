"""Figures of a model on a real table, where the true noise is unknown."""

import warnings
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import rel_entr
from scipy.stats import norm
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NearestNeighbors
from sklearn.neural_network import MLPClassifier

from uqcore.data.encoding import Encoder

TEACHERS = {
    "trees": HistGradientBoostingClassifier(max_leaf_nodes=8, max_iter=60, random_state=0),
    "network": MLPClassifier((32,), alpha=1, max_iter=150, random_state=0),
}
_MAX_CLASSES, _MIN_PROBABILITY = 20, 1e-4
_TRAINING_SHARE, _MAX_TRAINING_ROWS = 0.7, 2_000
_FEW_CATEGORIES = 20  # with more, some are rare and a new one is no surprise


@dataclass(frozen=True)
class Table:
    """Rows in random order. The first ones train a model, and the rest judge it."""

    name: str
    X: pd.DataFrame
    y: np.ndarray

    @classmethod
    def read(cls, path: Path):
        X = pd.read_csv(path)
        return cls(path.name.split(".csv")[0], X.iloc[:, :-1], X.iloc[:, -1].to_numpy())

    @property
    def task(self):
        numbers = self.y.dtype.kind in "if" and len(np.unique(self.y)) > _MAX_CLASSES
        return "regression" if numbers else "classification"

    @property
    def train(self):
        return slice(min(int(_TRAINING_SHARE * len(self.y)), _MAX_TRAINING_ROWS))

    @property
    def test(self):
        return slice(self.train.stop, None)

    def fit(self, model):
        return clone(model).fit(self.X[self.train], self.y[self.train])


def held_out_loss(fitted, table, X=None):
    """Log loss in bits, or RMSE."""
    X, y = (table.X if X is None else X)[table.test], table.y[table.test]
    if table.task == "regression":
        return np.sqrt(np.mean((fitted.predict(X) - y) ** 2))
    true = (fitted.predict_proba(X) * (y[:, None] == fitted.classes_)).sum(axis=1)
    return -np.log2(np.maximum(true, _MIN_PROBABILITY)).mean()


def coverage(fitted, table, level=0.9):
    u = fitted.assess(table.X[table.test])
    return np.mean(np.abs(table.y[table.test] - u.mean) <= norm.ppf(0.5 + level / 2) * u.total**0.5)


def taught(table, teacher):
    """The table with labels drawn from a teacher fitted to it, and their true probabilities."""
    Z = Encoder().fit_transform(table.X)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        truth = clone(teacher).fit(Z, table.y).predict_proba(Z).astype(float)
    draws = np.random.default_rng(0).random((len(Z), 1))
    return replace(table, y=(truth.cumsum(axis=1)[:, :-1] < draws).sum(axis=1)), truth


def epistemic_over_removable(model, table, truth):
    """Mean epistemic over the mean KL(truth ‖ prediction). An ideal Bayesian has 1."""
    fitted = clone(model).fit(
        table.X[table.train], table.y[table.train], classes=range(len(truth.T))
    )
    u = fitted.assess(table.X[table.test])
    removable = rel_entr(truth[table.test], np.maximum(u.mean, _MIN_PROBABILITY)).sum(axis=1)
    return u.epistemic.mean() / (removable.mean() / np.log(2))


def spoilt_rows(table):
    """The held-out rows, spoilt in each way that the table's columns allow."""
    known, new = table.X[table.train], table.X[table.test]
    numbers = [name for name in known.select_dtypes("number") if known[name].nunique() > 1]
    texts = known.select_dtypes(exclude=["number", "bool"])
    rng = np.random.default_rng(0)

    def one_cell(values):
        picked = rng.choice(list(values), len(new))
        return new.assign(**{n: new[n].where(picked != n, value) for n, value in values.items()})

    spoilt = {}
    if numbers:
        spoilt["far value"] = one_cell({n: known[n].max() + 3 * known[n].std() for n in numbers})
    if few := [name for name in texts if texts[name].nunique() <= _FEW_CATEGORIES]:
        spoilt["new category"] = one_cell(dict.fromkeys(few, "never seen"))
    if numbers:
        spoilt["blank numbers"] = new.assign(**dict.fromkeys(numbers, np.nan))
    return spoilt


def auroc(usual, odd):
    return roc_auc_score(np.arange(len(usual) + len(odd)) >= len(usual), np.r_[usual, odd])


def unfamiliar_aurocs(fitted, table):
    usual = fitted.uncertainty(table.X[table.test]).epistemic
    spoilt = spoilt_rows(table).items()
    return {way: auroc(usual, fitted.uncertainty(rows).epistemic) for way, rows in spoilt}


def left_out_class_aurocs(model, table):
    """Of epistemic, and of the distance to five neighbours: means over each class left out."""
    X, y, new, new_y = (
        part[rows] for rows in (table.train, table.test) for part in (table.X, table.y)
    )
    figures = []
    for label in np.intersect1d(y, new_y):
        kept, odd = y != label, new_y == label
        encoder = Encoder().fit(X[kept])
        neighbours = NearestNeighbors(n_neighbors=5).fit(encoder.transform(X[kept]))
        distance = neighbours.kneighbors(encoder.transform(new))[0].mean(axis=1)
        epistemic = clone(model).fit(X[kept], y[kept]).uncertainty(new).epistemic
        figures.append([auroc(score[~odd], score[odd]) for score in (epistemic, distance)])
    return np.mean(figures, axis=0)
