"""The uncertainty of a scikit-learn ensemble that is already fitted."""

from typing import Any

import numpy as np
from sklearn.ensemble import BaggingClassifier, ExtraTreesClassifier, RandomForestClassifier
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.validation import check_is_fitted, validate_data

from ..blocks import by_blocks
from ..errors import InputError
from ..input_checks import as_input_error
from ..measures import decompose
from ..results import Array, Assessment
from .bagging import member_probabilities

# Members × points × classes at one time. Large, as each block calls every member's ``predict``.
_BLOCK_VALUES = 1_000_000


def decompose_ensemble(
    fitted: Any, X: Any, measure: str = "entropy", *, laplace: bool = True
) -> Assessment:
    """Split the uncertainty of a forest or bagging classifier, without fitting it again.

    Parameters
    ----------
    fitted : RandomForestClassifier, ExtraTreesClassifier or BaggingClassifier
        It may be the last step of a Pipeline.
    X : array-like or DataFrame of shape (points, features)
        Whatever its ``predict`` takes.
    measure : str, default "entropy"
        A name in ``MEASURES`` that needs only members.
    laplace : bool, default True
        Whether a leaf with n rows, n_k of class k, predicts (n_k + 1) / (n + K). Without that,
        fully grown trees report no aleatoric uncertainty at all. With it, the result's ``mean``
        is less extreme than the ensemble's own ``predict_proba``.

    Returns
    -------
    Assessment
        ``total``, ``aleatoric`` and ``epistemic`` of shape (points,), in the measure's unit, and
        the members' mean probabilities as ``mean``, of shape (points, classes).

    Examples
    --------
    >>> forest = RandomForestClassifier(bootstrap=False).fit([[0], [0], [1], [1]], list("aabb"))
    >>> decompose_ensemble(forest, [[0]]).mean
    array([[0.75, 0.25]])
    """
    with as_input_error():
        ensemble, table = _unwrapped(fitted, X)
        classes, members = len(ensemble.classes_), ensemble.estimators_
        subsets = getattr(ensemble, "estimators_features_", [slice(None)] * len(members))

        def predict(member: Any, points: Any) -> Array:
            probs = member_probabilities(member, points, classes)
            if not (laplace and isinstance(member, DecisionTreeClassifier)):
                return probs
            rows = member.tree_.weighted_n_node_samples[member.apply(points), None]
            return (probs * rows + 1) / (rows + classes)

        def work(block: slice) -> tuple[Array, ...]:
            points = table[block]
            pairs = zip(members, subsets, strict=True)
            probs = np.array([predict(member, points[:, subset]) for member, subset in pairs])
            u = decompose(probs, measure=measure)
            return u.total, u.aleatoric, u.epistemic, probs.mean(axis=0)

        size = _BLOCK_VALUES // (len(members) * classes)
        return Assessment(*by_blocks(work, table.shape[0], size))


def _unwrapped(fitted: Any, X: Any) -> tuple[Any, Any]:
    """Return the ensemble at the end of any pipelines, and X as its members saw it."""
    while isinstance(fitted, Pipeline):
        for _, step in fitted.steps[:-1]:
            X = X if step in (None, "passthrough") else step.transform(X)
        fitted = fitted[-1]
    if not isinstance(fitted, RandomForestClassifier | ExtraTreesClassifier | BaggingClassifier):
        raise InputError(
            "This needs a RandomForestClassifier, ExtraTreesClassifier or BaggingClassifier, "
            f"whose members each answer alone, not a {type(fitted).__name__}."
        )
    check_is_fitted(fitted)
    if getattr(fitted, "n_outputs_", 1) > 1:
        raise InputError("The ensemble predicts several targets. Fit one for each.")
    settings = {"dtype": None, "accept_sparse": "csr", "ensure_all_finite": False}
    return fitted, validate_data(fitted, X, reset=False, **settings)
