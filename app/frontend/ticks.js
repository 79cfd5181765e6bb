// An axis's labels in Plotly's terms: names that fit their room, and dates.

import { penOf } from "./dom.js";
import { literal } from "./plotly.js";

const ruler = penOf(document.createElement("canvas"));
const LONGEST = 7; // a name's length, in units of the type's size, where it stands out from its axis
const DAY = 86_400_000;
const [HOURS, DAYS, MONTHS] = [[1, 3, 6, 12], [1, 2, 7, 14], [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200]];

/** @param {string} text */
const widthOf = (text) => ruler.measureText(text).width;

/** Without its middle, since similar names differ at either end. @param {string} text @param {number} room */
function shortened(text, room) {
  const letters = [...text];
  let cut = text;
  for (let kept = Math.min(letters.length - 1, 80); kept > 2 && widthOf(cut) > room; kept--) {
    const tail = Math.round(0.4 * kept);
    cut = `${letters.slice(0, kept - tail).join("").trimEnd()}…${letters.slice(-tail).join("").trimStart()}`;
  }
  return cut;
}

/** On one line, or on the two most even ones. @param {string} text @param {number} room */
function wrapped(text, room) {
  if (widthOf(text) <= room) return [text];
  const breaks = [...text.matchAll(/[ _/-]/g)].map(({ index }) => index + 1);
  const ways = breaks.map((at) => [text.slice(0, at).trim(), text.slice(at)]);
  return ways.sort((a, b) => Math.max(...a.map(widthOf)) - Math.max(...b.map(widthOf)))[0] ?? [text];
}

/**
 * Names lie along their axis if they fit, and else stand out from it; some may have to go.
 * @param {string[]} names @param {number} room pixels for each @param {boolean} upright @param {number} size
 */
function nameTicks(names, room, upright, size) {
  const along = names.map((name) => wrapped(name, room - 6));
  const isShort = names.every((name) => widthOf(name) < 2.5 * size);
  const fits = along.flat().every((line) => widthOf(line) <= room - 4) && !(upright && isShort);
  const longest = (upright ? 0.8 : 1) * LONGEST * size;
  const lines = fits
    ? along
    : names.map((name) =>
      (upright && room > 2.6 * size ? wrapped(name, longest) : [name]).map((line) => shortened(line, longest)));
  const every = fits ? 1 : Math.ceil((0.9 * size) / room);
  const slants = !upright && room > 1.5 * size;
  const depth = fits
    ? 1.3 * size * Math.max(...lines.map(({ length }) => length))
    : Math.max(...lines.flat().map(widthOf)) * (slants ? 0.75 : 1) + (slants ? size : 0);
  const kept = names.map((_, i) => i).filter((i) => i % every === 0);
  const ticktext = kept.map((i) => lines[i].map(literal).join("<br>"));
  const tickangle = upright ? (fits ? -90 : 0) : fits ? 0 : slants ? -45 : -90;
  return { depth, ticks: { tickvals: kept, ticktext, tickangle } };
}

/** Round dates within a range of days since `origin`. @param {number} origin @param {Pair} range @param {number} most */
function dateTicks(origin, range, most) {
  const [from, to] = range.map((days) => new Date(origin + days * DAY));
  const days = range[1] - range[0];
  const hours = [...HOURS, ...DAYS.map((n) => 24 * n)].find((n) => (24 * days) / n <= most);
  const months = MONTHS.find((n) => days / (30.4 * n) <= most);
  if (!months || Number.isNaN(+from + +to)) return {};
  const step = hours ? (hours * DAY) / 24 : months;
  const first = Math.floor((hours ? +from : 12 * from.getUTCFullYear() + from.getUTCMonth()) / step);
  const dates = Array.from({ length: most + 2 }, (_, i) => (first + i) * step)
    .map((at) => new Date(hours ? at : Date.UTC(2000, at - 24_000)))
    .filter((date) => date >= from && date <= to);
  /** @type {Intl.DateTimeFormatOptions} */
  const style = hours
    ? { day: "numeric", month: "short", ...(hours < 24 && { hour: "2-digit", minute: "2-digit" }) }
    : { year: "numeric", ...(months < 12 && { month: "short" }) };
  return {
    tickvals: dates.map((date) => (+date - origin) / DAY),
    ticktext: dates.map((date) => date.toLocaleString("en-GB", { ...style, timeZone: "UTC" })),
  };
}

/**
 * The settings of an axis so many pixels long, and the margin that its labels and title take.
 * @param {Axis} axis @param {Pair} range @param {number} length @param {boolean} upright @param {Theme} theme
 * @returns {{ margin: number, layout: Json }}
 */
export function axisOf({ title, ticks, unit }, range, length, upright, { size, font }) {
  ruler.font = `${size}px ${font}`;
  const span = range[1] - range[0];
  /** @type {{ depth: number, ticks: Json }} */
  let labels = { depth: (upright ? 2.3 : 1.3) * size, ticks: {} };
  if (ticks.length) labels = nameTicks(ticks, length / span, upright, size);
  else if (unit) {
    const most = Math.max(2, Math.floor(length / (5 * size)));
    const dates = dateTicks(Date.parse(unit.replace("days since ", "")), range, most);
    labels = { depth: 1.3 * size, ticks: { ...dates, tickangle: upright ? -90 : 0 } };
  }
  const text = literal(shortened(title, length));
  const layout = { title: { text, standoff: 0.7 * size }, range, showgrid: false, ticks: "outside", ticklen: 3 };
  const nticks = Math.max(4, Math.min(7, Math.floor(length / (3 * size))));
  return { margin: Math.round(labels.depth + 2.4 * size), layout: { ...layout, nticks, ...labels.ticks } };
}
