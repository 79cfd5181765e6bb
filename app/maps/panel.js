// One panel. Plotly draws its axes and curves; a canvas underneath carries what every stroke
// changes, which is several times quicker than handing Plotly a new heatmap.

const LANES = 0.26; // the share of a curve's panel that holds the rows, one lane for each class
const scatter = (row) => (((row * 2654435761) >>> 0) % 1000) / 1000;

class Panel {
  constructor(board, parent) {
    this.board = board;
    this.node = element("figure", "uq-panel", parent);
    const head = element("figcaption", "", this.node);
    this.title = element("strong", "", head);
    this.figure = element("span", "uq-figure", head);
    this.about = element("small", "", head);
    this.plot = element("div", "uq-plot", this.node);
    this.canvas = element("canvas", "", this.plot);
    this.pen = this.canvas.getContext("2d");
    this.axes = element("div", "uq-axes", this.plot);
    this.surface = element("div", "uq-surface", this.plot);
    this.hairs = ["uq-upright", "uq-level"].map((name) => element("i", name, this.surface));
    this.reading = element("output", "", this.surface);
    const foot = element("div", "uq-foot", this.node);
    this.key = element("span", "uq-key", foot);
    addExports(foot, () => this.slide(), 1000);
    this.image = document.createElement("canvas");
    this.plot.tabIndex = 0;
  }

  update(spec) {
    const { theme } = this.board;
    this.spec = spec;
    this.node.style.setProperty("--hue", spec.colour);
    this.title.textContent = spec.title;
    this.about.textContent = this.about.title = spec.about;
    this.figure.textContent = spec.figure ?? "";
    this.plot.ariaLabel = `${spec.title} map. Arrow keys move the crosshair, Enter uses the tool.`;
    if (!spec.curves) paintImage(this.image, spec, theme);
    // The toolbar already names the classes of a prediction.
    const legend = (this.legend = spec.chance ? [] : (spec.legend ?? []).filter(({ color }) => color));
    const key = JSON.stringify([spec.low, spec.top, spec.unit, spec.colour, legend, theme, !spec.levels]);
    if (key === this.shownKey) return;
    this.shownKey = key;
    this.key.replaceChildren();
    this.key.classList.toggle("uq-legend", !spec.levels);
    for (const { name, color } of legend) {
      element("i", "uq-swatch", this.key).style.background = css(mix(theme.paper, rgb(color), 0.56));
      element("span", "", this.key, name);
    }
    if (!spec.levels) return;
    const stops = ramp(spec.colour, theme).map(([at, colour]) => `${css(colour)} ${100 * at}%`);
    element("span", "", this.key, spec.low ? format(spec.low) : "0");
    element("i", "uq-ramp", this.key).style.background = `linear-gradient(90deg, ${stops})`;
    element("span", "uq-unit", this.key, `${format(spec.top)} ${spec.unit}`);
  }

  measure() {
    const { size } = this.board.theme;
    const margin = { l: Math.round(4.3 * size), r: 4, t: 2, b: 3 * size, pad: 2 };
    const [width, height] = [this.plot.clientWidth, this.plot.clientHeight];
    this.frame = { margin, width, height };
    this.width = Math.max(1, width - margin.l - margin.r);
    this.height = Math.max(1, height - margin.t - margin.b);
  }

  get ranges() {
    const [x0, x1, ...y] = this.board.view;
    const { curves, points, low, top } = this.spec;
    if (!curves) return [x0, x1, ...y];
    const below = points === "lanes" ? (1.06 * LANES) / (1 - LANES) : 0;
    return [x0, x1, low - below * (top - low), top + 0.06 * (top - low)];
  }

  toPixels(x, y, [x0, x1, y0, y1] = this.ranges) {
    return [((x - x0) / (x1 - x0)) * this.width, ((y1 - y) / (y1 - y0)) * this.height];
  }

  toData(left, top) {
    const [x0, x1, y0, y1] = this.ranges;
    // Rounded to well under a pixel, which keeps links short.
    const round = (value, span) => {
      const decimals = Math.max(0, Math.min(100, 3 - Math.floor(Math.log10(span))));
      return Number(value.toFixed(decimals));
    };
    return [
      round(x0 + (left / this.width) * (x1 - x0), x1 - x0),
      round(y1 - (top / this.height) * (y1 - y0), y1 - y0),
    ];
  }

