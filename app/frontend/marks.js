// Pixels: class marks under Plotly's names for them, colour ramps, and a panel's image.

import { penOf } from "./dom.js";
import { mix, rgb } from "./theme.js";

/** @param {number[]} radii */
const around = (radii, turn = 0) =>
  radii.map((radius, i) => {
    const angle = 2 * Math.PI * (turn + i / radii.length);
    return [radius * Math.sin(angle), -radius * Math.cos(angle)];
  });
/** @param {number[]} radii @param {number} times */
const repeat = (radii, times) => Array(times).fill(radii).flat();
/** @type {Record<string, Pair[]>} */
const SHAPES = {
  circle: around(repeat([1], 20)),
  "triangle-up": around(repeat([1.35], 3)),
  square: around(repeat([1.25], 4), 1 / 8),
  diamond: around(repeat([1.3], 4)),
  cross: around(repeat([1.3, 1.3, 0.55], 4), -1 / 24),
  "triangle-down": around(repeat([1.35], 3), 1 / 2),
  x: around(repeat([1.3, 1.3, 0.55], 4), 1 / 12),
  star: around(repeat([1.5, 0.65], 5)),
  pentagon: around(repeat([1.15], 5)),
  hourglass: [[-1, -1], [1, -1], [-1, 1], [1, 1]],
  "triangle-left": around(repeat([1.35], 3), -1 / 4),
  bowtie: [[-1, -1], [-1, 1], [1, -1], [1, 1]],
};
export const PLAIN_MARK = { name: "rows", color: "#c7c7cf", symbol: "circle" };
export const DOT = 255; // the mark of a row whose label is not known yet
/** @param {string} colour */
export const outline = (colour) => (rgb(colour)[1] > 140 ? "#1c1f27" : "#ffffff");

/** @param {Mark} mark @param {number} radius */
export function sprite({ color, symbol }, radius) {
  const canvas = document.createElement("canvas");
  const half = Math.ceil((1.5 * radius + 1) * devicePixelRatio);
  canvas.width = canvas.height = 2 * half;
  const pen = penOf(canvas);
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, half, half);
  for (const [x, y] of SHAPES[symbol]) pen.lineTo(x * radius, y * radius);
  pen.closePath();
  Object.assign(pen, { fillStyle: color, strokeStyle: outline(color), lineWidth: radius / 4.5 });
  pen.fill();
  pen.stroke();
  return canvas;
}

/**
 * From the page's colour through the hue, then further from the page: lightness alone reads right.
 * Tiles start with a tint, so that one at zero is not taken for an empty place.
 * @param {PanelData} spec @param {Theme} theme @returns {[number, Rgb][]}
 */
export function ramp({ colour, tiles }, theme) {
  const hue = rgb(colour);
  const start = tiles ? mix(theme.paper, hue, theme.dark ? 0.2 : 0.13) : mix(theme.paper, theme.ink, 0.025);
  const end = theme.dark ? mix(hue, [255, 255, 255], 0.55) : mix(hue, [0, 0, 0], 0.38);
  return [[0, start], [0.68, hue], [1, end]];
}

/** The colour at a share of a panel's scale. @param {PanelData} spec @param {Theme} theme */
export function shades(spec, theme) {
  const [[, low], [knee, hue], [, high]] = ramp(spec, theme);
  return (/** @type {number} */ at) =>
    at < knee ? mix(low, hue, at / knee) : mix(hue, high, (at - knee) / (1 - knee));
}

/** @type {Map<string, Uint32Array>} */
const palettes = new Map();

/** 256 pixels, from colour(0) to colour(1). @param {string} name @param {(at: number) => Rgb} colour */
function palette(name, colour) {
  const pixel = (/** @type {Rgb} */ [r, g, b]) => (255 << 24) | (b << 16) | (g << 8) | r;
  const table = palettes.get(name) ?? Uint32Array.from({ length: 256 }, (_, i) => pixel(colour(i / 255)));
  palettes.set(name, table);
  return table;
}

/** @param {HTMLCanvasElement} canvas @param {PanelData} spec @param {Theme} theme */
export function paintImage(canvas, spec, theme) {
  const { levels, choice, strength } = spec;
  const side = Math.sqrt((levels ?? choice).length);
  const image = new ImageData(side, side);
  const pixels = new Uint32Array(image.data.buffer);
  /** @type {(cell: number) => number} */
  let pixelAt;
  if (levels) {
    const table = palette(`${theme.paper} ${theme.ink} ${spec.colour}`, shades(spec, theme));
    const scale = 255 / (spec.top - spec.low);
    const [start, step] = [(spec.least - spec.low) * scale + 0.5, spec.step * scale];
    pixelAt = (i) => table[Math.max(0, Math.min(255, start + levels[i] * step)) | 0];
  } else {
    const chance = spec.chance ?? 0;
    const tables = (spec.legend ?? []).map(({ color }) => {
      const hue = color ? rgb(color) : theme.paper;
      return palette(`${theme.paper} ${hue} ${chance}`, (at) =>
        mix(theme.paper, hue, 0.06 + (0.5 * Math.max(0, at - chance)) / (1 - chance)));
    });
    pixelAt = (i) => tables[choice[i]][strength[i]];
  }
  for (let y = 0; y < side; y++) {
    for (let x = 0; x < side; x++) pixels[(side - 1 - y) * side + x] = pixelAt(y * side + x);
  }
  if (canvas.width !== side) canvas.width = canvas.height = side;
  penOf(canvas).putImageData(image, 0, 0);
}

/** @param {number} value */
export function format(value) {
  const size = Math.abs(value);
  if (size >= 100) return value.toLocaleString("en", { maximumFractionDigits: 0 });
  if (size < 1e-12) return "0";
  return size >= 0.1 ? value.toFixed(size < 10 ? 2 : 1) : `${Number(value.toPrecision(2))}`;
}

/**
 * "0.61 bits", "±5.20 minutes" or "37%".
 * @param {number} value @param {string} unit @param {number} [decimals]
 */
export function amount(value, unit, named = true, decimals = Infinity) {
  if (unit === "%") return `${value.toFixed(value > 0 && value < 1 ? 1 : 0)}%`;
  const [sign, name] = unit.startsWith("± ") ? ["±", unit.slice(2)] : ["", unit];
  named &&= unit !== "degree"; // of belief, which reads as a plain number
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  const text = decimals < 10 ? value.toLocaleString("en", digits) : format(value);
  return `${sign}${text}${named ? ` ${name}` : ""}`;
}
