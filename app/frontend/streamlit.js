// What Streamlit calls on every update. A drawing lives on, so nothing flickers or loses its zoom.

import { Board } from "./board.js";
import { Chart } from "./chart.js";
import { announce, drawn, updatePage } from "./page.js";
import { unpack, wordAt } from "./transport.js";

/** @type {WeakMap<Element, Board | Chart>} */
const drawings = new WeakMap();

/** @param {typeof Board | typeof Chart} Drawing */
const mounting = (Drawing) => (/** @type {Component} */ { parentElement, data, setStateValue }) => {
  const content = unpack(data);
  const drawing = drawings.get(parentElement) ?? new Drawing(parentElement, content);
  drawings.set(parentElement, drawing);
  drawing.update(content, (message) => setStateValue("edits", message)).then(() => {
    if (drawings.get(parentElement) === drawing) drawn.set(drawing, wordAt(data, data.length - 4));
    announce();
  });
  return () => {
    drawing.close();
    drawing.node.remove();
    drawings.delete(parentElement);
    drawn.delete(drawing);
  };
};

export const board = mounting(Board);
export const chart = mounting(Chart);
export const page = (/** @type {Component} */ component) => updatePage(unpack(component.data), component);
