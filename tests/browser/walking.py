"""A visitor who does things at random. Each action returns the name of what it touched."""

from urllib.parse import urlsplit

from app.state.sources import Upload
from tests.browser.driving import (
    drawn,
    go,
    open_menu,
    press,
    reload,
    scroll_to,
    spot,
    stroke,
    tool,
    upload,
)
from tests.browser.reading import controls

#: For an action that opens a whole other scene.
ANYTHING = "anything"
PAGES = {"Explore": 5, "Check rows": 3, "Compare": 2, "Decide": 2, "Share": 1, "Learn": 1}
MENUS = ("Members and seed", "Derived and noise features", "Tested on")


def _table(name, header, row, separator=","):
    rows = (separator.join(map(str, row(i))) for i in range(48))
    return Upload(name, "\n".join([header.replace(",", separator), *rows]).encode())


TABLES = [
    _table("a.csv", "u,v,kind", lambda i: (i * 7 % 31 / 4, i * 9 % 31 / 4, "xy"[i * 7 % 31 > 14])),
    _table(
        "a.csv",
        "id,when,town,*x*,floor,kind",
        lambda i: (
            f"P{i}",
            f"2024-0{i % 9 + 1}-1{i % 7}",
            ["Ay", "Be", "", "Ce"][i % 4],
            "" if i % 6 == 0 else i * 13 % 29 / 8,
            i % 5,
            ["p", "q", "r", ""][i * 37 % 101 // 28],
        ),
    ),
    _table(
        "b.csv", "u,w,z,cost", lambda i: (i % 7, f"{i * 5 % 11},5", i * 3 % 13, i * 11 % 53), ";"
    ),
    _table(
        "prices.csv",
        "price,class",
        lambda i: (f"{i % 9 + 1}.{100 + i * 37 % 800}", i % 9 // 5),
        ";",
    ),
    Upload("empty.csv", b"a,b\n"),
]


class Walker:
    def __init__(self, page, rng):
        self.page, self.rng = page, rng
        #: What was done, for the report of a failure.
        self.trail = []
        #: The control that was last set, and what it should now show.
        self.wish = None
        #: The entries before and after this one in the tab's history.
        self.behind = self.ahead = 0

    @property
    def path(self):
        return urlsplit(self.page.url).path.strip("/")

    def step(self):
        page, learning = self.page, self.path == "learn"
        board = page.locator(".uq-surface").count() and not learning
        weights = {
            self.use_a_control: 0 if learning else 14,
            self.open_a_menu: 0 if learning else 4,
            self.upload_a_table: 0 if learning else 1.5,
            self.bring_back: 2 * page.get_by_role("button", name="Bring back earlier work").count(),
            self.use_a_brush: 6 * (self.path == "" and bool(board)),
            self.inspect: 1.5 * bool(board),
            self.zoom: 1 * bool(board),
            self.follow_the_lesson: 12 * learning,
            self.change_page: 4,
            self.go_back: 1.5 * bool(self.behind),
            self.go_forward: 1.5 * bool(self.ahead),
            self.reload: 1.5,
        }
        action = self.rng.choices(list(weights), list(weights.values()))[0]
        self.trail.append([action.__name__])
        self.wish = None
        return action()

    def note(self, *details):
        self.trail[-1] += details

    def use_a_control(self, within=None):
        boxes = (within or self.page).locator(".stElementContainer[class*='--']")
        shown = controls(self.page)
        names = boxes.evaluate_all(r"all => all.map(b => b.className.match(/st-key-(\w+)--/)[1])")
        usable = [
            (name, boxes.nth(i))
            for i, name in enumerate(names)
            if name in shown and not boxes.nth(i).locator("input:disabled").count()
        ]
        # The page's own controls count double, or the sidebar would get most turns.
        weights = [
            1 + box.evaluate("b => !!b.closest('[data-testid=stMain]')") for _, box in usable
        ]
        name, box = self.rng.choices(usable, weights)[0]
        kind = box.locator("[data-testid^=st]").first.get_attribute("data-testid")
        self.note(name)
        if getattr(self, f"_{kind[2:].lower()}")(name, box, shown[name]) is False:
            return None
        self.note(self.wish)
        drawn(self.page)
        return name

    def _pick_an_option(self, box, avoid):
        scroll_to(box)
        box.get_by_role("button", name="Open", exact=True).click()
        self.page.get_by_role("listbox").wait_for()
        options = self.page.get_by_role("option")
        titles = [t for t in options.all_inner_texts() if t not in avoid and "Select " not in t]
        if titles := [title for title in titles if title not in ("No results", "No options")]:
            title = self.rng.choice(titles)
            self.page.get_by_role("option", name=title, exact=True).click()
            return title
        self.page.keyboard.press("Escape")
        return None

    def _selectbox(self, name, box, shown):
        title = self._pick_an_option(box, [shown])
        self.wish = (name, title) if title and not title.startswith("Guess") else None
        return bool(title)

    def _multiselect(self, name, box, shown):
        if shown and (len(shown) > 2 or self.rng.random() < 0.5):
            title = self.rng.choice(shown)
            box.get_by_role("button", name=f"Remove {title}", exact=True).click()
            self.wish = name, [other for other in shown if other != title]
            return True
        title = self._pick_an_option(box, shown)
        self.page.keyboard.press("Escape")
        return bool(title)

    def _slider(self, name, box, shown):
        thumb = box.locator("input")
        low, value, high = (float(thumb.get_attribute(a)) for a in ("min", "value", "max"))
        high = min(high, 8) if name == "rows" else high  # up to 300 rows
        keys = ["ArrowLeft", "PageDown", "Home"] * (value > low) + ["ArrowRight"] * 3 * (
            value < high
        )
        thumb.press(self.rng.choice(keys))
        self.wish = name, box.get_by_test_id("stSliderThumbValue").inner_text()

    def _numberinput(self, name, box, shown):
        box.locator("input").fill(str(int(float(shown)) % 9 + 1))
        box.locator("input").press("Enter")

    def _checkbox(self, name, box, shown):
        box.locator("label").first.click(position={"x": 5, "y": 8})
        self.wish = name, not shown

    def _radio(self, name, box, shown):
        box.locator("label[data-testid=stRadioOption]:not([data-selected])").click()

    def _buttongroup(self, name, box, shown):
        buttons = box.locator("button[data-variant]:not([aria-checked=true])").all()
        if not buttons:
            return False
        button = self.rng.choice(buttons)
        title = button.text_content().replace("\u2060", "")
        button.click()
        self.wish = name, title if isinstance(shown, str) else list({*shown} ^ {title})

    def open_a_menu(self):
        """It stays open until the step has been checked."""
        menus = [name for name in MENUS if self.page.get_by_role("button", name=name).count()]
        body = open_menu(self.page, self.rng.choice(menus))
        return self.use_a_control(body) if self.rng.random() < 0.6 else None

    def close_menus(self):
        if (body := self.page.get_by_test_id("stPopoverBody")).count():
            self.page.keyboard.press("Escape")
            body.wait_for(state="detached")

    def upload_a_table(self):
        table = self.rng.choice(TABLES)
        self.note(TABLES.index(table))
        upload(self.page, table.name, table.content)
        return "source"

    def bring_back(self):
        self.page.get_by_role("button", name="Bring back earlier work").click()
        self.page.get_by_role("menuitem").first.wait_for()
        self.rng.choice(self.page.get_by_role("menuitem").all()).click()
        drawn(self.page)
        return ANYTHING

    def _somewhere(self):
        return self.rng.uniform(0.25, 0.75), self.rng.uniform(0.25, 0.75)

    def use_a_brush(self):
        page, rng = self.page, self.rng
        brushes = page.locator(".uq-toolbar button:has(canvas)").all()
        edits = "button:enabled:visible:not(:text('Whole view'), .uq-switch)"
        buttons = page.locator(f".uq-actions {edits}").all()
        if rng.random() < 0.25:
            self.note((button := rng.choice(buttons)).inner_text())
            button.click()
        else:
            if brushes and rng.random() < 0.7:
                rng.choice(brushes).click()
            else:
                tool(page, "Erase")
            stroke(page, self._somewhere(), self._somewhere(), steps=3)
            if page.evaluate("document.documentElement.dataset.drawn === window.lastDrawn"):
                return None  # the eraser met no row
        drawn(page)
        return "brush"

    def inspect(self):
        tool(self.page, "Inspect")
        self.page.mouse.click(*spot(self.page, *self._somewhere()))
        if self.path in ("", "rows"):
            drawn(self.page)
        return "probe" if self.path == "" else None

    def zoom(self):
        page = self.page
        if page.get_by_role("button", name="Whole view").is_visible():
            tool(page, "Whole view")
        else:
            tool(page, "Zoom")
            page.mouse.move(*spot(page, *self._somewhere()))
            page.mouse.wheel(0, self.rng.choice([-300, 300]))
        drawn(page)
        return "window"

    def follow_the_lesson(self):
        choice = self.rng.random()
        if choice < 0.25:
            press(self.page, "Open in Explore")
            self.behind, self.ahead = self.behind + 1, 0
            return ANYTHING
        if choice < 0.5:
            box = self.page.locator("[class*=st-key-lesson_choice]")
            self.note(self._pick_an_option(box, [controls(self.page)["lesson_choice"]]))
            drawn(self.page)
        else:
            buttons = self.page.locator(":is(.st-key-next, .st-key-back) button:enabled:visible")
            buttons.last.click()
            drawn(self.page)
        return None

    def change_page(self):
        here = self.page.get_by_test_id("stHeader").locator("a[aria-current=page]").inner_text()
        pages = {name: weight for name, weight in PAGES.items() if name not in here}
        self.note(name := self.rng.choices(list(pages), list(pages.values()))[0])
        go(self.page, name)
        self.behind, self.ahead = min(self.behind + 1, 30), 0  # a browser keeps 50

    def go_back(self):
        self.page.go_back()
        self.behind, self.ahead = self.behind - 1, self.ahead + 1
        drawn(self.page)

    def go_forward(self):
        self.page.go_forward()
        self.behind, self.ahead = self.behind + 1, self.ahead - 1
        drawn(self.page)

    def reload(self):
        reload(self.page)