  // A row's place in pixels.
  place({ x, y, mark, row }, ranges = this.ranges) {
    const at = this.toPixels(x, y, ranges);
    if (this.spec.points !== "lanes") return at;
    const lanes = Math.max(1, this.board.data.classes.length);
    const lane = mark === DOT ? 0 : (mark + 0.2 + 0.6 * scatter(row)) / lanes;
    return [at[0], this.height * (1 - 0.94 * LANES * lane)];
  }

  stamp(point, [x, y] = this.place(point)) {
    // On whole pixels a sprite is copied instead of resampled.
    const image = this.board.sprites[point.mark];
    const [ratio, size] = [devicePixelRatio, image.width];
    const corner = (centre) => Math.round(centre * ratio - size / 2) / ratio;
    this.pen.drawImage(image, corner(x), corner(y), size / ratio, size / ratio);
  }

  draw(points, progress) {
    const { data, theme } = this.board;
    const { canvas, pen, spec, width, height } = this;
    const { l, t } = this.frame.margin;
    const box = `left:${l}px;top:${t}px;width:${width}px;height:${height}px`;
    if (box !== this.box) {
      canvas.style.cssText = this.surface.style.cssText = this.box = box;
      [canvas.width, canvas.height] = [width, height].map((side) => side * devicePixelRatio);
    }
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, width, height);
    const ranges = this.ranges;
    if (!spec.curves) {
      const [x0, x1, y0, y1] = data.window;
      const [[left, top], [right, bottom]] = [this.toPixels(x0, y1), this.toPixels(x1, y0)];
      pen.globalAlpha = 0.25 + 0.75 * progress;
      pen.drawImage(this.image, left, top, right - left, bottom - top);
      pen.globalAlpha = 1;
    }
    pen.beginPath();
    for (let i = 0, s = spec.segments ?? []; i < s.length; i += 4) {
      pen.moveTo(...this.toPixels(s[i], s[i + 1], ranges));
      pen.lineTo(...this.toPixels(s[i + 2], s[i + 3], ranges));
    }
    Object.assign(pen, { strokeStyle: css(theme.ink, 0.45), lineWidth: 0.8 });
    pen.stroke();

