import io

import pandas as pd

from tests.browser.driving import ROOT, download, drawn, go, upload


def test_unfamiliar_rows_are_summed_up_and_named(visit):
    table = pd.read_csv(ROOT / "sample_data" / "penguins.csv").dropna()
    table = table.rename(columns={"island": "*island*"})
    page = visit("?v=3&model=linear")
    upload(page, "penguins.csv", table.to_csv(index=False).encode())
    go(page, "Check rows")
    page.get_by_text(f"of {len(table)} rows").filter(has_text="unfamiliar").wait_for()
    page.get_by_text("Score new rows").click()
    drawn(page)
    new = table[:10].assign(**{"*island*": "Elsewhere"})
    upload(page, "new.csv", new.to_csv(index=False).encode(), area="stMain")
    assert "10 of 10 rows are unfamiliar, because '*island*' holds" in page.inner_text("body")
    scored = pd.read_csv(io.BytesIO(download(page, "Download the scored rows")))
    assert set(scored.unfamiliar) == {"*island*: 'Elsewhere' never seen"}
