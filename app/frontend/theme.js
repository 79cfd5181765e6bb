// Colours, and the page's theme.

import { penOf } from "./dom.js";

const scratch = penOf(document.createElement("canvas"), { willReadFrequently: true });

/** @param {string} colour */
export function rgb(colour) {
  scratch.fillStyle = colour;
  scratch.fillRect(0, 0, 1, 1);
  return [...scratch.getImageData(0, 0, 1, 1).data.subarray(0, 3)];
}

/** @param {Rgb} a @param {Rgb} b @param {number} share */
export const mix = (a, b, share) => a.map((value, i) => Math.round(value + (b[i] - value) * share));

/** @param {Rgb} colour */
export const css = (colour, opacity = 1) => `rgba(${colour},${opacity})`;

/** @param {Element} node @returns {Theme} */
export function themeOf(node) {
  const style = getComputedStyle(node);
  const paper = rgb(style.getPropertyValue("--st-background-color"));
  const ink = rgb(style.getPropertyValue("--st-text-color"));
  const size = Math.round(parseFloat(style.fontSize) * 0.82);
  return { paper, ink, size, dark: paper[1] < 128, font: style.fontFamily };
}
