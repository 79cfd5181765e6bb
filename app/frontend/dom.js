// Elements, made from text that stays text.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {Element} parent @param {string} [text]
 */
export function element(tag, className, parent, text) {
  const made = Object.assign(document.createElement(tag), { className });
  if (text !== undefined) made.textContent = text;
  return parent.appendChild(made);
}

/** @param {string} label @param {string} title @param {Element} parent @param {() => unknown} action */
export function button(label, title, parent, action) {
  return Object.assign(element("button", "", parent, label), { title, onclick: action });
}

/** @param {HTMLCanvasElement} canvas @param {CanvasRenderingContext2DSettings} [settings] */
export function penOf(canvas, settings) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", settings));
}
