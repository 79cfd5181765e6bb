// A panel in Plotly's terms: its axes and curves on screen, and all of it for saving.

import { outline, ramp } from "./marks.js";
import { literal } from "./plotly.js";
import { css, rgb } from "./theme.js";
import { axisOf } from "./ticks.js";
import { linesWithin } from "./tiles.js";

/** @import { Panel } from "./panel.js" */

export const SLIDE = { width: 1000, size: 20 };
const SLIDE_PLOT = [720, 560]; // about the pixels that are left within its margins

/** @param {Panel} panel @param {Pair} pixels within the margins @param {Theme} theme */
export function axesOf({ ranges: [x0, x1, y0, y1], spec, board }, [width, height], theme) {
  const [across, up = { title: spec.unit, ticks: [], unit: "" }] = board.data.axes;
  return [axisOf(across, [x0, x1], width, false, theme), axisOf(up, [y0, y1], height, true, theme)];
}

/** @param {Panel} panel @param {{ layout: Json }[]} axes @returns {Json} */
export function layoutOf({ spec: { curves, points, unit, top } }, [across, up]) {
  const yaxis = { ...up.layout, fixedrange: !!curves, showgrid: !!curves };
  if (points === "lanes") {
    Object.assign(yaxis, { tickvals: unit ? [0, top / 2, top] : [], tickformat: ".3~r" });
  }
  return { xaxis: across.layout, yaxis, showlegend: false, hovermode: false };
}

/** @param {Panel} panel @returns {Json[]} */
export function tracesOf({ spec, board }) {
  const { curves = [], bands = [], threads = [] } = spec;
  const [x0, x1] = board.data.window;
  /** @param {Float64Array} y @param {Json} more */
  const line = (y, more) => {
    const dx = (x1 - x0) / y.length;
    return { y, x0: x0 + dx / 2, dx, mode: "lines", showlegend: false, ...more };
  };
  const ink = css(board.theme.ink, 0.3);
  return [
    ...bands.flatMap(({ from, to, colour }) => [
      line(from, { line: { width: 0 } }),
      line(to, { line: { width: 0 }, fill: "tonexty", fillcolor: css(rgb(colour), 0.42) }),
    ]),
    ...threads.map((y) => line(y, { line: { width: 1, color: ink } })),
    ...curves.map(({ y, colour, fill }) =>
      line(y, {
        line: { color: colour, width: 2.5 },
        ...(fill && { fill: "tozeroy", fillcolor: css(rgb(colour), 0.35) }),
      }),
    ),
  ];
}

/** Bars: hatching all over, and the tiles. @param {Panel} panel @param {TileGrid} grid @returns {Json[]} */
function tileTraces({ tiles, ranges: [x0, x1, y0, y1], board: { theme } }, grid) {
  const [paper, spans] = [css(theme.paper), [x1 - x0, y1 - y0]];
  const pattern = { shape: "/", size: 9, solidity: 0.12, bgcolor: paper, fgcolor: css(theme.ink, 0.2) };
  const everywhere = { x: [(x0 + x1) / 2], width: [spans[0]], base: [y0], y: [spans[1]] };
  const text = tiles.map(({ lines, size, side }) => {
    const pixels = size.map((length, i) => (side * length * SLIDE_PLOT[i]) / spans[i]);
    return lines.slice(0, linesWithin(pixels, SLIDE.size)).map(literal).join("<br>");
  });
  return [
    { type: "bar", name: grid.empty, showlegend: grid.counts.includes(0), ...everywhere, marker: { color: paper, pattern } },
    {
      type: "bar",
      showlegend: false,
      x: tiles.map(({ centre }) => centre[0]),
      width: tiles.map(({ side, size }) => side * size[0]),
      base: tiles.map(({ centre, side, size }) => centre[1] - (side * size[1]) / 2),
      y: tiles.map(({ side, size }) => side * size[1]),
      marker: { color: tiles.map(({ colour }) => colour), line: { color: paper, width: 2 } },
      text,
      textposition: "inside",
      insidetextanchor: "middle",
      textangle: 0,
      textfont: { color: tiles.map(({ ink }) => ink) },
    },
  ];
}

