// Plotly: loading it, styling a layout, and saving a figure.

import { button, element } from "./dom.js";
import { css, themeOf } from "./theme.js";

export const PLOT_CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false };

/** @type {Promise<PlotlyLibrary> | undefined} */
let loading;

// Served by the app from the installed package, or already inlined in a report.
export function loadPlotly() {
  return (loading ??= new Promise((resolve, reject) => {
    if (window.Plotly) return resolve(window.Plotly);
    const src = new URL("plotly.min.js", import.meta.url);
    const script = element("script", "", document.head);
    Object.assign(script, { onload: () => resolve(window.Plotly), onerror: reject, src });
  }));
}

/**
 * Plotly reads tags in any text, and column names and labels are users' text.
 * Charts arrive escaped. A board's text is escaped with this.
 * @param {string} text
 */
export const literal = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

/** @param {Json} layout @param {Theme} theme */
export function styled(layout, theme) {
  /** @param {Json} given */
  const axis = (given) => ({
    gridcolor: css(theme.ink, 0.1),
    linecolor: css(theme.ink, 0.25),
    zeroline: false,
    ...given,
  });
  return structuredClone({
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    font: { family: theme.font, size: theme.size, color: css(theme.ink, 0.85) },
    ...layout,
    xaxis: axis(layout.xaxis),
    yaxis: axis(layout.yaxis),
  });
}

/**
 * Buttons that save a figure, sized for a slide.
 * @param {Element} parent @param {() => Figure} figure @param {number} width
 */
export function addExports(parent, figure, width) {
  const holder = element("span", "uq-exports", parent);
  for (const format of ["png", "svg"]) {
    const name = format.toUpperCase();
    button(name, `Save this figure as ${name}`, holder, async () => {
      const theme = { ...themeOf(parent), size: 20 };
      const { data, layout, title, subtitle = "", margin = { l: 100, r: 40, t: 100, b: 90 } } = figure();
      const slide = {
        ...layout,
        title: { text: `${literal(title)}<br><sub>${literal(subtitle)}</sub>`, y: 0.945 },
        margin,
        paper_bgcolor: css(theme.paper),
      };
      const filename = title.toLowerCase().replace(/\W+/g, "-").slice(0, 60);
      (await loadPlotly()).downloadImage(
        { data, layout: styled(slide, theme) },
        { format, filename, width, height: 800, scale: format === "png" ? 2 : 1 },
      );
    });
  }
}
