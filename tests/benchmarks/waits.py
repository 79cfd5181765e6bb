"""Everything else that a user waits for, at a usual size and at ten times that."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import uqcore as uq
from app.lessons import LESSONS
from app.state.analysis import Analysis
from app.state.scene import Scene
from tests.benchmarks.commands import CLI, measured, table, write_pair
from tests.browser.driving import chromium, drawn, serving
from uqcore import evaluation as ev
from uqcore.data.writing import csv_bytes

_PAGES = {
    "Check rows": (None, ".uq-chart .point"),
    "Check rows: segments": ("Where it fails", "text=Rules are chosen on"),
    "Compare": (None, ".uq-board[data-points]"),
    "Compare: between and within families": ("What the model cannot see", "text=Within families"),
    "Decide": (None, ".uq-chart .trace"),
    "Decide: sets": ("Answer with a set", "text=conformal sets hold"),
    "Decide: labelling": ("What to label next", "text=Learning curves"),
    "Decide: rows or features": ("More rows or better features?", "text=Uncertainty as rows"),
}


def _row(name, *cells):
    print("|", name, *(f"| {cell}" for cell in cells), "|", flush=True)


def _timed(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def _python():
    def redraw(rows, **settings):
        analysis = Analysis.of(Scene.of("rings", rows=rows, seed=21, **settings))
        return f"{_timed(lambda: (analysis.maps.values, analysis.model.means)):.2f}"

    redraw(300)
    _row("fit and map, seconds", "300 rows", "3,000 rows")
    for model in uq.MODELS:
        _row(f"`{model}`", *(redraw(rows, model=model) for rows in (300, 3_000)))
    for measure in list(uq.MEASURES)[1:]:
        model = "linear" if measure == "likelihood" else "gp"
        _row(
            f"`{model}`, `{measure}`",
            *(redraw(rows, model=model, measure=measure) for rows in (300, 3_000)),
        )


def _reasons():
    """Once the held-out pass is done."""

    def seconds(rows):
        X, new = (table(count, 30, seed=5) for count in (rows, 11 * rows // 10))
        y, new, model = X.pop("label"), new[rows:], uq.make_model()
        held = ev.out_of_fold(model, X, y)
        fold = held.folds[0]
        seen = fold.model, X.iloc[fold.train], y.iloc[fold.train]
        calls = {
            "find_segments": lambda: ev.find_segments(model, X, y, held_out=held),
            "explain_row": lambda: ev.explain_row(*seen, X.iloc[fold.test[:1]]),
            "check_batch": lambda: ev.check_batch(model, X, y, new, new.label, held_out=held),
        }
        return {name: f"{_timed(call):.2f}" for name, call in calls.items()}

    found = [seconds(rows) for rows in (10_000, 100_000)]
    _row("after the held-out pass, seconds", "10,000 × 30", "100,000 × 30")
    for name in found[0]:
        _row(f"`{name}`", *(times[name] for times in found))


def _first_and_last(page, act, sign):
    def wait():
        act()
        while not page.locator(sign).count():
            time.sleep(0.05)

    first = _timed(wait)
    rest = _timed(lambda: drawn(page))
    return f"{first:.1f}" + (f" ({first + rest:.1f})" if rest > 0.5 else "")


def _table_pages(browser, url, path, pages):
    page = browser.new_page()
    page.goto(url)
    drawn(page)
    upload = page.get_by_test_id("stSidebar").locator("input[type=file]")
    times = {
        "upload to maps": _first_and_last(
            page, lambda: upload.set_input_files(path), ".uq-caption:has-text('tile')"
        )
    }
    for name, (tab, sign) in pages.items():
        link = (
            page.get_by_text(tab, exact=True)
            if tab
            else page.get_by_test_id("stHeader").get_by_role("link", name=name)
        )
        times[name] = _first_and_last(page, link.click, sign)
    page.close()
    return times


def _browser(folder):
    started = time.perf_counter()
    with serving() as (url, _), chromium() as browser:
        page = browser.new_page()
        page.set_viewport_size({"width": 1280, "height": 720})
        page.goto(url)
        drawn(page)
        _row(
            "start of the command to the first maps, seconds",
            f"{time.perf_counter() - started:.1f}",
            "",
        )
        steps = []
        page.goto(f"{url}learn?present=1")
        drawn(page)
        for _ in range(2 * sum(len(lesson(0)) for _, lesson in LESSONS.values()) - 1):
            steps.append(_timed(lambda: (page.keyboard.press("PageDown"), drawn(page))))
        steps.sort()
        _row(
            "a lesson's slide: median, slowest",
            f"{steps[len(steps) // 2]:.1f}, {steps[-1]:.1f}",
            "",
        )
        page.close()
        paths = [Path(folder, f"{rows}.csv") for rows in (1_000, 10_000, 100_000)]
        for path, features in zip(paths, (10, 10, 30), strict=True):
            path.write_bytes(csv_bytes(table(int(path.stem), features, seed=5)))
        found = [_table_pages(browser, url, path, _PAGES) for path in paths[:2]]
        _row("browser, seconds to first result (and to the last)", "1,000 × 10", "10,000 × 10")
        for name in found[0]:
            _row(name, *(times[name] for times in found))
        for name, text in _table_pages(
            browser, url, paths[2], {"Check rows": _PAGES["Check rows"]}
        ).items():
            _row(f"{name}, 100,000 × 30", "", text)
    return paths[:2]


def _commands(folder, paths):
    def run(*arguments):
        return "{:.1f} s, {:,.0f} MB".format(
            *measured(*CLI, *arguments, "--target", "label", "-o", Path(folder, "out"))
        )

    _row("command line", "1,000 × 10", "10,000 × 10")
    for command in ("score", "report"):
        _row(f"`{command}`", *(run(command, path) for path in paths))
    pairs = (write_pair(folder, rows) for rows in (100_000, 1_000_000))
    _row(
        "`score --predict`, 100,000 and 1,000,000 new rows × 20",
        *(run("score", train, "--predict", new) for train, new in pairs),
    )


def main():
    _python()
    _reasons()
    with TemporaryDirectory() as folder:
        _commands(folder, _browser(folder))
