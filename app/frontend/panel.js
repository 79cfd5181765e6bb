// One panel. Plotly draws its axes and curves; a canvas underneath carries what every stroke
// changes, which is several times quicker than handing Plotly a new heatmap.

import { element, penOf } from "./dom.js";
import { amount, DOT, format, paintImage, ramp } from "./marks.js";
import { axesOf, layoutOf, SLIDE, slideOf, tracesOf } from "./panel_figure.js";
import { addExports, loadPlotly, PLOT_CONFIG, styled } from "./plotly.js";
import { css, mix, rgb } from "./theme.js";
import { centreOf, drawTiles, labelTiles, pixelsOf, readTile, tileAt, tilesOf } from "./tiles.js";

/** @import { Board } from "./board.js" */

const LANES = 0.26; // the share of a curve's panel that holds the rows, one lane for each class
const CROWD = 800; // more rows than this are drawn faintly, or they would hide the map
const FEW_RINGS = 30; // more are drawn tightly, or they would merge

/** A fixed place within its lane, by Knuth's multiplicative hash. @param {number} row */
const jitter = (row) => (((row * 2654435761) >>> 0) % 1000) / 1000;

/** To so many digits of a span, which keeps links short. @param {number} value @param {number} span */
const rounded = (value, span, digits = 3) =>
  Number(value.toFixed(Math.max(0, Math.min(100, digits - Math.floor(Math.log10(span))))));

export class Panel {
  /** @type {PlacedPoint[]} */
  drawn = [];
  /** @type {Tile[]} */
  tiles = [];
  /** Where each row was before the board unfolded. @type {Map<number, Pair>} */
  from = new Map();
  frame = { margin: { l: 0, r: 0, t: 0, b: 0, pad: 0 }, width: 0, height: 0 };
  // What the canvas, the colour key and the axes were last made for.
  box = "";
  shownKey = "";
  signature = "";
  /** The room that the page gives the map, and the height that long labels add. */
  size = [1, 1];
  extra = 0;
  /** @type {Json} */
  layout = {};
  width = 1;
  height = 1;

  /** @param {Board} board @param {PanelData} spec */
  constructor(board, spec) {
    this.board = board;
    this.spec = spec;
    this.node = element("figure", "uq-panel", board.grid);
    const head = element("figcaption", "", this.node);
    this.title = element("strong", "", head);
    this.figure = element("span", "uq-figure", head);
    this.about = element("small", "", head);
    this.plot = element("div", "uq-plot", this.node);
    this.canvas = element("canvas", "", this.plot);
    this.pen = penOf(this.canvas);
    this.axes = element("div", "uq-axes", this.plot);
    const surface = (this.surface = element("div", "uq-surface", this.plot));
    this.hairs = ["uq-upright", "uq-level"].map((name) => element("i", name, surface));
    this.reading = element("output", "", surface);
    this.whatIf = element("span", "uq-what-if", surface);
    const foot = element("div", "uq-foot", this.node);
    this.key = element("span", "uq-key", foot);
    addExports(foot, () => slideOf(this), SLIDE.width);
    this.image = document.createElement("canvas");
    this.plot.tabIndex = 0;
  }

  // The toolbar already names the classes of a prediction.
  get legend() {
    return this.spec.chance ? [] : (this.spec.legend ?? []).filter(({ color }) => color);
  }

  get hasRamp() {
    return !!(this.spec.levels ?? this.spec.means);
  }

  /** @param {PanelData} spec */
  update(spec) {
    const { theme } = this.board;
    this.spec = spec;
    this.node.style.setProperty("--hue", spec.colour);
    this.title.textContent = spec.title;
    this.about.textContent = this.about.title = spec.about;
    this.figure.textContent = spec.figure ?? "";
    this.plot.ariaLabel = `${spec.title} map. Arrow keys move the crosshair, Enter uses the tool.`;
    this.node.classList.toggle("uq-stand-in", !!spec.early);
    this.whatIf.textContent = this.board.data.whatIf;
    this.marked = spec.marked && new Set(spec.marked);
    this.tiles = spec.tiles ? tilesOf(spec, spec.tiles, theme) : [];
    if (!spec.curves && !spec.tiles) paintImage(this.image, spec, theme);
    this.showKey();
  }

