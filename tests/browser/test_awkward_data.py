import numpy as np
import pandas as pd
import pytest

from tests.browser.driving import choose, go, press, upload

TARGET = "<b>*y*</b>"


@pytest.mark.study
def test_a_typo_and_a_code_are_named_and_the_typo_can_be_kept(visit):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(100, 2)), columns=["$a$", "b"])
    table[TARGET] = 100 + 10 * table["$a$"] + rng.normal(size=100)
    table.loc[7, TARGET] = 9999
    table.loc[:2, "$a$"] = -999
    page = visit("?v=3&model=forest&members=5")
    upload(page, "typos.csv", table.to_csv(index=False).encode())
    assert f"Predicting {TARGET}. Its value in row 8 looks mistyped" in page.inner_text("body")
    go(page, "Check rows")
    page.get_by_role("radio", name="How the table was read").click()
    note = page.get_by_role("listitem").filter(has_text="9999 in row 8")
    assert TARGET in note.inner_text()
    assert "'$a$' has 3 cells" in page.get_by_role("listitem").filter(has_text="-999").inner_text()
    choose(page, "Use although set aside", TARGET)
    note.wait_for(state="detached")
    page.keyboard.press("Escape")
    go(page, "Explore")
    assert "mistyped" not in page.inner_text("body")
    press(page, "Uncertain rows")
    page.get_by_text("On held-out rows").wait_for()
