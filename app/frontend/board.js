// Linked panels over one plane, with the rows on top.

import { element } from "./dom.js";
import { listenTo } from "./gestures.js";
import { DOT, PLAIN_MARK, sprite } from "./marks.js";
import { outbox } from "./outbox.js";
import { Panel } from "./panel.js";
import { themeOf } from "./theme.js";
import { hasSmallTiles, linesWithin, pixelsOf } from "./tiles.js";
import { Toolbar } from "./toolbar.js";

const UNFOLD = 900; // milliseconds for the rows to glide between a line and a plane
// Marks shrink as rows are added beyond this many, between these radii in pixels.
const [FEW_ROWS, SMALLEST_MARK, LARGEST_MARK] = [150, 1.1, 5.5];
// On tiles they are smaller, and those of a scarce class are never below this radius.
const [ON_TILES, SCARCE_MARK] = [0.62, 2.9];
const FEW_ON_TILES = 400;

/** A point that the server has not seen yet. Its row number is no whole one. @param {Edit} edit */
const echo = (edit) =>
  edit.op === "paint" ? [{ row: edit.n + 0.5, x: edit.at[0], y: edit.at[1], mark: edit.brush }] : [];

/** @param {BoardData} data */
const shape = ({ columns, panels, compact, probe }) => [columns, panels.length, compact, !probe?.length].join();

export class Board {
  /** @type {Panel[]} */
  panels = [];
  /** By mark. @type {HTMLCanvasElement[]} */
  sprites = [];
  /** The crosshair, in the data's coordinates. @type {Pair | null} */
  cursor = null;
  /** Whether the user wants the rows drawn, once they have said so. @type {boolean | undefined} */
  wantsDots;
  /** The panels that draw them. @type {Panel[]} */
  dotted = [];
  radius = 1;
  updates = 0;
  unfolded = -UNFOLD;
  animation = 0;
  moving = false;

  /** @param {Element} parent @param {BoardData} data */
  constructor(parent, data) {
    this.data = data;
    this.view = [...data.window];
    this.node = element("div", "uq-board", parent);
    this.theme = themeOf(this.node);
    this.toolbar = new Toolbar(this, this.node);
    this.grid = element("div", "uq-grid", this.node);
    this.headline = element("p", "uq-headline", this.node);
    const notes = element("p", "uq-notes", this.node);
    this.legend = element("span", "uq-symbols", notes);
    this.caption = element("span", "uq-caption", notes);
    this.headline.ariaLive = "polite";
    this.observer = new ResizeObserver(() => {
      if (!this.node.isConnected) return;
      for (const panel of this.panels) panel.resize();
      this.layOut();
    });
    this.observer.observe(this.grid);
  }

  get marks() {
    return this.data.classes.length ? this.data.classes : [PLAIN_MARK];
  }

  /** This board's edits that the server has not seen yet. */
  get pending() {
    return outbox.log.filter(({ frame }) => frame === this.data.frame);
  }

  /** @param {BoardData} data @param {Send} [send] */
  async update(data, send) {
    const old = this.data;
    this.data = data;
    this.send = send;
    this.theme = themeOf(this.node);
    outbox.acknowledge(data.done);

    const unfolds = old.axes.length !== data.axes.length;
    const zooming = this.moving || this.pending.some((edit) => edit.op === "zoom");
    if (!zooming || unfolds) this.view = [...data.window];
    const columns = data.columns ?? data.panels.length;
    this.grid.style.setProperty("--columns", `${columns}`);
    this.grid.style.setProperty("--rows", `${Math.ceil(data.panels.length / columns)}`);
    this.grid.classList.toggle("uq-crowded", columns > 2);
    this.node.classList.toggle("uq-compact", !!data.compact);
    this.node.classList.toggle("uq-early", data.panels.some(({ early }) => early));
    this.node.classList.toggle("uq-probed", !!(data.eager && data.probe?.length));
    const reshaped = !this.panels.length || shape(old) !== shape(data);
    for (const spec of data.panels.slice(this.panels.length)) {
      const panel = new Panel(this, spec);
      this.panels.push(panel);
      listenTo(this, panel);
    }
    for (const panel of this.panels.splice(data.panels.length)) panel.close();
    this.panels.forEach((panel, i) => panel.update(data.panels[i]));
    this.headline.textContent = data.headline ?? "";
    this.toolbar.update(data);
    if (reshaped) for (const panel of this.panels) panel.resize();
    if (unfolds && !matchMedia("(prefers-reduced-motion: reduce)").matches) this.unfold();
    await this.layOut();
    Object.assign(this.node.dataset, {
      points: data.points.row.length,
      ringed: data.points.row.filter((_, i) => data.points.ringed[i]).join(),
      cells: this.panels[0].image.width,
      tiles: this.panels[0].tiles.length,
      pending: this.pending.length,
      updates: ++this.updates,
    });
  }

  close() {
    this.observer.disconnect();
    for (const panel of this.panels) panel.close();
  }

  /** @param {number} mark */
  radiusOf(mark) {
    return this.data.scarce.includes(mark) ? Math.max(SCARCE_MARK, 1.15 * this.radius) : this.radius;
  }