    const places = points.map((point) => ({ ...point, at: this.place(point, ranges) }));
    Object.assign(pen, { strokeStyle: css(theme.ink), lineWidth: 1.6 });
    pen.globalAlpha = places.length > 800 ? 0.6 : 1; // a crowd must not hide the map
    for (const place of places) {
      const from = progress < 1 && this.from?.get(place.row);
      this.stamp(place, from ? place.at.map((to, i) => from[i] + (to - from[i]) * progress) : place.at);
    }
    pen.globalAlpha = 1;
    pen.beginPath();
    for (const { at } of places.filter((place) => place.ringed)) {
      pen.moveTo(at[0] + 7, at[1]);
      pen.arc(...at, 7, 0, 2 * Math.PI);
    }
    if (data.probe?.length) {
      const [x, y] = this.toPixels(...data.probe, ...(spec.curves ? [0] : []));
      if (spec.curves) pen.rect(x, -2, 0, height + 4);
      else pen.rect(x - 8, y - 8, 16, 16);
    }
    pen.stroke();
    this.drawn = places;
  }

  layout() {
    const [x0, x1, y0, y1] = this.ranges;
    const { curves, points, unit, top } = this.spec;
    const axis = ({ title, ticks }, range, tickangle) => ({
      title: { text: title, standoff: 4 },
      range,
      showgrid: false,
      nticks: 7,
      ticks: "outside",
      ticklen: 3,
      ...(ticks.length && { tickvals: ticks.map((_, i) => i), ticktext: ticks, tickangle }),
    });
    const [across, up = { title: unit, ticks: [] }] = this.board.data.axes;
    const yaxis = { ...axis(up, [y0, y1], -90), fixedrange: !!curves, showgrid: !!curves };
    if (points === "lanes") {
      Object.assign(yaxis, { tickvals: unit ? [0, top / 2, top] : [], tickformat: ".3~r" });
    }
    return { xaxis: axis(across, [x0, x1], 0), yaxis, showlegend: false, hovermode: false };
  }

  traces() {
    const { curves = [], bands = [], threads = [] } = this.spec;
    const [x0, x1] = this.board.data.window;
    const line = (y, more) => {
      const dx = (x1 - x0) / y.length;
      return { y, x0: x0 + dx / 2, dx, mode: "lines", showlegend: false, ...more };
    };
    const ink = css(this.board.theme.ink, 0.3);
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

  // Plotly is called only if something of its own has changed.
  async drawAxes() {
    const Plotly = await this.board.plotly;
    const layout = styled({ ...this.layout(), ...this.frame, dragmode: "pan" }, this.board.theme);
    const signature = JSON.stringify(layout);
    if (this.closed) return;
    if (signature === this.signature && this.plotted === this.spec.curves) return;
    const first = !this.signature;
    [this.signature, this.plotted] = [signature, this.spec.curves];
    const config = { ...PLOT_CONFIG, scrollZoom: true, doubleClick: false };
    await (this.drawing = Plotly.react(this.axes, literal(this.traces()), layout, config));
    if (!first) return;
    this.axes.on("plotly_relayouting", (change) => this.board.moved(this, change, false));
    this.axes.on("plotly_relayout", (change) => this.board.moved(this, change, true));
  }

  async close() {
    this.closed = true;
    this.node.remove();
    await this.drawing;
    (await this.board.plotly).purge(this.axes);
  }

  // The crosshair at a place in the data, with this panel's value there.
  point(at) {
    this.surface.classList.toggle("uq-pointing", !!at);
    if (!at) return;
    const { spec } = this;
    const [x, y] = this.toPixels(...at);
    this.hairs[0].style.translate = `${x}px`;
    this.hairs[1].style.translate = `0 ${spec.curves ? -9 : y}px`;
    const window = this.board.data.window;
    const cell = (axis, cells) => {
      const share = (at[axis] - window[2 * axis]) / (window[2 * axis + 1] - window[2 * axis]);
      return Math.max(0, Math.min(cells - 1, Math.floor(share * cells)));
    };
    let text;
    if (spec.curves) {
      const values = spec.curves.map(({ name, y }) => [y[cell(0, y.length)], name]);
      const [value, name] = values.sort((a, b) => b[0] - a[0])[0] ?? [0];
      text = values.length > 1 ? `${name} ${spec.unit && format(value)}` : `${format(value)} ${spec.unit}`;
    } else {
      const i = cell(1, this.image.width) * this.image.width + cell(0, this.image.width);
      const percent = spec.chance ? ` ${Math.round(spec.strength[i] / 2.55)}%` : "";
      text = spec.levels
        ? `${format(spec.least + spec.levels[i] * spec.step)} ${spec.unit}`
        : spec.legend[spec.choice[i]].name + percent;
    }
    this.reading.textContent = text;
  }

  // The whole panel as one Plotly figure, for saving.
  slide() {
    const { spec, board } = this;
    const layout = { ...this.layout(), showlegend: true, legend: { orientation: "h", y: 1.07 } };
    const data = this.traces();
    if (!spec.curves) {
      const [x, x1, y0, y] = board.data.window;
      const place = { xref: "x", yref: "y", x, y, sizex: x1 - x, sizey: y - y0 };
      layout.images = [{ ...place, source: this.image.toDataURL(), sizing: "stretch", layer: "below" }];
    }
    const nothing = { x: [null], y: [null], mode: "markers" };
    if (spec.levels) {
      const colorscale = ramp(spec.colour, board.theme).map(([at, colour]) => [at, css(colour)]);
      const scale = { color: [spec.low], cmin: spec.low, cmax: spec.top, colorscale };
      const colorbar = { title: { text: spec.unit, side: "right" }, outlinewidth: 0 };
      data.push({ ...nothing, showlegend: false, marker: { ...scale, colorbar } });
    }
    for (const { name, color } of this.legend) {
      data.push({ ...nothing, name, marker: { color, opacity: 0.56, symbol: "square", size: 22 } });
    }
    const ends = (axis) => [...(spec.segments ?? [])].flatMap((value, i) =>
      i % 4 === axis ? [value] : i % 4 === axis + 2 ? [value, null] : []);
    const line = { width: 1, color: css(board.theme.ink, 0.45) };
    data.push({ x: ends(0), y: ends(1), mode: "lines", line, showlegend: false });
    board.marks.forEach(({ name, color, symbol }, mark) => {
      const places = this.drawn.filter((place) => place.mark === mark);
      const [x, y] = [places.map((p) => p.x), places.map((p) => this.toData(...p.at)[1])];
      const marker = { color, symbol, size: 11, line: { color: outline(color), width: 1 } };
      data.push({ x, y, name, marker, mode: "markers" });
    });
    return { data, layout, title: `${spec.title}: ${spec.about}` };
  }
}
