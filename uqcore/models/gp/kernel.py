"""The Gaussian process's inducing rows, chosen by their kernel."""

import numpy as np
from scipy.linalg import lapack

from ...results import Array
from ..rbf import rbf


def inducing_rows(points: Array, most: int, tolerance: float) -> tuple[Array, Array]:
    """Choose inducing rows by pivoted Cholesky; return them and their whitening matrix.

    With it, Φ(x) = k(x, rows) @ whitener gives k(x, x') ≈ Φ(x) · Φ(x').
    """
    kernel = rbf(points, points)
    np.fill_diagonal(kernel, 1 + np.linspace(1e-10, 0, len(points)))  # or rounding breaks the ties
    factor, pivots, rank, _ = lapack.dpstrf(kernel.T, tol=tolerance, overwrite_a=True)
    rank = min(rank, most)
    return pivots[:rank] - 1, np.triu(lapack.dtrtri(factor[:rank, :rank])[0])