  showKey() {
    const { spec, hasRamp, board: { theme } } = this;
    const beyond = spec.means?.some((mean) => mean > 1.005 * spec.top);
    const colours = [spec.colour, this.legend, theme, hasRamp, !spec.tiles];
    const key = JSON.stringify([spec.low, spec.top, spec.unit, beyond, colours]);
    if (key === this.shownKey) return;
    this.shownKey = key;
    this.key.replaceChildren();
    this.key.classList.toggle("uq-legend", !hasRamp);
    for (const { name, color } of this.legend) {
      element("i", "uq-swatch", this.key).style.background = css(mix(theme.paper, rgb(color), 0.56));
      element("span", "", this.key, name);
    }
    if (!hasRamp) return;
    const stops = ramp(spec, theme).map(([at, colour]) => `${css(colour)} ${100 * at}%`);
    element("span", "", this.key, format(spec.low));
    element("i", "uq-ramp", this.key).style.background = `linear-gradient(90deg, ${stops})`;
    element("span", "uq-unit", this.key, amount(spec.top, spec.unit).replace(/ |$/, beyond ? "+$&" : "$&"));
  }

  // The margins depend on the labels. Long ones below the map add to its height.
  measure() {
    const { theme } = this.board;
    const [width, height] = this.size;
    const usual = Math.round(3.7 * theme.size);
    this.height = Math.max(1, height - usual - 2);
    const [, up] = axesOf(this, [width, this.height], theme);
    this.width = Math.max(1, width - up.margin - 4);
    const [across] = axesOf(this, [this.width, this.height], theme);
    this.extra = Math.max(0, across.margin - usual);
    this.layout = layoutOf(this, [across, up]);
    const margin = { l: up.margin, r: 4, t: 2, b: usual + this.extra, pad: 2 };
    this.frame = { margin, width, height: height + this.extra };
    this.node.style.setProperty("--margin", `${up.margin}px`);
    this.node.style.setProperty("--labels", `${this.extra}px`);
  }

  // Reading the size makes the browser lay out the page, so a stroke's frames do without.
  resize() {
    this.size = [this.plot.clientWidth, this.plot.clientHeight - this.extra];
  }

  get ranges() {
    const [x0, x1, ...y] = this.board.view;
    const { curves, points, low, top } = this.spec;
    if (!curves) return [x0, x1, ...y];
    const below = points === "lanes" ? (1.06 * LANES) / (1 - LANES) : 0;
    return [x0, x1, low - below * (top - low), top + 0.06 * (top - low)];
  }

  /** @param {Pair} at */
  toPixels([x, y = 0], [x0, x1, y0, y1] = this.ranges) {
    return [((x - x0) / (x1 - x0)) * this.width, ((y1 - y) / (y1 - y0)) * this.height];
  }

  /** @param {Pair} pixel */
  toData([left, top]) {
    const [x0, x1, y0, y1] = this.ranges;
    return [
      rounded(x0 + (left / this.width) * (x1 - x0), x1 - x0),
      rounded(y1 - (top / this.height) * (y1 - y0), y1 - y0),
    ];
  }

  /** The number of cells along each axis. */
  get cells() {
    return this.spec.curves ? (this.spec.curves[0]?.y.length ?? 1) : this.image.width;
  }

  /** The cell that holds a place, counted along each axis. @param {Pair} at */
  cellOf(at) {
    const { window, axes } = this.board.data;
    return axes.map((_, axis) => {
      const share = (at[axis] - window[2 * axis]) / (window[2 * axis + 1] - window[2 * axis]);
      return Math.max(0, Math.min(this.cells - 1, Math.floor(share * this.cells)));
    });
  }

