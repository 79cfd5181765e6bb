import numpy as np
import pandas as pd
import pytest

import uqcore as uq
from uqcore.input_checks import check_target


@pytest.mark.parametrize(
    ("y", "classes", "codes", "known"),
    [
        (["b", "a", "b"], None, [1, 0, 1], ["a", "b"]),
        ([[2.0], [1.0]], None, [1, 0], [1, 2]),
        (pd.Series(["y", "x"], dtype="category"), None, [1, 0], ["x", "y"]),
        (["c"], ["c", "a", "b"], [2], ["a", "b", "c"]),
        ([0.5, 1.5], [0.5, 1.5], [0, 1], [0.5, 1.5]),
    ],
)
def test_labels_become_indices_into_the_sorted_classes(y, classes, codes, known):
    assert [part.tolist() for part in check_target(y, "classification", classes)] == [codes, known]


@pytest.mark.parametrize(
    ("y", "task", "options", "words"),
    [
        (None, "regression", {}, "requires y"),
        ([], "regression", {}, "one column"),
        ([[0, 1], [1, 0]], "classification", {}, "one column"),
        ([0, 1], "classification", {"rows": 3}, "There are 3 rows"),
        (["a", None], "classification", {}, "blanks"),
        (["a", "a"], "classification", {}, "only one class"),
        ([0.5, 1], "classification", {}, "fractions"),
        ([0, 7], "classification", {"classes": [0, 1]}, "label 7 is not among"),
        ([1, np.inf], "regression", {}, "finite numbers"),
        (["1", "a"], "regression", {}, "finite numbers"),
        ([1j, 2], "regression", {}, "Complex"),
        ([3, 3], "regression", {}, "same in every row"),
    ],
)
def test_a_bad_target_is_explained(y, task, options, words):
    with pytest.raises(uq.InputError, match=words):
        check_target(y, task, **options)


def test_an_unfitted_model_resolves_its_measure():
    assert uq.make_model().check_measure(None, 3) == "entropy"
    assert uq.make_model(task="regression").check_measure(None, 0) == "variance"
    assert uq.make_model("forest").check_measure("likelihood", 2) == "likelihood"


@pytest.mark.parametrize(
    ("name", "measure", "classes", "words"),
    [
        ("gp", "luck", 2, "no measure called"),
        ("gp", "likelihood", 2, "does not apply to GPClassifier"),
        ("forest", "likelihood", 3, "at most 2 classes"),
    ],
)
def test_an_unfitted_model_refuses_a_measure(name, measure, classes, words):
    with pytest.raises(uq.InputError, match=words):
        uq.make_model(name).check_measure(measure, classes)
