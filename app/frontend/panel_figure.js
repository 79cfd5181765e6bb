// A panel in Plotly's terms: its axes and curves on screen, and all of it for saving.

import { outline, ramp } from "./marks.js";
import { literal } from "./plotly.js";
import { css, rgb } from "./theme.js";

/** @import { Panel } from "./panel.js" */

/** @param {Axis} axis @param {Pair} range @param {number} tickangle */
const axisOf = ({ title, ticks }, range, tickangle) => ({
  title: { text: literal(title), standoff: 4 },
  range,
  showgrid: false,
  nticks: 7,
  ticks: "outside",
  ticklen: 3,
  ...(ticks.length && { tickvals: ticks.map((_, i) => i), ticktext: ticks.map(literal), tickangle }),
});

/** @param {Panel} panel @returns {Json} */
export function layoutOf({ ranges: [x0, x1, y0, y1], spec, board }) {
  const { curves, points, unit, top } = spec;
  const [across, up = { title: unit, ticks: [] }] = board.data.axes;
  const yaxis = { ...axisOf(up, [y0, y1], -90), fixedrange: !!curves, showgrid: !!curves };
  if (points === "lanes") {
    Object.assign(yaxis, { tickvals: unit ? [0, top / 2, top] : [], tickformat: ".3~r" });
  }
  return { xaxis: axisOf(across, [x0, x1], 0), yaxis, showlegend: false, hovermode: false };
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

/** @param {Panel} panel @returns {Figure} */
export function slideOf(panel) {
  const { spec, board } = panel;
  /** @type {Json} */
  const layout = { ...layoutOf(panel), showlegend: true, legend: { orientation: "h", y: 1.07 } };
  const data = tracesOf(panel);
  if (!spec.curves) {
    const [x, x1, y0, y] = board.data.window;
    const place = { xref: "x", yref: "y", x, y, sizex: x1 - x, sizey: y - y0 };
    layout.images = [{ ...place, source: panel.image.toDataURL(), sizing: "stretch", layer: "below" }];
  }
  const nothing = { x: [null], y: [null], mode: "markers" };
  if (spec.levels) {
    const colorscale = ramp(spec.colour, board.theme).map(([at, colour]) => [at, css(colour)]);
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
  data.push({ x: ends(0), y: ends(1), mode: "lines", line, showlegend: false });
  board.marks.forEach(({ name, color, symbol }, mark) => {
    const places = panel.drawn.filter((place) => place.mark === mark);
    const [x, y] = [places.map((p) => p.x), places.map((p) => panel.toData(p.at)[1])];
    const marker = { color, symbol, size: 11, line: { color: outline(color), width: 1 } };
    data.push({ x, y, name: literal(name), marker, mode: "markers" });
  });
  return { data, layout, title: `${spec.title}: ${spec.about}` };
}