  /** Where the value that the crosshair reads was computed. @param {Pair} at */
  cellCentre(at) {
    if (this.spec.tiles) return at;
    return this.cellOf(at).map((cell, axis) => {
      const [low, high] = this.board.data.window.slice(2 * axis);
      return rounded(low + ((cell + 0.5) / this.cells) * (high - low), high - low, 6);
    });
  }

  /** A row's place in pixels. @param {Point} point */
  place({ x, y, mark, row }, ranges = this.ranges) {
    const at = this.toPixels([x, y], ranges);
    if (this.spec.points !== "lanes") return at;
    const lanes = Math.max(1, this.board.data.classes.length);
    const lane = mark === DOT ? 0 : (mark + 0.2 + 0.6 * jitter(row)) / lanes;
    return [at[0], this.height * (1 - 0.94 * LANES * lane)];
  }

  /** @param {Point} point */
  stamp(point, [x, y] = this.place(point)) {
    // On whole pixels a sprite is copied instead of resampled.
    const image = this.board.sprites[point.mark];
    const [ratio, size] = [devicePixelRatio, image.width];
    const corner = (/** @type {number} */ centre) => Math.round(centre * ratio - size / 2) / ratio;
    this.pen.drawImage(image, corner(x), corner(y), size / ratio, size / ratio);
  }

  /** @param {Point[]} points @param {number} progress of the unfolding, from 0 to 1 */
  draw(points, progress) {
    const { data, theme } = this.board;
    const { canvas, pen, spec, width, height, ranges } = this;
    const { l, t } = this.frame.margin;
    const box = `left:${l}px;top:${t}px;width:${width}px;height:${height}px`;
    if (box !== this.box) {
      canvas.style.cssText = this.surface.style.cssText = this.box = box;
      [canvas.width, canvas.height] = [width, height].map((side) => side * devicePixelRatio);
    }
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, width, height);
    if (spec.tiles) drawTiles(this, spec.tiles);
    else if (!spec.curves) {
      const [x0, x1, y0, y1] = data.window;
      const [[left, top], [right, bottom]] = [this.toPixels([x0, y1]), this.toPixels([x1, y0])];
      pen.globalAlpha = 0.25 + 0.75 * progress;
      pen.drawImage(this.image, left, top, right - left, bottom - top);
      pen.globalAlpha = 1;
    }
    pen.beginPath();
    for (let i = 0, ends = spec.segments ?? []; i < ends.length; i += 4) {
      const [x0, y0] = this.toPixels([ends[i], ends[i + 1]], ranges);
      const [x1, y1] = this.toPixels([ends[i + 2], ends[i + 3]], ranges);
      pen.moveTo(x0, y0);
      pen.lineTo(x1, y1);
    }
    Object.assign(pen, { strokeStyle: css(theme.ink, 0.45), lineWidth: 0.8 });
    pen.stroke();

