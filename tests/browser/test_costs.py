import io

import pandas as pd

from tests.browser.driving import ROOT, choose, download, drawn, go, upload


def enter(page, label, value):
    field = page.get_by_label(label)
    field.fill(str(value))
    field.press("Enter")
    drawn(page)


def test_costs_that_are_typed_in_decide_the_downloaded_rows(visit):
    page = visit("?v=3&model=linear")
    upload(page, "churn.csv", (ROOT / "sample_data" / "churn.csv").read_bytes())
    go(page, "Decide")
    choose(page, "Decide by", "Costs")
    page.get_by_text("Can be reviewed").click()
    drawn(page)
    enter(page, "A missed 'left' costs", 8)
    enter(page, "A false alarm costs", 1)
    finding = page.inner_text(".st-key-abstention")
    go(page, "Check rows")
    rows = pd.read_csv(io.BytesIO(download(page, "Download the scored rows")))
    rows = rows.dropna(subset="outcome")
    price = rows.outcome.map({"left": 8, "stayed": 1})
    ours, plain = (price * (rows[name] != rows.outcome) for name in ("decision", "prediction"))
    assert set(rows.decision) == {"left", "stayed"}
    assert ours.mean() < plain.mean()
    assert f"against {plain.mean():.3g} with plain predictions" in finding
