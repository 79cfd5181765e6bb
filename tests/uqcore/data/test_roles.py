import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_iris, load_wine

from uqcore import InputError, make_model
from uqcore.data.reading import read, read_table
from uqcore.data.roles import conform, giveaways, prepare, suggest_target, suggest_task

ROWS = 40


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "count": np.arange(1, ROWS + 1),
            "CustomerID": rng.permutation(1000)[:ROWS],
            "code": [f"K{i}" for i in range(ROWS)],
            "remark": [f"we saw {i} of them" for i in range(ROWS)],
            "site": "north",
            "void": np.nan,
            "size": rng.normal(size=ROWS),
            "year": np.arange(1980, 1980 + ROWS),
            "colour": rng.choice(["red", "blue"], ROWS),
            "sold": rng.choice(["yes", "no"], ROWS),
        }
    )


def test_what_is_set_aside_and_how_to_overrule_it(table):
    dataset = prepare(table)
    assert (dataset.y.name, dataset.classes) == ("sold", ("no", "yes"))
    assert list(dataset.X) == ["size", "year", "colour"]
    assert dataset.set_aside == {
        **dict.fromkeys(["count", "CustomerID", "code"], "identifier"),
        "remark": "free text",
        "site": "constant",
        "void": "empty",
    }
    assert list(prepare(table, keep=["count"], drop=["size"]).X) == ["count", "year", "colour"]


def test_a_counter_is_a_feature_when_there_is_no_other(table):
    assert list(prepare(table[["count", "size"]]).X) == ["count"]


def test_suggested_targets():
    rng = np.random.default_rng(0)
    bits = pd.DataFrame(rng.integers(2, size=(60, 6))).rename(columns=str)
    reals = pd.DataFrame(rng.normal(size=(60, 6))).rename(columns=str)
    assert suggest_target(bits) == suggest_target(reals) == "5"
    assert suggest_target(bits.sort_values("0")) == "0"
    assert suggest_target(reals.assign(**{"0": bits["0"]})) == "0"
    assert suggest_target(bits.rename(columns={"2": "Class"})) == "Class"
    assert suggest_target(reals.assign(id=range(60))) == "5"


@pytest.mark.parametrize(
    ("values", "task"),
    [
        (["a", "b", "c"], "classification"),
        ([*range(1, 12), 100] * 4, "classification"),
        ([0.5, 1.5] * 9, "classification"),
        ([0.5, 1.5, 2.25] * 9, "regression"),
        ([*range(60)] * 4, "regression"),
    ],
)
def test_suggested_tasks(values, task):
    assert suggest_task(pd.Series(values)) == task


def test_rows_without_a_target_leave_whole_classes():
    dataset = prepare(read_table(b"x,y\n0.1,10\n0.2,\n0.3,2\n0.4,2\n"))
    assert dataset.y.to_dict() == {0: 10, 2: 2, 3: 2}
    assert dataset.classes == (2, 10) and dataset.y.dtype == np.int64
    assert dataset.unlabelled["x"].to_dict() == {1: 0.2}
    assert "1 row without" in dataset.notes[0]


def test_spellings_of_a_label_are_merged():
    labels, genes = ["yes", "Yes ", "YES", "yes", "no"], ["AA", "Aa", "aa", "AA", "aa"]
    dataset = prepare(pd.DataFrame({"gene": genes, "y": labels}))
    assert dataset.y.tolist() == ["yes"] * 4 + ["no"]
    assert dataset.X["gene"].tolist() == genes
    assert "merged into 'yes'" in dataset.notes[0]


def test_a_class_called_none():
    frame = read_table(b"x,pain\n0.1,None\n0.2,mild\nNA,None\n")
    assert prepare(frame).classes == ("None", "mild")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"target": "site"}, "only one value, 'north'"),
        ({"target": "void"}, "is empty"),
        ({"target": "code"}, "an identifier"),
        ({"target": "count"}, "an identifier"),
        ({"target": "color"}, "did you mean 'colour'"),
        ({"task": "regression"}, "choose classification"),
        ({"target": "sold", "drop": ["count", "size", "year", "colour"]}, "No column is left"),
    ],
)
def test_sentences(table, arguments, said):
    with pytest.raises(InputError, match=said):
        prepare(table, **arguments)


def test_one_row_and_too_many_classes(table):
    with pytest.raises(InputError, match="1 row;"):
        prepare(table[:1])
    many = pd.DataFrame({"x": np.linspace(0, 1, 303), "y": [*range(101)] * 3})
    with pytest.raises(InputError, match="101 classes"):
        prepare(many, task="classification")
    assert len(prepare(many[many["y"] < 50], "y", "classification").classes) == 50


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer])
def test_only_leaks_give_the_class_away(load):
    frame = load(as_frame=True).frame
    frame["word"] = "class " + frame["target"].astype(str)
    frame["score"] = frame["target"] + np.random.default_rng(0).random(len(frame)) / 2
    assert giveaways(prepare(frame)) == ["word", "score"]


def test_only_leaks_give_a_number_away():
    x, noise = np.random.default_rng(0).normal(size=(2, 300))
    y = x + noise / 10
    assert giveaways(prepare(pd.DataFrame({"x": x, "e": np.exp(y), "y": y}))) == ["e"]


TRAINING = b"""kind,size,code,day,region
a,1.5,007,2024-01-01,NA
b,2.5,x1,2024-02-01,EU
a,3.5,x2,2024-03-01,AS
b,4.5,x1,2024-04-01,EU
"""


@pytest.mark.parametrize(
    "new",
    [
        b"region,extra,day,code,size\nNA,1,2024-01-01,007,1.5\n",
        b"Region;Day;Code;Size\nna;1 Jan 2024;7;1,5\n",
        b"a,1.5,007,2024-01-01,NA\n",
        b"1.5,007,2024-01-01,NA\n",
    ],
)
def test_one_new_row_takes_the_training_kinds(new):
    dataset = prepare(read_table(TRAINING), "kind")
    rows = conform(read(new), dataset)
    pd.testing.assert_frame_equal(rows, dataset.X[:1])
    assert make_model("forest", n_members=2).fit(dataset.X, dataset.y).predict(rows).shape == (1,)


def test_new_rows_with_gaps_news_and_mistakes():
    dataset = prepare(read_table(TRAINING), "kind")
    row = conform(read(b"size,code,day,region\nn.d.,new,,?\n"), dataset).iloc[0]
    assert row.isna().tolist() == [True, False, True, True] and row["code"] == "new"
    assert conform(dataset.X[::-1], dataset)["size"].tolist() == [4.5, 3.5, 2.5, 1.5]
    with pytest.raises(InputError, match="column 'day'"):
        conform(dataset.X.drop(columns="day"), dataset)
    with pytest.raises(InputError, match="'size' held numbers"):
        conform(dataset.X.assign(size="large"), dataset)
    with pytest.raises(InputError, match="no header and 2 columns"):
        conform(read(b"1,2\n"), dataset)
