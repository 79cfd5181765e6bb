// What boards and charts share: unpacking, the theme, and Plotly.

const ARRAYS = { uint8: Uint8Array, uint16: Uint16Array, int32: Int32Array, float64: Float64Array };

function unpack(bytes) {
  const size = new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  const body = bytes.subarray(4 + size);
  return JSON.parse(new TextDecoder().decode(bytes.subarray(4, 4 + size)), (_, value) =>
    value?.dtype ? new ARRAYS[value.dtype](body.slice(...value.bytes).buffer) : value,
  );
}

function element(tag, className, parent, text) {
  const made = Object.assign(document.createElement(tag), { className });
  if (text !== undefined) made.textContent = text;
  return parent.appendChild(made);
}

function button(label, title, parent, action) {
  return Object.assign(element("button", "", parent, label), { title, onclick: action });
}

const scratch = document.createElement("canvas").getContext("2d", { willReadFrequently: true });

function rgb(colour) {
  scratch.fillStyle = colour;
  scratch.fillRect(0, 0, 1, 1);
  return [...scratch.getImageData(0, 0, 1, 1).data.subarray(0, 3)];
}

const mix = (a, b, share) => a.map((value, i) => Math.round(value + (b[i] - value) * share));
const css = (colour, opacity = 1) => `rgba(${colour},${opacity})`;

function themeOf(node) {
  const style = getComputedStyle(node);
  const paper = rgb(style.getPropertyValue("--st-background-color"));
  const ink = rgb(style.getPropertyValue("--st-text-color"));
  const size = Math.round(parseFloat(style.fontSize) * 0.82);
  return { paper, ink, size, dark: paper[1] < 128, font: style.fontFamily };
}

// Plotly reads tags in any text, and column names and labels are users' text. No figure of ours
// uses markup, so every string is escaped here, on its way in.
function literal(value) {
  if (typeof value === "string") {
    return value.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll("\n", "<br>");
  }
  if (Array.isArray(value)) return value.map(literal);
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, literal(item)]));
}

function styled(layout, theme) {
  const axis = (given) => ({
    gridcolor: css(theme.ink, 0.1),
    linecolor: css(theme.ink, 0.25),
    zeroline: false,
    ...given,
  });
  return literal({
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    font: { family: theme.font, size: theme.size, color: css(theme.ink, 0.85) },
    ...layout,
    xaxis: axis(layout.xaxis),
    yaxis: axis(layout.yaxis),
  });
}

const PLOT_CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false };

// Served by the app from the installed package, or already inlined in a report.
function loadPlotly(address) {
  window.uqPlotly ??= new Promise((resolve, reject) => {
    if (!address) return resolve(window.Plotly);
    const script = element("script", "", document.head);
    Object.assign(script, { onload: () => resolve(window.Plotly), onerror: reject, src: address });
  });
  return window.uqPlotly;
}

// Buttons that save figure() -> {data, layout, title}, sized for a slide.
function addExports(parent, figure, width) {
  const holder = element("span", "uq-exports", parent);
  for (const format of ["png", "svg"]) {
    const name = format.toUpperCase();
    button(name, `Save this figure as ${name}`, holder, async () => {
      const theme = { ...themeOf(parent), size: 20 };
      const { data, layout, title } = figure();
      const slide = {
        ...layout,
        title: { text: title },
        margin: { l: 100, r: 40, t: 100, b: 90 },
        paper_bgcolor: css(theme.paper),
      };
      const filename = title.toLowerCase().replace(/\W+/g, "-").slice(0, 60);
      (await window.uqPlotly).downloadImage(
        { data: literal(data), layout: styled(slide, theme) },
        { format, filename, width, height: 800, scale: format === "png" ? 2 : 1 },
      );
    });
  }
}
