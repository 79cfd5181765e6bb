"""Toy worlds whose truth is known exactly.

Every world with classes is a mixture of Gaussians with independent coordinates; a moon or a
spiral is a chain of them. So p(y | x) is exact, given both features or only one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.special import softmax

from ..blocks import by_blocks
from ..errors import InputError
from ..results import Array, Task
from .dataset import Dataset

_BLOCK_VALUES = 100_000  # points × blobs held in memory at one time
_QUADRATURE_NODES = 400  # of the midpoint rule that integrates out a hidden feature


def _streams(seed: int, count: int) -> list[np.random.Generator]:
    """One stream for each quantity, so that more rows leave the earlier ones as they are."""
    return np.random.default_rng(seed).spawn(count)


@dataclass(frozen=True, eq=False)
class ClassWorld:
    """A toy world whose classes are mixtures of Gaussian blobs in a plane.

    Attributes
    ----------
    title : str
        The name shown to users.
    story : str
        What the world demonstrates.
    centres : dict of str to ndarray of shape (blobs, 2)
        For each class, in alphabetical order, the centres of its blobs.
    spread : float or (float, float)
        The blobs' standard deviation, or one for each feature, in the features' units.
    columns : tuple of str
        The names of the features.
    target : str
        The name of the target.
    classes : tuple of str
        The labels.
    task : str
        ``"classification"``.
    """

    task: ClassVar[Task] = "classification"

    title: str
    story: str
    centres: dict[str, Array]
    spread: float | tuple[float, float]
    columns: tuple[str, ...] = ("x1", "x2")
    target: str = "class"

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(self.centres)

    def _blobs(self, noise: float, balance: float) -> tuple[Array, Array, Array, Array]:
        if not (noise > 0 and 0 < balance < 1):
            raise InputError("A world's noise must be above 0, and its balance between 0 and 1.")
        sizes = np.array([len(centres) for centres in self.centres.values()])
        owner = np.repeat(np.arange(len(sizes)), sizes)
        share = np.where(owner == 0, balance, 1 - balance) / sizes[owner]
        spread = noise * np.broadcast_to(self.spread, 2)
        return np.vstack(list(self.centres.values())), spread, owner, share / share.sum()

    def sample(self, rows: int, noise: float = 1.0, balance: float = 0.5, seed: int = 0) -> Dataset:
        """Draw labelled rows.

        Parameters
        ----------
        rows : int
            The number of rows.
        noise : float, default 1.0
            A factor on the blobs' standard deviation.
        balance : float, default 0.5
            The first class is balance / (1 − balance) times as common as each other class.
        seed : int, default 0
            With the same seed and more rows, the earlier rows come first, unchanged.

        Returns
        -------
        Dataset
            ``X`` of shape (rows, 2) and ``y`` of shape (rows,).

        Examples
        --------
        >>> data = WORLDS["three"].sample(100)
        >>> data.X.shape, data.classes
        ((100, 2), ('A', 'B', 'C'))
        """
        centres, spread, owner, share = self._blobs(noise, balance)
        pick, scatter = _streams(seed, 2)
        blob = np.searchsorted(share.cumsum()[:-1], pick.random(rows))
        X = centres[blob] + spread * scatter.normal(size=(rows, 2))
        y = pd.Series(np.array(self.classes)[owner[blob]], name=self.target)
        return Dataset(pd.DataFrame(X, columns=list(self.columns)), y, self.task, self.classes)

    def truth(self, X: pd.DataFrame, noise: float = 1.0, balance: float = 0.5) -> Array:
        """Compute the exact class probabilities p(y | x).

        Parameters
        ----------
        X : DataFrame of shape (points, features)
            All or some of the world's ``columns``. Those that it lacks are marginalised out.
        noise : float, default 1.0
            A factor on the blobs' standard deviation.
        balance : float, default 0.5
            The first class is balance / (1 − balance) times as common as each other class.

        Returns
        -------
        ndarray of shape (points, classes)
            Probabilities, in the order of ``classes``.

        Examples
        --------
        >>> WORLDS["gaussians"].truth(pd.DataFrame({"x1": [0], "x2": [0]}))
        array([[0.5, 0.5]])
        """
        centres, spread, owner, share = self._blobs(noise, balance)
        known = [i for i, column in enumerate(self.columns) if column in X]
        points = X[[self.columns[i] for i in known]].to_numpy(float) / spread[known]
        centres = centres[:, known] / spread[known]
        belongs = np.eye(len(self.classes))[owner]

        def work(block: slice) -> tuple[Array]:
            distances = cdist(points[block], centres, "sqeuclidean")
            return (softmax(np.log(share) - distances / 2, axis=1) @ belongs,)

        return by_blocks(work, len(points), _BLOCK_VALUES // len(centres))[0]


@dataclass(frozen=True, eq=False)
class NumberWorld:
    """A toy world with a numeric target and Gaussian noise. Features are uniform from -3 to 3.

    Attributes
    ----------
    title : str
        The name shown to users.
    story : str
        What the world demonstrates.
    mean : callable
        Maps one array for each feature to the target's mean.
    deviation : callable
        Maps the same arrays to the noise's standard deviation, in the target's unit.
    gap : (float, float)
        An interval of the first feature in which no rows are drawn.
    columns : tuple of str
        The names of the features.
    target : str
        The name of the target.
    classes : tuple
        Empty.
    task : str
        ``"regression"``.
    """

    task: ClassVar[Task] = "regression"
    classes: ClassVar[tuple[str, ...]] = ()

    title: str
    story: str
    mean: Callable[..., Array]
    deviation: Callable[..., Array]
    gap: tuple[float, float]
    columns: tuple[str, ...] = ("x",)
    target: str = "y"

    def _features(self, uniform: Array) -> Array:
        start, end = self.gap
        X = 6 * uniform - 3
        X[:, 0] = (6 - (end - start)) * uniform[:, 0] - 3
        X[X[:, 0] > start, 0] += end - start
        return X

    def sample(self, rows: int, noise: float = 1.0, balance: float = 0.5, seed: int = 0) -> Dataset:
        """Draw labelled rows.

        Parameters
        ----------
        rows : int
            The number of rows.
        noise : float, default 1.0
            A factor on the noise's standard deviation.
        balance : float, default 0.5
            Ignored; it gives all worlds the same signature.
        seed : int, default 0
            With the same seed and more rows, the earlier rows come first, unchanged.

        Returns
        -------
        Dataset
            ``X`` of shape (rows, features) and ``y`` of shape (rows,).
        """
        place, scatter = _streams(seed, 2)
        X = self._features(place.random((rows, len(self.columns))))
        y = self.mean(*X.T) + noise * self.deviation(*X.T) * scatter.normal(size=rows)
        frame = pd.DataFrame(X, columns=list(self.columns))
        return Dataset(frame, pd.Series(y, name=self.target), self.task)

    def truth(self, X: pd.DataFrame, noise: float = 1.0, balance: float = 0.5) -> Array:
        """Compute the exact mean and variance of y given x.

        What a missing column would have explained counts as noise.

        Parameters
        ----------
        X : DataFrame of shape (points, features)
            All or some of the world's ``columns``. Those that it lacks are marginalised out.
        noise : float, default 1.0
            A factor on the noise's standard deviation.
        balance : float, default 0.5
            Ignored; it gives all worlds the same signature.

        Returns
        -------
        ndarray of shape (points, 2)
            The mean, in the target's unit, then the variance, in that unit squared.
        """
        nodes = 1 if all(column in X for column in self.columns) else _QUADRATURE_NODES
        steps = (np.arange(nodes) + 0.5) / nodes
        hidden = self._features(np.repeat(steps[:, None], len(self.columns), axis=1))
        values = np.broadcast_arrays(
            *(
                X[column].to_numpy(float)[:, None] if column in X else hidden[None, :, i]
                for i, column in enumerate(self.columns)
            )
        )
        means, variances = self.mean(*values), (noise * self.deviation(*values)) ** 2
        moments = np.column_stack([means.mean(axis=1), variances.mean(axis=1) + means.var(axis=1)])
        return np.broadcast_to(moments, (len(X), 2))


World = ClassWorld | NumberWorld


def _points(*points: Sequence[float]) -> Array:
    return np.array(points, dtype=float)


def _arc(radius: float | Array, start: float, end: float, blobs: int) -> Array:
    """Blobs along an arc about the origin, from one angle to another in turns."""
    angle = 2 * np.pi * np.linspace(start, end, blobs)
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _spiral(phase: float) -> Array:
    along = np.sqrt(np.linspace(0.03, 1, 70))  # equal steps along the arm
    angle = 2 * np.pi * (phase + 1.1 * along)
    return 3 * along[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])


WORLDS: dict[str, World] = {
    "diagnosis": ClassWorld(
        "Diagnosis: one test or two",
        "Temperature alone cannot tell ill from healthy. A blood test can.",
        {"healthy": _points([37.3, 20]), "ill": _points([37.8, 46])},
        (0.5, 5.0),
        ("temperature", "blood test"),
        "patient",
    ),
    "gaussians": ClassWorld(
        "Two Gaussians",
        "Two clouds overlap. Between them, no number of rows settles the class.",
        {"A": _points([-1, -0.5]), "B": _points([1, 0.5])},
        1.0,
    ),
    "moons": ClassWorld(
        "Moons",
        "Two crescents interlock, so no straight line separates them.",
        {
            "A": _arc(1, 0, 0.5, 24) + np.array([-0.5, -0.25]),
            "B": _arc(1, 0.5, 1, 24) + np.array([0.5, 0.25]),
        },
        0.25,
    ),
    "rings": ClassWorld(
        "Rings",
        "One class surrounds the other. Squared features make it easy.",
        {"A": _arc(1, 0, 23 / 24, 24), "B": _arc(2.2, 0, 47 / 48, 48)},
        0.35,
    ),
    "xor": ClassWorld(
        "XOR",
        "Each feature alone says nothing. Their product says nearly everything.",
        {"A": _points([-1, -1], [1, 1]), "B": _points([-1, 1], [1, -1])},
        0.6,
    ),
    "spirals": ClassWorld(
        "Spirals",
        "A fine pattern that looks like noise until there are enough rows.",
        {"A": _spiral(0), "B": _spiral(0.5)},
        0.33,
    ),
    "gap": ClassWorld(
        "Clusters with a gap",
        "Two sites were surveyed, and nothing between them.",
        {"A": _points([-3, -0.7], [3, -0.7]), "B": _points([-3, 0.7], [3, 0.7])},
        (0.5, 0.7),
    ),
    "three": ClassWorld(
        "Three classes",
        "Three clouds meet in the middle, where all three are equally likely.",
        dict(zip("ABC", _arc(1.4, 0.25, 0.25 + 2 / 3, 3)[:, None], strict=True)),
        0.85,
    ),
    "five": ClassWorld(
        "Five classes",
        "Five clouds in a circle, each overlapping its neighbours.",
        dict(zip("ABCDE", _arc(2.2, 0.25, 0.25 + 4 / 5, 5)[:, None], strict=True)),
        0.7,
    ),
    "newcomer": ClassWorld(
        "A newcomer far away",
        "Two classes overlap. Erase the third, and see whether the model suspects it.",
        {"A": _points([-1, 0]), "B": _points([1, 0]), "C": _points([6, 3])},
        0.7,
    ),
    "coins": ClassWorld(
        "Two fair coins",
        "Neither the coin nor the force of the flip says anything: all of the doubt is noise.",
        {"heads": _points([1, 5], [2, 5]), "tails": _points([1, 5], [2, 5])},
        (0.03, 1.0),
        ("coin", "force"),
        "side",
    ),
    "wave": NumberWorld(
        "Wave (regression)",
        "The noise grows from left to right, and one stretch was never measured.",
        lambda x: np.sin(2 * x) + 0.3 * x,
        lambda x: 0.08 + 0.5 / (1 + np.exp(-1.5 * x)),
        gap=(-1.2, 0.2),
    ),
    "burst": NumberWorld(
        "Burst (regression)",
        "A steady trend with one turbulent stretch and one unmeasured stretch.",
        lambda x: 0.5 * x + np.exp(-((x + 1) ** 2)),
        lambda x: 0.12 + 0.6 * np.exp(-1.5 * (x + 1.2) ** 2),
        gap=(0.8, 2.0),
    ),
    "hills": NumberWorld(
        "Hills (regression)",
        "A landscape measured precisely in the south, roughly in the north, and not in one strip.",
        lambda x1, x2: np.sin(1.2 * x1) + np.cos(x2),
        lambda x1, x2: 0.1 + 0.5 / (1 + np.exp(-1.5 * x2)),
        gap=(-0.4, 1.2),
        columns=("x1", "x2"),
    ),
}
