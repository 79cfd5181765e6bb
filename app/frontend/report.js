// Draws the boards and charts of a report, which holds their data in its own elements.

import { Board } from "./board.js";
import { Chart } from "./chart.js";
import { Slide } from "./slide.js";
import { unpack } from "./transport.js";

for (const node of document.querySelectorAll(".slide")) {
  const svg = node.innerHTML;
  node.replaceChildren();
  new Slide(node).update({ svg });
}
const drawing = [...document.querySelectorAll(".drawing")].map((node) => {
  const text = atob(node.getAttribute("data-content") ?? "");
  const content = unpack(Uint8Array.from(text, (letter) => letter.charCodeAt(0)));
  return new (content.panels ? Board : Chart)(node, content).update(content);
});
await Promise.all(drawing);
document.documentElement.dataset.drawn = "report";
