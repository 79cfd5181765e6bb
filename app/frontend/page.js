// The page as a whole: its greeting, its keys and downloads, and the sign that it is drawn.
//
// <html data-drawn="RUN"> is there exactly while the page shows all of the server's latest run,
// with no edit on its way and no result to come.

import { element } from "./dom.js";
import { outbox } from "./outbox.js";
import { loadPlotly } from "./plotly.js";
import { hello, remember } from "./tab.js";

/** Arrow keys and a clicker's page keys press a lesson's buttons. @type {Record<string, string>} */
const BUTTONS = { ArrowRight: "next", PageDown: "next", ArrowLeft: "back", PageUp: "back" };

/** For each drawing, the checksum of what it has finished drawing. @type {Map<object, number>} */
export const drawn = new Map();
/** @type {Set<string>} */
const fetched = new Set();
/** @type {PageData | undefined} */
let latest;
/** The run on which a click opened the inspector. The next brings it into view. @type {string | undefined} */
let probed;
/** A row's reasons come into view as they open. */
let hadReasons = false;

export function announce() {
  const stamps = new Set(drawn.values());
  const { dataset } = document.documentElement;
  if (outbox.log.some(({ op }) => op === "probe")) probed ??= latest?.run;
  const waiting = !latest || latest.ask || latest.unfinished || outbox.log.length;
  if (!waiting && latest?.drawings.every((stamp) => stamps.has(stamp))) {
    if (probed && probed !== latest.run) {
      document.querySelector(".st-key-inspector")?.scrollIntoView({ block: "nearest" });
      probed = undefined;
    }
    const reasons = document.querySelector(".st-key-why");
    if (!hadReasons) reasons?.scrollIntoView({ block: "nearest" });
    hadReasons = !!reasons;
    dataset.drawn = latest.run;
  } else if (dataset.drawn) delete dataset.drawn;
}

/** @param {PageData} data @param {Component} component */
export function updatePage(data, component) {
  const before = latest;
  latest = data;
  outbox.send = (message) => component.setStateValue("edits", message);
  if (data.ask) {
    if (data.ask !== before?.ask) component.setTriggerValue("hello", hello());
    setTimeout(loadPlotly); // while the server fits its model
    return announce();
  }
  remember(data);
  for (const href of data.downloads.filter((href) => !fetched.has(href))) {
    fetched.add(href);
    const link = Object.assign(element("a", "", document.body), { href, download: "" });
    link.click();
    link.remove();
  }
  outbox.acknowledge(data.done);
  if (before?.ask) outbox.resend(); // until now the server could not place them
}

outbox.addEventListener("change", announce);

document.addEventListener("keydown", (event) => {
  const name = BUTTONS[event.key];
  if (!name || !latest?.teaching || event.altKey || event.metaKey) return;
  const control = "input, textarea, canvas, [role=slider], [role=radio]";
  const taken = event.target instanceof Element && event.target.closest(control);
  if (taken && event.key.startsWith("Arrow")) return;
  event.preventDefault();
  /** @type {HTMLElement | null} */ (document.querySelector(`.st-key-${name} button`))?.click();
});
