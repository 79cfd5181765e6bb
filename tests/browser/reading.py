"""Reading a page: its scene, what its controls show, and its numbers."""

import json

from app.state.formats import from_link

_CONTROLS = """() => {
  const text = (node) => node.textContent.replaceAll("\\u2060", "");
  const read = (box) => {
    const all = (selector) => [...box.querySelectorAll(selector)];
    const [input] = all("input");
    switch (box.querySelector("[data-testid^=st]").dataset.testid) {
      case "stSelectbox": case "stNumberInput": return input.value;
      case "stSlider": return text(all("[data-testid=stSliderThumbValue]")[0]);
      case "stCheckbox": return input.checked;
      case "stRadio": return text(all("label[data-selected]")[0]);
      case "stMultiSelect": return all("[data-tag]").map((tag) => tag.ariaLabel);
      case "stButtonGroup":
        const on = all("button[data-selected]").map(text);
        return all("[role=radio]").length ? on[0] ?? null : on;
    }
  };
  const boxes = [...document.querySelectorAll(".stElementContainer[class*='--']")];
  const named = boxes.map((box) => [box.className.match(/st-key-(\\w+)--/)[1], read(box)]);
  return Object.fromEntries(named.filter(([, value]) => value !== undefined));
}"""

# What is left out belongs to the visitor and not to the scene: the means before the last change,
# the selection, and messages about a file.
_NUMBERS = """() => {
  const all = (selector) => [...document.querySelectorAll(`[data-testid=stMain] :is(${selector})`)];
  const hash = (text) => [...text].reduce((sum, c) => (sum * 31 + c.charCodeAt(0)) | 0, 0);
  const own = "button, [data-testid=stAlertContentError], .st-key-progress, pre";
  const texts = all(`[data-testid=stMarkdown], [data-testid=stMetric], .uq-panel figcaption,
    [data-testid=stAlertContentInfo], .uq-key, .uq-headline:not(.st-key-drawing_row_maps *),
    .uq-caption, .uq-chart .legendtext`);
  const unringed = all(".uq-board").every((board) => !board.dataset.ringed);
  return {
    texts: texts.filter((node) => !node.closest(own))
      .map((node) => node.textContent.replace(/mean \\S+ → /, "mean ").split(" You guessed")[0]),
    charts: all(".uq-chart .js-plotly-plot").map((plot) => plot.data
      .filter(({ name }) => name !== "selected").map(({ x, y }) => hash(JSON.stringify([x, y])))),
    curves: all(".uq-axes").map((plot) => plot.data.map(({ y }) => hash(y.join()))),
    ranges: all(".uq-axes").map(({ layout }) => [layout.xaxis.range, layout.yaxis.range]),
    points: all(".uq-board").map((board) => board.dataset.points),
    pixels: unringed ? all(".uq-plot canvas").map((canvas) => hash(canvas.toDataURL())) : null,
  };
}"""


def backup(page):
    return json.loads(page.evaluate("sessionStorage.getItem('uq-backup')"))


def scene_of(page):
    return from_link(backup(page)[0]["scene"])


def controls(page):
    """By each control's name, as text, a list of texts, or whether it is on."""
    return page.evaluate(_CONTROLS)


def numbers(page):
    return page.evaluate(_NUMBERS)