  layOut() {
    for (const panel of this.panels) panel.measure();
    const [first] = this.panels;
    const { tiles } = first.spec;
    const crowd = Math.max(FEW_ROWS, this.data.points.row.length);
    const roomy = Math.min(LARGEST_MARK, (first.width * first.height) ** 0.4 / 26);
    this.radius = Math.max(SMALLEST_MARK, (FEW_ROWS / crowd) ** 0.36 * roomy * (tiles && !this.data.dotted ? ON_TILES : 1));
    this.sprites = this.marks.map((mark, i) => sprite(mark, this.radiusOf(i)));
    this.sprites[DOT] = sprite(PLAIN_MARK, 1.6);
    this.dotted = this.wantsDots === undefined ? this.usuallyDotted() : this.wantsDots ? this.panels : [];
    this.toolbar.dots.ariaPressed = `${this.dotted.length > 0}`;
    const { caption, aboutDots } = this.data;
    this.caption.textContent = [caption, this.dotted.length && aboutDots].filter(Boolean).join(" ");
    this.explainSymbols(first.spec);
    this.draw();
    return Promise.all(this.panels.map((panel) => panel.drawAxes()));
  }

  // Dots would cover the numbers in large tiles, and many of them the colours of any.
  usuallyDotted() {
    const { panels, data, theme } = this;
    const { tiles, marked } = panels[0].spec;
    if (!tiles || data.dotted) return panels;
    if (data.columns || linesWithin(pixelsOf(panels[0], tiles), theme.size)) return [];
    return marked || data.points.row.length <= FEW_ON_TILES ? panels : panels.slice(-1);
  }

  /** @param {PanelData} spec */
  explainSymbols({ tiles, marked, markedAs }) {
    const symbols = Object.entries({
      "uq-hatched": tiles?.counts.includes(0) && tiles.empty,
      "uq-small": tiles && hasSmallTiles(tiles) && "one or two rows",
      "uq-ring": this.dotted.length && marked?.length && markedAs,
    }).filter(([, name]) => name);
    if (!symbols.length && !this.legend.firstChild) return;
    this.legend.replaceChildren();
    for (const [kind, name] of symbols) element("span", kind, this.legend, `${name}`);
  }

  toggleDots() {
    this.wantsDots = !this.dotted.length;
    this.layOut();
  }

  draw() {
    const share = Math.min(1, (performance.now() - this.unfolded) / UNFOLD);
    const points = this.points();
    for (const panel of this.panels) {
      panel.draw(points, share * share * (3 - 2 * share));
      panel.point(this.cursor);
    }
    if (share < 1) this.drawSoon();
  }

  drawSoon() {
    this.animation ||= requestAnimationFrame(() => {
      this.animation = 0;
      this.draw();
    });
  }

  // Rows glide from the line to the plane, or back, so that they are seen to be the same rows.
  unfold() {
    for (const panel of this.panels) panel.from = new Map(panel.drawn.map((p) => [p.row, p.at]));
    this.unfolded = performance.now();
  }

  /** The server's rows, with the edits that it has not seen yet. @returns {Point[]} */
  points() {
    const { row, x, y, mark, ringed } = this.data.points;
    const { pending } = this;
    const gone = new Set(pending.flatMap((edit) => (edit.op === "erase" ? edit.rows : [])));
    const known = Array.from(row, (_, i) => (
      { row: row[i], x: x[i], y: y[i], mark: mark[i], ringed: ringed[i] }
    ));
    const { scarce } = this.data; // drawn last, the rarest on top
    if (scarce.length) known.sort((a, b) => scarce.indexOf(a.mark) - scarce.indexOf(b.mark));
    const points = [...known, ...pending.flatMap(echo)];
    return gone.size ? points.filter((point) => !gone.has(point.row)) : points;
  }

  /** @param {Gesture} gesture */
  edit(gesture) {
    if (!this.data.frame) return;
    const edit = outbox.add(gesture, this.data, this.data.eager ? this.send : undefined);
    this.node.dataset.pending = `${this.pending.length}`;
    if (edit.op === "erase") this.drawSoon();
    for (const point of echo(edit)) for (const panel of this.panels) panel.stamp(point);
  }

  /** @param {Pair | null} at */
  aim(at) {
    this.cursor = at;
    for (const panel of this.panels) panel.point(at);
  }

  /** @param {Record<string, number>} change Plotly's, to a panel's axes @param {boolean} finished */
  moved(change, finished) {
    const ends = ["xaxis.range[0]", "xaxis.range[1]", "yaxis.range[0]", "yaxis.range[1]"];
    const view = this.view.map((old, i) => change[ends[i]] ?? old);
    if (!(view[0] < view[1]) || view[2] >= view[3]) return;
    this.moving = !finished;
    if (finished) return this.zoom(view);
    this.view = view;
    this.drawSoon();
  }

  /** @param {number[] | null} view */
  zoom(view) {
    this.view = view ?? [...this.data.home];
    this.edit({ op: "zoom", window: view ?? [] });
    this.toolbar.update(this.data);
    this.layOut();
  }
}
