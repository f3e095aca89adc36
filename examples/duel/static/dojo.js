// Training mode's buttons and keys.

import { element } from "/shared/page.js";

/** @import {Game} from "/shared/page.js" */
/** @import {Report} from "./types.js" */

/** @type {Record<string, string>} */
const keys = { KeyP: "toggle", Period: "step", Comma: "unstep", KeyR: "rewind", KeyM: "mark", KeyB: "return" };

export class Dojo {
  #panel = element("dojo", HTMLElement);
  #position = element("drill", HTMLElement);
  #paused = false;

  /** @param {Game} game */
  constructor(game) {
    for (const order of Object.values(keys)) {
      this.#button(order).onclick = () => game.call("drill", order !== "toggle" ? order : this.#paused ? "play" : "pause");
    }
    addEventListener("keydown", (event) => {
      if (this.#panel.hidden || !keys[event.code] || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      this.#button(keys[event.code]).click();
    });
  }

  /** @param {string} order */
  #button(order) {
    return element(`drill-${order}`, HTMLButtonElement);
  }

  /** @param {Report} report */
  show(report) {
    const drill = report.Status.Kind === "playing" ? report.Drill : null;
    this.#panel.hidden = !drill;
    if (!drill) return;
    this.#paused = drill.Paused;
    const label = drill.Paused ? "Play" : "Pause";
    if (this.#button("toggle").textContent !== label) this.#button("toggle").textContent = label;
    this.#button("return").disabled = drill.Mark < 0;
    this.#position.textContent = `frame ${report.Meter.Frame}` + (drill.Mark < 0 ? "" : ` · mark at ${drill.Mark}`);
  }
}
