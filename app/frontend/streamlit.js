// What Streamlit calls on every update. A drawing lives on, so nothing flickers or loses its zoom.

import { Board } from "./board.js";
import { Chart } from "./chart.js";
import { announce, drawn, updatePage } from "./page.js";
import { unpack, wordAt } from "./transport.js";

/** @type {WeakMap<Element, {drawing: Board | Chart}>} */
const mounts = new WeakMap();

// Streamlit calls after a delay, so the element may be gone. And where a newer call has overtaken
// this one, it runs this one's clean-up at once, which must leave the newer one's drawing alone.
/** @param {typeof Board | typeof Chart} Drawing */
const mounting = (Drawing) => (/** @type {Component} */ { parentElement, data, setStateValue }) => {
  if (!parentElement.isConnected) return;
  const content = unpack(data);
  const drawing = mounts.get(parentElement)?.drawing ?? new Drawing(parentElement, content);
  const mount = { drawing };
  const isLatest = () => mounts.get(parentElement) === mount;
  mounts.set(parentElement, mount);
  drawing.update(content, (message) => setStateValue("edits", message)).then(() => {
    if (isLatest()) drawn.set(drawing, wordAt(data, data.length - 4));
    announce();
  });
  return () => {
    if (!isLatest()) return;
    drawing.close();
    drawing.node.remove();
    mounts.delete(parentElement);
    drawn.delete(drawing);
  };
};

export const board = mounting(Board);
export const chart = mounting(Chart);
export const page = (/** @type {Component} */ component) => updatePage(unpack(component.data), component);
