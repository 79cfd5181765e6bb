import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import uqcore as uq

SAMPLES = Path(__file__).parents[2] / "sample_data"
PENGUINS = str(SAMPLES / "penguins.csv")


def test_score_gives_one_row_for_each_input_row(run):
    code, out, err = run("score", SAMPLES / "churn.csv", "--target", "outcome")
    given, scored = pd.read_csv(SAMPLES / "churn.csv"), pd.read_csv(io.BytesIO(out))
    assert code == 0
    assert list(scored)[7:] == [
        "prediction",
        "total",
        "aleatoric",
        "epistemic",
        "p(left)",
        "p(stayed)",
        "unfamiliar",
        "decision",
        "set",
    ]
    pd.testing.assert_frame_equal(scored[list(given)], given)
    np.testing.assert_allclose(scored.total, scored.aleatoric + scored.epistemic, atol=1e-5)
    assert scored.prediction.notna().all()
    assert "customer_id" in err


def test_own_rows_are_scored_out_of_fold(run):
    rng = np.random.default_rng(0)
    pd.DataFrame(rng.random((200, 3))).add_prefix("x").assign(y=rng.choice(["a", "b"], 200)).to_csv(
        "noise.csv", index=False
    )
    scored = pd.read_csv(
        io.BytesIO(run("score", "noise.csv", "--target", "y", "--model", "forest")[1])
    )
    assert (scored.prediction == scored.y).mean() < 0.62


def test_new_rows_match_the_python_api(run):
    table = pd.read_csv(PENGUINS)
    new = table.drop(columns="species").iloc[::-9, ::-1].assign(total="=1+1", island="Elsewhere")
    new.to_csv("new.csv", index=False, sep=";", decimal=",")
    assert run("score", PENGUINS, "--target", "species", "--predict", "new.csv", "-o", "out.csv")[
        :2
    ] == (0, b"")
    scored = pd.read_csv("out.csv")
    expected = (
        uq.make_model("stack").fit(table.drop(columns="species"), table.species).uncertainty(new)
    )
    np.testing.assert_allclose(scored.epistemic, expected.epistemic, atol=1e-5)
    assert set(scored.total_input) == {"'=1+1"}


@pytest.mark.parametrize(("model", "effect"), [("gp", "raises"), ("forest", "may not show")])
def test_unfamiliar_cells_are_named_and_summed_up(run, model, effect):
    table = pd.read_csv(PENGUINS).dropna().rename(columns={"island": "=island"})
    table.to_csv("old.csv", index=False)
    new = table[::10].reset_index(drop=True)
    new.loc[:4, "=island"] = "Elsewhere"
    new.to_csv("new.csv", index=False)
    _, out, err = run(
        "score", "old.csv", "--target", "species", "--model", model, "--predict", "new.csv"
    )
    texts = pd.read_csv(io.BytesIO(out), keep_default_na=False).unfamiliar.tolist()
    assert texts == ["'=island: 'Elsewhere' never seen"] * 5 + [""] * (len(new) - 5)
    assert f"5 of {len(new)} rows are unfamiliar, because '=island' holds a category" in err
    assert effect in err


def test_own_rows_with_and_without_a_target_can_be_unfamiliar(run):
    table = pd.read_csv(PENGUINS).dropna().reset_index(drop=True)
    table.loc[7, "island"], table.loc[20, ["island", "species"]] = "Lone", ["Far", None]
    table.to_csv("own.csv", index=False)
    _, out, err = run("score", "own.csv", "--target", "species", "--model", "linear")
    texts = pd.read_csv(io.BytesIO(out)).unfamiliar
    assert texts[[7, 20]].tolist() == ["island: 'Lone' never seen", "island: 'Far' never seen"]
    assert f"{texts.count()} of {len(table)} rows are unfamiliar" in err


def test_regression(run):
    scored = pd.read_csv(
        io.BytesIO(run("score", SAMPLES / "deliveries.csv", "--target", "minutes")[1])
    )
    assert ((scored.minutes - scored.prediction) ** 2 / scored.total).mean() == pytest.approx(
        1, abs=0.25
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["nowhere.csv"], "nowhere.csv"),
        ([PENGUINS, "--target", "specie"], "did you mean 'species'"),
        ([PENGUINS, "--model", "oracle"], "oracle"),
        ([PENGUINS, "--measure", "likelihood"], "does not apply"),
        ([PENGUINS, "--members", "0"], "--members"),
        ([PENGUINS, "--target", "body_mass_g", "--model", "parzen"], "cannot do regression"),
        ([PENGUINS, "--predict", SAMPLES / "churn.csv"], "'island'"),
        (["out.csv"], "never overwritten"),
    ],
)
def test_a_mistake_is_one_line_and_harms_no_file(run, tmp_path, arguments, words):
    Path("out.csv").write_text("precious")
    code, out, err = run("score", *arguments, "-o", "out.csv")
    assert (code > 0, out, err.count("\n")) == (True, b"", 1)
    assert words in err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_the_app_does_not_start_on_a_bad_target(run):
    code, _, err = run(PENGUINS, "--target", "colour")
    assert code == 1
    assert "no column 'colour'" in err


def test_the_talks_experiment(run):
    code, out, _ = run("rejection", SAMPLES / "churn.csv", "-o", "chart.html")
    rows = [line.split() for line in out.decode().splitlines()[1:]]
    assert (code, len(rows)) == (0, 4)
    assert all(
        float(half) > float(start) for _, kind, start, half, _ in rows if kind == "aleatoric"
    )
    assert Path("chart.html").stat().st_size > 1e6
