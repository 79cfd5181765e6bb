// Linked panels, and the gestures on them.
//
// Each gesture becomes numbered edits in a log. Requests wait for each other, and each carries all
// edits that the server has not acknowledged; until then they are echoed here. So a slow server
// or a dropped connection delays a stroke, but loses nothing of it.

const SPACING = 9; // pixels between painted points
const REACH = { erase: 14, inspect: 6 };
const RESEND = 2500; // milliseconds, as are the next two
const EAGER = 30;
const UNFOLD = 900;
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

class Board {
  constructor(parent) {
    this.node = element("div", "uq-board", parent);
    this.toolbar = new Toolbar(this, this.node);
    this.grid = element("div", "uq-grid", this.node);
    this.headline = element("p", "uq-headline", this.node);
    this.caption = element("p", "uq-caption", this.node);
    this.headline.ariaLive = "polite";
    Object.assign(this, { panels: [], log: [], count: 0, requests: 0, awaited: [], updates: 0 });
    this.client = Math.random().toString(36).slice(2);
    this.observer = new ResizeObserver(() => {
      for (const panel of this.panels) panel.frame = null;
      if (this.data) this.layOut();
    });
    this.observer.observe(this.grid);
  }

  update(data, send) {
    const old = this.data;
    Object.assign(this, { data, send, theme: themeOf(this.node), plotly: loadPlotly(data.plotly) });
    const done = data.done?.[this.client] ?? 0;
    this.log = this.log.filter((edit) => edit.n > done);
    this.awaited = this.awaited.filter((n) => n > done);
    this.request();

    const zooming = this.moving || this.log.some((edit) => edit.op === "zoom");
    if (!zooming || old.axes.length !== data.axes.length) this.view = [...data.window];
    this.marks = data.classes.length ? data.classes : [PLAIN_MARK];
    this.grid.style.setProperty("--columns", data.columns ?? data.panels.length);
    this.grid.style.setProperty("--rows", Math.ceil(data.panels.length / (data.columns ?? 99)));
    this.grid.classList.toggle("uq-crowded", (data.columns ?? data.panels.length) > 2);
    this.node.classList.toggle("uq-compact", !!data.compact);
    const shape = (board) => board && [board.columns, board.panels.length, board.compact].join();
    if (shape(old) !== shape(data)) for (const panel of this.panels) panel.frame = null;
    while (this.panels.length < data.panels.length) this.addPanel();
    for (const panel of this.panels.splice(data.panels.length)) panel.close();
    this.panels.forEach((panel, i) => panel.update(data.panels[i]));
    this.headline.textContent = data.headline ?? "";
    this.caption.textContent = data.caption ?? "";
    this.toolbar.update(data);

    const unfolds = old && old.axes.length !== data.axes.length;
    if (unfolds && !matchMedia("(prefers-reduced-motion: reduce)").matches) this.unfold();
    this.layOut().then(() => {
      this.node.dataset.points = data.points.row.length;
      this.node.dataset.pending = this.log.length;
      this.node.dataset.updates = ++this.updates;
    });
  }

  close() {
    clearTimeout(this.timer);
    this.observer.disconnect();
    for (const panel of this.panels) panel.close();
  }

  layOut() {
    for (const panel of this.panels) if (!panel.frame) panel.measure();
    const crowd = Math.max(150, this.data.points.row.length);
    const { width, height } = this.panels[0];
    const size = Math.max(1.1, (150 / crowd) ** 0.36 * Math.min(5.5, (width * height) ** 0.4 / 26));
    this.sprites = this.marks.map((mark) => sprite(mark, size));
    this.sprites[DOT] = sprite(PLAIN_MARK, 1.6);
    this.draw();
    return Promise.all(this.panels.map((panel) => panel.drawAxes()));
  }

  draw() {
    const share = Math.min(1, (performance.now() - (this.unfolded ?? -UNFOLD)) / UNFOLD);
    const points = this.points();
    for (const panel of this.panels) {
      panel.draw(points, share * share * (3 - 2 * share));
      panel.point(this.cursor);
    }
    if (share < 1) this.drawSoon();
  }

