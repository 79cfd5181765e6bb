// The one-slide summary, which fills the screen or saves itself.

import { button, element, penOf } from "./dom.js";

const [WIDTH, HEIGHT] = [2560, 1440];

export class Slide {
  svg = "";

  /** @param {Element} parent */
  constructor(parent) {
    this.node = element("figure", "uq-slide", parent);
    this.picture = element("div", "", this.node);
    const tools = element("figcaption", "uq-exports", this.node);
    button("Full screen", "Fill the screen with this slide", tools, () => this.picture.requestFullscreen());
    button("PNG", "Save this slide as PNG", tools, () => this.save());
    this.picture.onclick = () => document.fullscreenElement && document.exitFullscreen();
  }

  /** The server has escaped all text in it. @param {{svg: string}} data */
  async update({ svg }) {
    if (svg !== this.svg) this.picture.innerHTML = this.svg = svg;
  }

  async save() {
    const image = new Image();
    const text = new XMLSerializer().serializeToString(this.picture.children[0]);
    image.src = `data:image/svg+xml,${encodeURIComponent(text)}`;
    await image.decode();
    const canvas = Object.assign(document.createElement("canvas"), { width: WIDTH, height: HEIGHT });
    penOf(canvas).drawImage(image, 0, 0, WIDTH, HEIGHT);
    Object.assign(document.createElement("a"), { href: canvas.toDataURL(), download: "summary.png" }).click();
  }

  close() {}
}