/** The rows as on screen, a trace for each class and way of drawing. @param {Panel} panel @returns {Json[]} */
function rowTraces(panel) {
  const { board, spec } = panel;
  const enlarged = Math.min(2, SLIDE_PLOT[1] / panel.height);
  /** @param {PlacedPoint[]} places */
  const at = (places) =>
    ({ x: places.map((p) => p.x), y: places.map((p) => panel.toData(p.at)[1]), mode: "markers" });
  const marks = board.marks.map((mark, i) => ({ ...mark, i, radius: board.radiusOf(i) }));
  const traces = marks.sort((a, b) => a.radius - b.radius).map(({ name, color, symbol, i, radius }) => {
    const places = panel.drawn.filter((place) => place.mark === i);
    const line = { color: outline(color), width: radius / 4 };
    const opacity = places.map((place) => panel.opacityOf(place));
    const marker = { color, symbol, size: (symbol === "circle" ? 2 : 2.7) * enlarged * radius, line, opacity };
    return { ...at(places), name: literal(name), marker, legendrank: i };
  });
  const marked = panel.drawn.filter(({ row }) => panel.marked?.has(row));
  const size = marked.map(({ mark }) => 2 * enlarged * panel.ringOf(mark));
  const ring = { symbol: "circle-open", color: css(board.theme.ink), size };
  return [...traces, { ...at(marked), name: spec.markedAs, marker: ring }];
}

/** @param {Panel} panel @returns {Figure} */
export function slideOf(panel) {
  const { spec, board } = panel;
  const axes = axesOf(panel, SLIDE_PLOT, { ...board.theme, size: SLIDE.size });
  /** @type {Json} */
  const layout = {
    ...layoutOf(panel, axes),
    barmode: "overlay",
    showlegend: true,
    legend: { orientation: "h", y: 1.01, yanchor: "bottom", itemsizing: "constant", font: { size: SLIDE.size } },
  };
  const data = spec.tiles ? tileTraces(panel, spec.tiles) : tracesOf(panel);
  if (!spec.curves && !spec.tiles) {
    const [x, x1, y0, y] = board.data.window;
    const place = { xref: "x", yref: "y", x, y, sizex: x1 - x, sizey: y - y0 };
    layout.images = [{ ...place, source: panel.image.toDataURL(), sizing: "stretch", layer: "below" }];
  }
  if (board.data.whatIf) {
    const corner = { xref: "paper", yref: "paper", x: 0.01, y: 0.99, showarrow: false, borderpad: 8 };
    layout.annotations = [{ ...corner, text: board.data.whatIf, bgcolor: css(board.theme.paper, 0.9) }];
  }
  const nothing = { x: [null], y: [null], mode: "markers" };
  if (panel.hasRamp) {
    const colorscale = ramp(spec, board.theme).map(([at, colour]) => [at, css(colour)]);
    const scale = { color: [spec.low], cmin: spec.low, cmax: spec.top, colorscale };
    const colorbar = { title: { text: literal(spec.unit), side: "right" }, outlinewidth: 0 };
    data.push({ ...nothing, showlegend: false, marker: { ...scale, colorbar } });
  }
  for (const { name, color } of panel.legend) {
    const marker = { color, opacity: 0.56, symbol: "square", size: 22 };
    data.push({ ...nothing, name: literal(name), marker });
  }
  /** @param {number} axis */
  const ends = (axis) => [...(spec.segments ?? [])].flatMap((value, i) =>
    i % 4 === axis ? [value] : i % 4 === axis + 2 ? [value, null] : []);
  const line = { width: 1, color: css(board.theme.ink, 0.45) };
  data.push({ x: ends(0), y: ends(1), mode: "lines", line, showlegend: false }, ...rowTraces(panel));
  const margin = { l: axes[1].margin + 30, r: 40, t: 145, b: axes[0].margin + 20 };
  return { data, layout, margin, title: `${spec.title}: ${spec.about}`, subtitle: spec.figure };
}
