// Plays a replay, with a bar to scrub through it.

import { element } from "/shared/page.js";

/** @import {Game} from "/shared/page.js" */
/** @import {Picture} from "./types.js" */

export class Theatre {
  #game;
  #bar = element("scrub", HTMLInputElement);
  #toggle = element("pause", HTMLButtonElement);
  #position = element("position", HTMLElement);
  #frame = 0;
  #playing = false;
  #seconds = 0;
  #verdict = "";

  /** @param {Game} game */
  constructor(game) {
    this.#game = game;
    this.#toggle.onclick = () => {
      if (this.#frame >= Number(this.#bar.max)) this.#frame = Number(this.#bar.min);
      this.#play(!this.#playing);
    };
    this.#bar.oninput = () => {
      this.#frame = this.#bar.valueAsNumber;
      this.#play(false);
    };
  }

  /** @param {boolean} playing */
  #play(playing) {
    this.#playing = playing;
    this.#seconds = performance.now() / 1000;
    this.#toggle.textContent = playing ? "Pause" : "Play";
  }

  /**
   * Throws if the bytes are no replay of this game.
   * @param {Uint8Array} bytes
   */
  open(bytes) {
    const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
    const { First, Last, Verdict } = this.#game.call("openReplay", base64);
    Object.assign(this.#bar, { min: First, max: Last });
    [this.#frame, this.#verdict] = [First, Verdict];
    this.#play(true);
  }

  /**
   * @param {number} seconds
   * @returns {Picture}
   */
  advance(seconds) {
    const last = Number(this.#bar.max);
    if (this.#playing) {
      this.#frame = Math.min(this.#frame + Math.max(seconds - this.#seconds, 0) * 60, last);
      this.#seconds = seconds;
      if (this.#frame === last) this.#play(false);
    }
    const frame = Math.floor(this.#frame);
    this.#bar.value = String(frame);
    this.#position.textContent = `frame ${frame} of ${last} · ${this.#verdict}`;
    return this.#game.call("seek", frame);
  }
}
