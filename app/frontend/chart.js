// An ordinary Plotly chart that updates in place, follows the theme and saves itself.

import { element } from "./dom.js";
import { outbox } from "./outbox.js";
import { addExports, loadPlotly, PLOT_CONFIG, styled } from "./plotly.js";
import { themeOf } from "./theme.js";

const MARGIN = { l: 10, r: 12, t: 8, b: 10 };

export class Chart {
  /** @param {Element} parent @param {ChartData} figure */
  constructor(parent, figure) {
    this.figure = figure;
    this.node = element("figure", "uq-chart", parent);
    const head = element("figcaption", "", this.node);
    this.title = element("strong", "", head);
    addExports(head, () => this.figure, 1400);
    this.plot = element("div", "", this.node);
    this.observer = new ResizeObserver(() => this.plot.clientWidth === this.width || this.draw());
    this.observer.observe(this.node);
  }

  /** @param {ChartData} figure */
  update(figure) {
    this.figure = figure;
    this.title.textContent = this.node.ariaLabel = figure.title;
    this.plot.style.height = `${figure.height / 16}em`;
    return this.draw();
  }

  // Plotly gets copies, so its own marks of a selection go, and only the server's rings stay.
  async draw() {
    this.width = this.plot.clientWidth;
    const Plotly = await loadPlotly();
    if (this.closed) return;
    const { data, layout } = this.figure;
    const size = { width: this.plot.clientWidth, height: this.plot.clientHeight };
    const themed = styled({ ...layout, ...size, margin: MARGIN }, themeOf(this.node));
    const first = !this.drawing;
    this.drawing = Plotly.react(this.plot, structuredClone(data), themed, PLOT_CONFIG);
    const plot = await this.drawing;
    if (!first || !this.figure.frame) return;
    plot.on("plotly_selected", (event) => this.picked(event));
    plot.on("plotly_click", (event) => this.picked(event));
  }

  /**
   * Plotly also reports an empty selection whenever a redraw takes its lasso away.
   * @param {{points: {customdata: number}[]} | undefined} event
   */
  picked(event) {
    const rows = event?.points.map((point) => point.customdata);
    if (rows?.length) outbox.add({ op: "select", rows }, this.figure);
  }

  async close() {
    this.closed = true;
    this.observer.disconnect();
    await this.drawing;
    (await loadPlotly()).purge(this.plot);
  }
}
