// The last few seconds of the match, a cell for each frame, with a stack above it for each time
// that a rollback stepped it again. Time spent stalled goes between the frames as cells of its own.

import { fit } from "/shared/page.js";

/** @import {Meter} from "./types.js" */

const frameMs = 1000 / 60;
const cellWidth = 6;
const kept = 256;

export class Timeline {
  #canvas;
  /** A stall has no frame. @type {{frame?: number, again: number}[]} */
  #cells = [];
  #frame = 0;
  #confirmed = 0;
  #stalledMs = 0;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
  }

  clear() {
    this.#cells = [];
    this.#frame = this.#stalledMs = 0;
  }

  /** @param {Meter} meter */
  add(meter) {
    for (const cell of this.#cells) {
      if (cell.frame !== undefined && cell.frame > this.#frame - meter.Corrected) cell.again++;
    }
    for (; this.#stalledMs + frameMs / 2 < meter.StalledMs; this.#stalledMs += frameMs) this.#cells.push({ again: 0 });
    while (this.#frame < meter.Frame) this.#cells.push({ frame: ++this.#frame, again: 0 });
    this.#confirmed = meter.Confirmed;
    this.#cells = this.#cells.slice(-kept);
  }

  draw() {
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    const c = fit(this.#canvas, width);
    const style = getComputedStyle(this.#canvas);
    const [confirmed, predicted, again, stalled] = ["confirmed", "predicted", "again", "stalled"].map((name) => style.getPropertyValue(`--${name}`));
    c.clearRect(0, 0, width, height);
    this.#cells.forEach((cell, i) => {
      const x = width - (this.#cells.length - i) * cellWidth;
      c.fillStyle = cell.frame === undefined ? stalled : cell.frame <= this.#confirmed ? confirmed : predicted;
      c.fillRect(x, height - 18, cellWidth - 1, 18);
      c.fillStyle = again;
      for (let n = 1; n <= cell.again; n++) c.fillRect(x, height - 19 - n * 8, cellWidth - 1, 7);
    });
  }
}