  drawSoon() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.draw();
    });
  }

  // Rows glide from the line to the plane, or back, so that they are seen to be the same rows.
  unfold() {
    for (const panel of this.panels) panel.from = new Map(panel.drawn?.map((p) => [p.row, p.at]));
    this.unfolded = performance.now();
  }

  // The server's rows, with the edits that it has not seen yet.
  points() {
    const { row, x, y, mark, ringed } = this.data.points;
    const gone = new Set(this.log.flatMap((edit) => edit.rows ?? []));
    const points = Array.from(row, (_, i) => (
      { row: row[i], x: x[i], y: y[i], mark: mark[i], ringed: ringed[i] }
    ));
    const painted = this.log.filter(({ op, frame }) => op === "paint" && frame === this.data.frame);
    points.push(...painted.map(this.echo));
    return gone.size ? points.filter((point) => !gone.has(point.row)) : points;
  }

  echo({ at, brush, n }) {
    return { row: n + 0.5, x: at[0], y: at[1], mark: brush };
  }

  edit(edit) {
    if (!this.send) return;
    this.log.push({ ...edit, n: ++this.count, frame: this.data.frame });
    this.node.dataset.pending = this.log.length;
    this.request();
    if (edit.op === "erase") this.drawSoon();
    if (edit.op === "paint") for (const panel of this.panels) panel.stamp(this.echo(this.log.at(-1)));
  }

  // An eager board keeps a second request waiting, so that the server works while it draws.
  request(again = false) {
    const last = this.log.at(-1)?.n ?? 0;
    const eager = this.data.eager && performance.now() - this.sentAt > EAGER;
    const room = this.awaited.length < (eager ? 2 : 1);
    if (!last) clearTimeout(this.timer);
    if (!last || !(again || (room && last !== this.awaited.at(-1)))) return;
    this.awaited = [...(again ? [] : this.awaited), last];
    this.sentAt = performance.now();
    this.send({ client: this.client, edits: [...this.log], request: ++this.requests });
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.remind(), RESEND);
  }

  // No answer has come. Unless the server is still at work, the request was lost.
  remind() {
    if (document.querySelector('[data-test-script-state="running"]')) {
      this.timer = setTimeout(() => this.remind(), RESEND);
      return;
    }
    this.request(true);
    if (this.data.eager) setTimeout(() => this.log.length && window.uqWake?.(), RESEND / 2);
  }

  moved(source, change, finished) {
    const ends = ["xaxis.range[0]", "xaxis.range[1]", "yaxis.range[0]", "yaxis.range[1]"];
    const view = this.view.map((old, i) => change[ends[i]] ?? old);
    if (!(view[0] < view[1]) || view[2] >= view[3]) return;
    this.moving = !finished;
    if (finished) return this.zoom(view);
    this.view = view;
    this.drawSoon();
  }

  zoom(view) {
    this.view = view ?? [...this.data.home];
    this.edit({ op: "zoom", window: view ?? [] });
    this.toolbar.update(this.data);
    this.layOut();
  }

  addPanel() {
    const panel = new Panel(this, this.grid);
    const { plot, surface } = panel;
    this.panels.push(panel);
    const within = ([x, y]) => x >= 0 && y >= 0 && x <= panel.width && y <= panel.height;
    const pixels = (event) => {
      const { left, top } = surface.getBoundingClientRect();
      return [event.clientX - left, event.clientY - top];
    };
    const aim = (at) => {
      this.cursor = at && within(at) ? panel.toData(...at) : null;
      for (const other of this.panels) other.point(this.cursor);
    };
    let last = null;
    surface.onpointerdown = (event) => {
      if (event.button) return;
      surface.setPointerCapture(event.pointerId);
      getSelection().removeAllRanges(); // or the browser may start to drag selected text instead
      this.opening = true;
      aim((last = pixels(event)));
      this.use(panel, last);
    };
    plot.onpointermove = (event) => {
      const to = pixels(event);
      aim(to);
      while (last && this.toolbar.tool !== "inspect") {
        const distance = Math.hypot(to[0] - last[0], to[1] - last[1]);
        if (distance < SPACING) break;
        last = last.map((from, i) => from + ((to[i] - from) * SPACING) / distance);
        if (within(last)) this.use(panel, last);
      }
    };
    surface.onpointerup = surface.onpointercancel = () => {
      if (last && !this.opening) this.edit({ op: "lift" });
      last = null;
    };
    plot.onpointerleave = plot.onblur = () => aim(null);
    plot.onkeydown = (event) => {
      const step = STEPS[event.key];
      if (plot.dataset.pointer) return; // after a click, the arrow keys still turn the slides
      if (!step && event.key !== "Enter") return;
      event.preventDefault();
      event.stopPropagation();
      const from = this.cursor ? panel.toPixels(...this.cursor) : [panel.width / 2, panel.height / 2];
      const to = from.map((value, i) => value + 10 * (step?.[i] ?? 0));
      if (within(to)) aim(to);
      if (step) return;
      this.opening = true;
      this.use(panel, from);
      if (!this.opening) this.edit({ op: "lift" });
    };
    plot.onpointerdown = () => (plot.dataset.pointer = "used");
    plot.onkeyup = ({ key }) => key === "Tab" && delete plot.dataset.pointer;
  }

  // Apply the tool at a pixel. The first change of a stroke opens a step of undo.
  use(panel, pixel) {
    const { tool } = this.toolbar;
    const at = panel.toData(...pixel);
    const distance = (place) => Math.hypot(place.at[0] - pixel[0], place.at[1] - pixel[1]);
    const near = panel.drawn.filter((p) => Number.isInteger(p.row) && distance(p) <= REACH[tool]);
    if (tool === "inspect") {
      const [hit] = near.sort((a, b) => distance(a) - distance(b));
      return this.edit(hit ? { op: "probe", at: [hit.x, hit.y], row: hit.row } : { op: "probe", at });
    }
    const lacksHeight = !this.data.classes.length && panel.spec.points === "lanes";
    if (tool === "move" || (tool === "erase" ? !near.length : lacksHeight)) return;
    const change = tool === "erase"
      ? { op: "erase", rows: near.map((place) => place.row) }
      : { op: "paint", at, brush: tool };
    this.edit({ ...change, opens: this.opening });
    this.opening = false;
  }
}
