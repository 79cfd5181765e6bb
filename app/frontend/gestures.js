// What the pointer and the keyboard do on a panel.

/** @import { Board } from "./board.js" */
/** @import { Panel } from "./panel.js" */

// In pixels: between painted points, around the eraser, around a click, and for an arrow key.
const [SPACING, ERASER, CLICK, KEY_STEP] = [9, 14, 6, 10];
/** @type {Record<string, Pair>} */
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {Pair} a @param {Pair} b */
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @param {Board} board @param {Panel} panel */
export function listenTo(board, panel) {
  const { plot, surface } = panel;
  /** Where the tool was last used, while the pointer is down. @type {Pair | null} */
  let last = null;
  let stroking = false;

  /** @param {Pair} pixel */
  const within = ([x, y]) => x >= 0 && y >= 0 && x <= panel.width && y <= panel.height;
  /** @param {Pair} pixel */
  const aim = (pixel) => board.aim(within(pixel) ? panel.toData(pixel) : null);
  /** @param {PointerEvent} event */
  const pixelOf = (event) => {
    const { left, top } = surface.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  /** The server's rows, nearest first. @param {Pair} pixel @param {number} reach */
  const rowsNear = (pixel, reach) => panel.drawn
    .filter(({ row, at }) => Number.isInteger(row) && distance(at, pixel) <= reach)
    .sort((a, b) => distance(a.at, pixel) - distance(b.at, pixel))
    .map(({ row }) => row);

  /** The first change of a stroke opens a step of undo. @param {Pair} pixel */
  function use(pixel) {
    const [{ tool }, { data }] = [board.toolbar, board];
    const at = panel.toData(pixel);
    const opens = !stroking;
    if (tool === "inspect") {
      const rows = rowsNear(pixel, CLICK).slice(0, 1);
      // A dot may reach into the next tile.
      const dot = panel.spec.tiles && panel.drawn.find(({ row }) => row === rows[0]);
      if (data.inspects) board.edit({ op: "probe", at: dot ? [dot.x, dot.y] : panel.cellCentre(at) });
      if (data.selects) board.edit({ op: "select", rows });
      if (data.explains && rows.length) board.edit({ op: "explain", rows, of: data.explains });
    } else if (tool === "erase") {
      const rows = rowsNear(pixel, ERASER);
      if (rows.length) board.edit({ op: "erase", rows, opens });
      stroking ||= rows.length > 0;
    } else if (tool !== "move" && (data.classes.length || panel.spec.points !== "lanes")) {
      board.edit({ op: "paint", at, brush: tool, opens });
      stroking = true;
    }
  }

  function lift() {
    if (stroking) board.edit({ op: "lift" });
    [last, stroking] = [null, false];
  }

  surface.onpointerdown = (event) => {
    if (event.button) return;
    surface.setPointerCapture(event.pointerId);
    getSelection()?.removeAllRanges(); // or the browser may start to drag selected text instead
    aim((last = pixelOf(event)));
    use(last);
  };
  plot.onpointermove = (event) => {
    const to = pixelOf(event);
    aim(to);
    while (last && board.toolbar.tool !== "inspect") {
      const share = SPACING / distance(last, to);
      if (share > 1) break;
      last = last.map((from, i) => from + (to[i] - from) * share);
      if (within(last)) use(last);
    }
  };
  surface.onpointerup = surface.onpointercancel = lift;
  plot.onpointerleave = plot.onblur = () => board.aim(null);
  plot.onkeydown = (event) => {
    const step = STEPS[event.key];
    if (plot.dataset.pointer) return; // after a click, the arrow keys still turn the slides
    if (!step && event.key !== "Enter") return;
    event.preventDefault();
    event.stopPropagation();
    const from = board.cursor ? panel.toPixels(board.cursor) : [panel.width / 2, panel.height / 2];
    const to = from.map((value, i) => value + KEY_STEP * (step?.[i] ?? 0));
    if (within(to)) aim(to);
    if (step) return;
    use(from);
    lift();
  };
  plot.onpointerdown = () => (plot.dataset.pointer = "used");
  plot.onkeyup = ({ key }) => key === "Tab" && delete plot.dataset.pointer;
}
