from dataclasses import replace

import pandas as pd
import pytest

import uqcore as uq
from uqcore.data.editing import Point, edit
from uqcore.data.features import Feature, FeatureSet, add_noise, by_information

DATA = uq.WORLDS["diagnosis"].sample(200)
BOTH = tuple(DATA.X.columns)
DERIVED = [Feature("square", BOTH[:1]), Feature("product", BOTH), Feature("sine", BOTH[1:])]


def test_derived_features_are_free_of_units():
    moved = DATA.X * 1000 + 1.7e9
    plain = FeatureSet(DERIVED, DATA.X)(DATA.X)
    pd.testing.assert_frame_equal(FeatureSet(DERIVED, moved)(moved), plain, atol=1e-6)
    assert list(plain) == ["temperature²", "temperature × blood test", "sin(blood test)"]
    assert plain["temperature²"].mean() == pytest.approx(1)


def test_a_derived_name_never_replaces_a_column():
    X = pd.DataFrame({"a": [1.0, 3.0], "a²": [7.0, 8.0]})
    made = FeatureSet([Feature("column", ("a²",)), Feature("square", ("a",))], X)(X)
    assert made.to_numpy().tolist() == [[7, 1], [8, 1]]


def test_noise_keeps_its_values_when_rows_are_added():
    noise = [Feature("noise", (f"noise {i}",)) for i in (1, 2)]
    few, many = add_noise(DATA.X[:20], noise), add_noise(DATA.X, noise)
    pd.testing.assert_frame_equal(few, many[:20])
    assert abs(many["noise 1"].corr(many["noise 2"])) < 0.2


def test_the_informative_columns_come_first():
    data = uq.WORLDS["xor"].sample(600)
    X = add_noise(data.X, [Feature("noise", (f"n{i}",)) for i in range(8)])
    assert set(by_information(replace(data, X=X.iloc[:, ::-1]))[:2]) == {"x1", "x2"}


def test_a_painted_point_borrows_hidden_columns_from_its_class():
    painted = [Point(label, (("temperature", 37.5),)) for label in ("ill", "healthy", "ill")]
    edited = edit(DATA, painted, erased=[0, -3])
    assert list(edited.X.index) == [*range(1, 200), -1, -2]
    assert edited.X.loc[-1, "temperature"] == 37.5
    assert edited.X.loc[-1, "blood test"] > 33 > edited.X.loc[-2, "blood test"]
    assert list(edit(DATA, painted, blank=True).y) == ["ill", "healthy", "ill"]