    const shown = this.board.dotted.includes(this) ? points : points.filter(({ ringed }) => ringed);
    this.drawn = shown.map((point) => ({ ...point, at: this.place(point, ranges) }));
    for (const place of this.drawn) {
      const from = progress < 1 && this.from.get(place.row);
      pen.globalAlpha = this.opacityOf(place);
      this.stamp(place, from ? place.at.map((to, i) => from[i] + (to - from[i]) * progress) : place.at);
    }
    pen.globalAlpha = 1;
    if (spec.tiles) labelTiles(this, spec.tiles);
    this.ring(({ row }) => !!this.marked?.has(row), ({ mark }) => this.ringOf(mark), 0.9);
    const isCrowd = shown.filter(({ ringed }) => ringed).length > FEW_RINGS;
    this.ring(({ ringed }) => !!ringed, ({ mark }) => (isCrowd ? this.ringOf(mark) : 7), isCrowd ? 0.9 : 1.6);
    if (data.probe?.length) this.frameProbe(data.probe);
  }

  /** @param {Point} point */
  opacityOf({ row, mark, ringed }) {
    if (ringed || this.marked?.has(row) || this.board.data.dotted) return 1;
    if (this.marked) return 0.4;
    if (this.board.data.scarce.includes(mark)) return 1;
    return this.drawn.length > CROWD ? 0.6 : 1;
  }

  /** The radius of the ring around a marked row. @param {number} mark */
  ringOf(mark) {
    return 1.3 * this.board.radiusOf(mark) + 0.8;
  }

  /** @param {(point: Point) => boolean} wanted @param {(point: Point) => number} radius @param {number} lineWidth */
  ring(wanted, radius, lineWidth) {
    const { pen } = this;
    Object.assign(pen, { strokeStyle: css(this.board.theme.ink), lineWidth });
    pen.beginPath();
    for (const place of this.drawn.filter(wanted)) {
      const [x, y] = place.at;
      pen.moveTo(x + radius(place), y);
      pen.arc(x, y, radius(place), 0, 2 * Math.PI);
    }
    pen.stroke();
  }

  /** @param {Pair} probe */
  frameProbe(probe) {
    const { curves, tiles } = this.spec;
    const tile = tiles ? tileAt(tiles, probe) : -1;
    const onTile = tiles && tile >= 0;
    const [x, y] = this.toPixels(onTile ? centreOf(tiles, tile) : probe);
    const [width, height] = onTile ? pixelsOf(this, tiles) : [16, 16];
    if (curves) this.pen.strokeRect(x, -2, 0, this.height + 4);
    else this.pen.strokeRect(x - width / 2, y - height / 2, width, height);
  }

  // Plotly is called only if something of its own has changed.
  async drawAxes() {
    const Plotly = await loadPlotly();
    if (this.closed) return;
    const layout = styled({ ...this.layout, ...this.frame, dragmode: "pan" }, this.board.theme);
    const signature = JSON.stringify(layout);
    if (signature === this.signature && this.plotted === this.spec.curves) return this.drawing;
    const first = !this.signature;
    this.signature = signature;
    this.plotted = this.spec.curves;
    const config = { ...PLOT_CONFIG, scrollZoom: true, doubleClick: false };
    this.drawing = Plotly.react(this.axes, tracesOf(this), layout, config);
    const plot = await this.drawing;
    if (!first) return;
    plot.on("plotly_relayouting", (change) => this.board.moved(change, false));
    plot.on("plotly_relayout", (change) => this.board.moved(change, true));
  }

  async close() {
    this.closed = true;
    this.node.remove();
    await this.drawing;
    (await loadPlotly()).purge(this.axes);
  }

  /** The crosshair at a place in the data, with this panel's value there. @param {Pair | null} at */
  point(at) {
    this.surface.classList.toggle("uq-pointing", !!at);
    if (!at) return;
    const [x, y] = this.toPixels(at);
    this.hairs[0].style.translate = `${x}px`;
    this.hairs[1].style.translate = `0 ${this.spec.curves ? -9 : y}px`;
    this.reading.textContent = this.valueAt(at);
  }

  /** @param {Pair} at */
  valueAt(at) {
    const { spec } = this;
    if (spec.tiles) return readTile(spec, spec.tiles, at);
    const [column, row] = this.cellOf(at);
    if (spec.curves) {
      const [highest] = [...spec.curves].sort((a, b) => b.y[column] - a.y[column]);
      const value = highest?.y[column] ?? 0;
      return spec.curves.length > 1 ? `${highest.name} ${spec.unit && format(value)}` : amount(value, spec.unit);
    }
    const i = row * this.cells + column;
    if (spec.levels) return amount(spec.least + spec.levels[i] * spec.step, spec.unit);
    const percent = spec.chance ? ` ${Math.round(spec.strength[i] / 2.55)}%` : "";
    return spec.legend?.[spec.choice[i]].name + percent;
  }
}
