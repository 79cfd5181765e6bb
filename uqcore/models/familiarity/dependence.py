"""Cheap searches for the columns that depend on others, before a check looks at them closely."""

import numpy as np

from ...results import Array

#: Added to correlation matrices, so that those of exact relations can be inverted.
RIDGE = 1e-6
_BLOCK_COLUMNS = 512  # correlated with all others at one time
# The search for products costs rows × columns³.
_PRODUCT_ROWS, _PRODUCT_COLUMNS = 512, 32
# A product is a candidate if it leaves at most this share of what its factors leave unexplained.
_MAX_PRODUCT_SHARE = 0.5


def unit_vectors(values: Array) -> Array:
    """Centre each column of (columns, rows) and give it length 1, with blanks at its mean."""
    present = ~np.isnan(values)
    means = np.nansum(values, axis=1) / np.maximum(present.sum(axis=1), 1)
    shifted = values - means.astype(values.dtype)[:, None]
    centred = np.where(present, shifted, 0)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    return centred / np.where(lengths > 0, lengths, 1)


def most_correlated(z: Array, count: int) -> Array:
    """Choose the ``count`` unit vectors in ``z`` that are most correlated with another."""
    if len(z) <= count:
        return np.arange(len(z))
    strongest = np.empty(len(z))
    for start in range(0, len(z), _BLOCK_COLUMNS):
        block = np.abs(z[start : start + _BLOCK_COLUMNS] @ z.T)
        np.fill_diagonal(block[:, start:], 0)
        strongest[start : start + _BLOCK_COLUMNS] = block.max(axis=1)
    return np.sort(np.argsort(-strongest.round(4), kind="stable")[:count])


def most_dependent(cells: Array, count: int) -> Array:
    """Choose up to ``count`` columns, by the correlations of their values and of their sizes."""
    if len(cells) <= count:
        return np.arange(len(cells))
    z = unit_vectors(cells)
    return np.union1d(*(most_correlated(v, count // 2) for v in (z, unit_vectors(np.abs(z)))))


def likely_products(values: Array, most: int) -> Array:
    """Find columns (c, a, b) where a × b explains much of c that a and b alone do not.

    The result is (triples, 3), with the best first. Shifting or scaling a column changes nothing.
    """
    values = values[:, :_PRODUCT_ROWS]
    chosen = most_dependent(values, _PRODUCT_COLUMNS)
    z = unit_vectors(values[chosen].astype(float))
    pairs = np.column_stack(np.triu_indices(len(z), 1))
    products = unit_vectors(z[pairs[:, 0]] * z[pairs[:, 1]])
    correlations, each = z @ z.T, np.arange(len(pairs))
    # With each pair's factors partialled out: the columns' variances, and their covariances with
    # the product.
    with_factors, with_product = correlations[pairs], products @ z.T
    inverse = np.linalg.inv(correlations[pairs[:, :, None], pairs[:, None]] + RIDGE * np.eye(2))
    slopes = inverse @ with_factors
    product_on_factors = with_product[each[:, None], pairs]
    variances = 1 - np.einsum("pfc,pfc->pc", slopes, with_factors)
    covariances = with_product - np.einsum("pfc,pf->pc", slopes, product_on_factors)
    own = 1 - np.einsum("pf,pfg,pg->p", product_on_factors, inverse, product_on_factors)
    shares = 1 - covariances**2 / ((variances + RIDGE) * (own[:, None] + RIDGE))
    shares[each[:, None], pairs] = 1
    # Rounded, so that the columns' order and not their units settles a tie.
    shares = shares.round(4)
    best, least = shares.argmin(axis=0), shares.min(axis=0)
    targets = np.argsort(least, kind="stable")[:most]
    targets = targets[least[targets] <= _MAX_PRODUCT_SHARE]
    return chosen[np.column_stack([targets, pairs[best[targets]]])]
