"""The leaves of many trees under one numbering, and fast averages over them."""

from typing import Any

import numpy as np

from ..blocks import by_blocks
from ..results import Array
from .grid import Grid

_BLOCK_ROWS = 4_096  # points that pass through all the trees together


class Leaves:
    """scikit-learn's ``tree_`` objects, with their nodes numbered one tree after another."""

    def __init__(self, trees: list[Any]) -> None:
        self.trees = trees
        self.counts = np.array([tree.node_count for tree in trees])
        self.roots = np.cumsum(self.counts) - self.counts
        self.nodes = int(self.counts.sum())
        shift = np.repeat(self.roots, self.counts)
        self.is_leaf = self._joined("children_left") < 0
        self.left = self._joined("children_left") + shift
        self.right = self._joined("children_right") + shift
        self.feature = self._joined("feature")
        self.threshold = self._joined("threshold")

    def _joined(self, name: str) -> Array:
        return np.concatenate([getattr(tree, name) for tree in self.trees])

    def values(self) -> Array:
        """(nodes, outputs): the mean target in each node."""
        return self._joined("value")[:, :, 0]

    def sizes(self) -> Array:
        return self._joined("weighted_n_node_samples")

    def impurities(self) -> Array:
        return self._joined("impurity")

    def of(self, Z: Array) -> Array:
        """(trees, points): the leaf that each point falls into."""
        return np.array([tree.apply(Z) for tree in self.trees]) + self.roots[:, None]

    def average_at(self, Z: Array, table: Array, weights: Array) -> Array:
        """(points, columns): the trees' weighted average of a table with one row a node."""
        shares = np.split(table * np.repeat(weights, self.counts)[:, None], self.roots[1:])

        def work(block: slice) -> tuple[Array]:
            points = Z[block]
            sums = np.zeros((len(points), table.shape[1]))
            for tree, share in zip(self.trees, shares, strict=True):
                sums += share.take(tree.apply(points), axis=0)
            return (sums,)

        return by_blocks(work, len(Z), _BLOCK_ROWS)[0]

    def average_on(self, grid: Grid, table: Array, weights: Array) -> Array:
        """``average_at`` for a map's cells, without visiting them tree by tree.

        On a map a leaf is a rectangle. Its row of the table goes to the four corners with
        alternating signs, and a cumulative sum along each axis fills it in.
        """
        boxes = self._rectangles(grid)
        if boxes is None:
            return self.average_at(grid.points(), table, weights)
        leaves, (x0, x1, y0, y1) = boxes
        height, width = grid.shape
        stride = width + 1
        corners = np.concatenate([y * stride + x for y in (y0, y1) for x in (x0, x1)])
        shares = (table[leaves] * np.repeat(weights, self.counts)[leaves, None]).T
        signed = np.hstack([shares, -shares, -shares, shares])
        sums = np.array([np.bincount(corners, row, (height + 1) * stride) for row in signed])
        sums = sums.reshape(-1, height + 1, stride).cumsum(axis=1).cumsum(axis=2)
        return sums[:, :-1, :-1].reshape(len(sums), -1).T

    def _rectangles(self, grid: Grid) -> tuple[Array, Array] | None:
        """Each leaf's cells as x0 ≤ column < x1, y0 ≤ row < y1; None unless the axes ascend."""
        on_y = grid.follows_y
        cut = np.zeros(self.nodes, dtype=int)
        for feature, vertical in enumerate(on_y):
            axis = (grid.along_y if vertical else grid.along_x)[:, feature].astype(float)
            if (np.diff(axis) < 0).any():
                return None
            splits = self.feature == feature
            cut[splits] = np.searchsorted(axis, self.threshold[splits], side="right")
        box = np.zeros((self.nodes, 4), dtype=int)
        box[self.roots] = 0, grid.shape[1], 0, grid.shape[0]
        level = self.roots
        while len(level := level[~self.is_leaf[level]]):
            left, right = self.left[level], self.right[level]
            low = 2 * on_y[self.feature[level]]
            at = np.clip(cut[level], box[level, low], box[level, low + 1])
            box[left] = box[right] = box[level]
            box[left, low + 1] = box[right, low] = at
            level = np.concatenate([left, right])
        leaves = np.flatnonzero(self.is_leaf)
        return leaves, box[leaves].T
