// An ordinary Plotly chart that updates in place, follows the theme and saves itself.

class Chart {
  constructor(parent) {
    this.node = element("figure", "uq-chart", parent);
    const head = element("figcaption", "", this.node);
    this.title = element("strong", "", head);
    addExports(head, () => this.figure, 1400);
    this.plot = element("div", "", this.node);
    this.observer = new ResizeObserver(() => this.figure && this.draw());
    this.observer.observe(this.node);
  }

  update(figure, send) {
    Object.assign(this, { figure, send, plotly: loadPlotly(figure.plotly) });
    this.title.textContent = this.node.ariaLabel = figure.title;
    this.plot.style.height = `${figure.height / 16}em`;
    this.draw();
  }

  async draw() {
    const Plotly = await this.plotly;
    if (this.closed) return;
    const { data, layout } = this.figure;
    const size = { width: this.plot.clientWidth, height: this.plot.clientHeight };
    const themed = styled({ ...layout, ...size }, themeOf(this.node));
    const first = !this.plot.on;
    this.drawing = Plotly.react(this.plot, literal(data), themed, PLOT_CONFIG);
    if (first && layout.dragmode === "lasso") {
      const pick = (event) => event && this.send?.(event.points.map((point) => point.customdata));
      this.plot.on("plotly_selected", pick);
      this.plot.on("plotly_click", pick);
    }
  }

  async close() {
    this.closed = true;
    this.observer.disconnect();
    await this.drawing;
    (await this.plotly).purge(this.plot);
  }
}
