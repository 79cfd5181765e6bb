// A panel of real rows: a tile wherever there are some, on hatching wherever there are none.

import { penOf } from "./dom.js";
import { amount, shades } from "./marks.js";
import { css, mix, rgb } from "./theme.js";

/** @import { Panel } from "./panel.js" */

const FEW_ROWS = 3; // a tile of fewer is drawn smaller, as its mean is mostly chance
const SMALLEST = 0.6; // the side of a tile of one row
const HATCH = 6; // pixels between two lines

/** @param {number} count */
const rows = (count) => `${count.toLocaleString("en")} ${count === 1 ? "row" : "rows"}`;

/** @param {TileGrid} grid */
export const hasSmallTiles = ({ counts }) => counts.some((count) => count && count < FEW_ROWS);

/** A tile's width and height in the data. @param {TileGrid} grid */
const stepsOf = ({ window: [x0, x1, y0, y1], across, counts }) =>
  [(x1 - x0) / across, ((y1 - y0) * across) / counts.length];

/** The tile at a place, or -1. @param {TileGrid} grid @param {Pair} at */
export function tileAt(grid, at) {
  const [column, row] = stepsOf(grid).map((step, i) => Math.floor((at[i] - grid.window[2 * i]) / step));
  const tile = row * grid.across + column;
  return column >= 0 && column < grid.across && row >= 0 && tile < grid.counts.length ? tile : -1;
}

/** @param {TileGrid} grid @param {number} tile */
export function centreOf(grid, tile) {
  const cell = [tile % grid.across, Math.floor(tile / grid.across)];
  return stepsOf(grid).map((step, i) => grid.window[2 * i] + (cell[i] + 0.5) * step);
}

/** @param {PanelData} spec @param {number} tile */
function valueOf({ means, unit, low, top, legend, choice, strength }, tile, named = true) {
  // All tiles have the same decimals: those that show the scale's length to two or three digits.
  const decimals = Math.max(0, Math.ceil(1.3 - Math.log10(top - low)));
  if (means) return amount(means[tile], unit, named, named ? undefined : decimals);
  return `${named ? `${legend?.[choice[tile]].name} ` : ""}${Math.round(strength[tile] / 2.55)}%`;
}

/** @param {PanelData} spec @param {TileGrid} grid @param {Pair} at */
export function readTile(spec, grid, at) {
  const tile = tileAt(grid, at);
  if (tile < 0) return "";
  return grid.counts[tile] ? `${valueOf(spec, tile)} · ${rows(grid.counts[tile])}` : grid.empty;
}

/** Those that have rows. @param {PanelData} spec @param {TileGrid} grid @param {Theme} theme @returns {Tile[]} */
export function tilesOf(spec, grid, theme) {
  const { means, low, top, legend = [], chance = 0 } = spec;
  const shade = shades(spec, theme);
  const hues = legend.map(({ color }) => rgb(color));
  const size = stepsOf(grid);
  return [...grid.counts].flatMap((count, i) => {
    if (!count) return [];
    const colour = means
      ? shade(Math.max(0, Math.min(1, (means[i] - low) / (top - low))))
      : mix(theme.paper, hues[spec.choice[i]], 0.13 + (0.6 * (spec.strength[i] / 255 - chance)) / (1 - chance));
    const isLight = 0.3 * colour[0] + 0.59 * colour[1] + 0.11 * colour[2] > 140;
    return [{
      centre: centreOf(grid, i),
      size,
      side: Math.min(1, SMALLEST + ((1 - SMALLEST) * (count - 1)) / (FEW_ROWS - 1)),
      colour: css(colour),
      ink: isLight ? "#1c1f27" : "#ffffff",
      lines: [valueOf(spec, i, false), rows(count)],
    }];
  });
}

/** A tile's width and height in pixels. @param {Panel} panel @param {TileGrid} grid */
export function pixelsOf({ ranges: [x0, x1, y0, y1], width, height }, grid) {
  const [across, up] = stepsOf(grid);
  return [(across / (x1 - x0)) * width, (up / (y1 - y0)) * height];
}

/** How many of a tile's lines of text fit into it. @param {Pair} pixels @param {number} size of the type */
export const linesWithin = ([width, height], size) =>
  width > 4.4 * size && height > 2.8 * size ? 2 : Number(width > 3 * size && height > 1.5 * size);

/** @param {CanvasRenderingContext2D} pen @param {Theme} theme */
function hatching(pen, theme) {
  const canvas = Object.assign(document.createElement("canvas"), { width: HATCH, height: HATCH });
  const line = penOf(canvas);
  line.fillStyle = css(theme.ink, 0.16);
  for (let i = 0; i < HATCH; i++) line.fillRect(i, HATCH - 1 - i, 1, 1);
  return /** @type {CanvasPattern} */ (pen.createPattern(canvas, "repeat"));
}

/** @param {Panel} panel @param {TileGrid} grid */
export function drawTiles(panel, grid) {
  const { pen, ranges, board: { theme } } = panel;
  const [width, height] = pixelsOf(panel, grid);
  const gap = Math.min(width, height) > 30 ? 2 : 1;
  pen.fillStyle = hatching(pen, theme);
  pen.fillRect(0, 0, panel.width, panel.height);
  // On whole pixels, so that all gaps are equally wide.
  const boxes = panel.tiles.map(({ centre, side }) => {
    const [x, y] = panel.toPixels(centre, ranges);
    const [left, right, top, bottom] = [[x, -width], [x, width], [y, -height], [y, height]]
      .map(([middle, length]) => Math.round(middle + (side * length) / 2));
    return [left, top, Math.max(1, right - left - gap), Math.max(1, bottom - top - gap)];
  });
  pen.fillStyle = css(theme.paper);
  for (const [x, y, w, h] of boxes) pen.fillRect(x - gap, y - gap, w + 2 * gap, h + 2 * gap);
  boxes.forEach(([x, y, w, h], i) => {
    pen.fillStyle = panel.tiles[i].colour;
    pen.beginPath();
    pen.roundRect(x, y, w, h, 1.5 * gap);
    pen.fill();
  });
}

/** Write each tile's value and count into it, as far as they fit. @param {Panel} panel @param {TileGrid} grid */
export function labelTiles(panel, grid) {
  const { pen, ranges, board: { theme: { size, font } } } = panel;
  const pixels = pixelsOf(panel, grid);
  Object.assign(pen, { textAlign: "center", textBaseline: "middle" });
  for (const { centre, side, ink, lines } of panel.tiles) {
    const [x, y] = panel.toPixels(centre, ranges);
    const count = linesWithin(pixels.map((length) => side * length), size);
    pen.fillStyle = ink;
    lines.slice(0, count).forEach((line, i) => {
      pen.font = i ? `${0.85 * size}px ${font}` : `600 ${size}px ${font}`;
      pen.fillText(line, x - 1, y + 1.2 * size * (i - (count - 1) / 2), side * pixels[0] - 5);
    });
  }
}
