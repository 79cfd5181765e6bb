// The tools above a board. The brushes double as the legend.

import { button, element } from "./dom.js";
import { sprite } from "./marks.js";

/** @import { Board } from "./board.js" */

export class Toolbar {
  /** @type {Tool} */
  tool = "inspect";
  /** @type {Map<Tool, HTMLButtonElement>} */
  choices = new Map();
  signature = "";

  /** @param {Board} board @param {Element} parent */
  constructor(board, parent) {
    this.board = board;
    this.node = element("div", "uq-toolbar", parent);
    this.node.role = "toolbar";
    this.dots = button("Dots", "Show or hide the rows", this.node, () => board.toggleDots());
    this.dots.className = "uq-switch";
  }

  get edits() {
    return this.tool !== "inspect" && this.tool !== "move";
  }

  /** @param {BoardData} data */
  update({ tools = [], classes, canUndo, blank, home, panels, points }) {
    const signature = JSON.stringify([tools, classes]);
    if (signature !== this.signature) this.build(tools, classes);
    this.signature = signature;
    if (blank && !this.wasBlank && this.choices.has(0)) this.choose(0);
    this.wasBlank = blank;
    if (panels[0].tiles && !this.wasTiled && this.edits) this.choose("inspect");
    this.wasTiled = !!panels[0].tiles;
    this.dots.hidden = !points.row.length;
    if (this.undo) this.undo.disabled = !canUndo;
    if (this.unzoom) this.unzoom.hidden = String(home) === String(this.board.view);
  }

  /** @param {string[]} tools @param {Mark[]} classes */
  build(tools, classes) {
    const { board } = this;
    this.node.replaceChildren();
    this.choices.clear();
    let group = element("span", "uq-group", this.node);
    /** @param {Tool} tool @param {string} label @param {string} title */
    const choice = (tool, label, title) => {
      const chip = button(label, title, group, () => {
        this.choose(tool);
        if (!this.edits) return;
        // A brush works on the model's own map, and on rows that can be seen.
        if (board.wantsDots === false) board.wantsDots = undefined;
        if (board.data.panels[0].tiles) board.edit({ op: "slice" });
        board.layOut();
      });
      this.choices.set(tool, chip);
      return chip;
    };
    choice("inspect", "Inspect", "Point to read the values; click to look closer");
    choice("move", "Zoom", "Scroll to zoom and drag to move; the maps follow together");
    group = element("span", "uq-group", this.node);
    const paints = tools.includes("paint");
    if (paints) element("span", "uq-label", group, "Paint");
    (paints ? board.marks : classes).forEach((mark, i) => {
      const chip = paints
        ? choice(i, mark.name, `Click or drag on a map to add: ${mark.name}`)
        : element("span", "uq-label", group, mark.name);
      chip.prepend(sprite(mark, 5));
    });
    this.undo = null;
    if (tools.includes("erase")) {
      group = element("span", "uq-group", this.node);
      choice("erase", "Erase", "Click or drag over points to remove them");
      group = element("span", "uq-group uq-actions", this.node);
      /** @param {"undo" | "reset" | "empty"} op @param {string} label @param {string} title */
      const action = (op, label, title) => button(label, title, group, () => board.edit({ op }));
      this.undo = action("undo", "Undo", "Take back the last stroke");
      action("reset", "Reset", "Bring back the original rows");
      if (paints) action("empty", "Empty canvas", "Remove all rows and paint your own");
    }
    group = element("span", "uq-group uq-actions", this.node);
    group.append(this.dots);
    this.unzoom = button("Whole view", "Zoom back out", group, () => board.zoom(null));
    this.choose(this.choices.has(this.tool) ? this.tool : "inspect");
  }

  /** @param {Tool} tool */
  choose(tool) {
    this.tool = tool;
    this.board.node.dataset.tool = typeof tool === "number" ? "paint" : tool;
    for (const [name, chip] of this.choices) chip.ariaPressed = `${name === tool}`;
  }
}
