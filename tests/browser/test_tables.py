import pandas as pd

from tests.browser.driving import APP, ROOT, choose, serving, settle, upload

PENGUINS = ROOT / "sample_data" / "penguins.csv"
NAMES = ["Petal.Len", "width [cm]", "a:b", "*x*", "<b>y</b>", "%{z}", "$p$"]


def table(labels, names=("a", "b")):
    rows = [
        [*((i * (7 + 2 * j)) % 31 / 4 for j in range(len(names))), labels[i * 7 % 31 > 14]]
        for i in range(62)
    ]
    return pd.DataFrame(rows, columns=[*names, "class"]).to_csv(index=False).encode()


def legend(page):
    return page.locator(".uq-toolbar :has(> canvas)").all_inner_texts()


def go(page, name):
    page.get_by_test_id("stHeader").get_by_role("link", name=name).click()
    settle(page)


def test_an_upload_gives_maps_and_a_bad_one_keeps_them(visit):
    page = visit()
    upload(page, "penguins.csv", PENGUINS.read_bytes())
    assert legend(page) == ["Adelie", "Chinstrap", "Gentoo"]
    assert "bill" not in page.url
    upload(page, "photo.csv", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    assert page.get_by_test_id("stAlert").is_visible()
    assert legend(page) == ["Adelie", "Chinstrap", "Gentoo"]
    choose(page, "Target", "sex")
    assert legend(page) == ["female", "male"]
    page.reload()
    settle(page)
    assert "Upload it again" in page.get_by_test_id("stAlert").inner_text()


def test_two_visitors_with_the_same_file_name_see_only_their_own(visit):
    first, second = visit(), visit()
    upload(first, "data.csv", table(["ant", "bee"]))
    upload(second, "data.csv", table(["cat", "dog"]))
    choose(first, "Model", "Forest")
    assert (legend(first), legend(second)) == (["ant", "bee"], ["cat", "dog"])
    upload(first, "data.csv", table(["elk", "fox"]))
    assert legend(first) == ["elk", "fox"]


def test_names_stay_text(visit):
    page, labels = visit(), ["![i](x.png) :smile:", "<i>a</i> -> www.b.org"]
    upload(page, "*odd*.csv", table(labels, NAMES))
    pills = page.locator(
        ".st-key-features [data-testid=stButtonGroup] [data-testid=stMarkdownContainer]"
    )
    assert [text.replace("\u2060", "") for text in pills.all_inner_texts()][-7:] == NAMES
    assert legend(page) == labels
    for name in NAMES[3:]:
        choose(page, "Across", name)
        assert page.locator(".xtitle").first.text_content() == name
    go(page, "Check rows")
    assert page.locator(".legendtext").all_text_contents() == labels


def test_an_ambiguous_file_can_be_settled(visit):
    page = visit()
    rows = [f"{i % 9 + 1}.{100 + i * 37 % 800};{'ab'[i % 9 > 4]}" for i in range(40)]
    upload(page, "prices.csv", "\n".join(["price;class", *rows]).encode())
    assert "decimal mark" in page.get_by_test_id("stAlert").inner_text()
    go(page, "Check rows")
    choose(page, "Decimal mark", "comma")
    assert legend(page) == ["a", "b"]


def test_rows_are_linked_and_can_be_downloaded(visit):
    page = visit("rows?source=iris")
    box = page.locator(".uq-chart .trace").nth(1).locator(".point").nth(33).bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    settle(page)
    assert "Held at row 84" in page.locator(".uq-caption").inner_text()
    page.get_by_role("button", name="Clear the selection").click()
    settle(page)
    box = page.get_by_test_id("stDataFrame").bounding_box()
    page.mouse.click(box["x"] + 15, box["y"] + 48)
    settle(page)
    with page.expect_download() as saved:
        page.get_by_role("button", name="Download the scored rows").click()
    scored = pd.read_csv(saved.value.path())
    assert len(scored) == 150
    assert f"Held at row {scored.total.idxmax() + 1}:" in page.locator(".uq-caption").inner_text()


def test_the_command_opens_a_file(visit):
    with serving([*APP, str(PENGUINS), "--target", "island"]) as (url, _):
        page = visit(url)
        assert legend(page) == ["Biscoe", "Dream", "Torgersen"]
        page.close()
