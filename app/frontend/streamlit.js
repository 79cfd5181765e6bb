// What Streamlit calls on every update. A drawing lives on, so nothing flickers or loses its zoom.

import { Board } from "./board.js";
import { Chart } from "./chart.js";
import { announce, drawn, updatePage } from "./page.js";
import { Slide } from "./slide.js";
import { unpack, wordAt } from "./transport.js";

/** @type {WeakMap<Element, Board | Chart | Slide>} */
const drawings = new WeakMap();
/** Each open drawing's latest update. @type {WeakMap<object, Promise<unknown>>} */
const latest = new WeakMap();

// Streamlit calls after a delay, so the element may be gone. And where a newer call is on its way,
// it runs this one's clean-up at once, though the element stays and must keep its drawing.
/** @param {typeof Board | typeof Chart | typeof Slide} Drawing */
const mounting = (Drawing) => (/** @type {Component} */ { parentElement, data, setStateValue }) => {
  if (!parentElement.isConnected) return;
  const content = unpack(data);
  const drawing = drawings.get(parentElement) ?? new Drawing(parentElement, content);
  drawings.set(parentElement, drawing);
  const updating = drawing.update(content, (message) => setStateValue("edits", message));
  latest.set(drawing, updating);
  updating.then(() => {
    if (latest.get(drawing) === updating) drawn.set(drawing, wordAt(data, data.length - 4));
    announce();
  });
  return () => {
    if (parentElement.isConnected || !latest.delete(drawing)) return;
    drawing.close();
    drawing.node.remove();
    drawings.delete(parentElement);
    drawn.delete(drawing);
  };
};

export const board = mounting(Board);
export const chart = mounting(Chart);
export const slide = mounting(Slide);
export const page = (/** @type {Component} */ component) => updatePage(unpack(component.data), component);
