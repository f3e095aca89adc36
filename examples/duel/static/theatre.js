// Plays a replay, with a bar to scrub through it.

import { element } from "/shared/page.js";

/** @import {Game} from "/shared/page.js" */
/** @import {Picture} from "./types.js" */

export class Theatre {
  /** The file that is on the stage, if any. @type {Uint8Array<ArrayBuffer> | null} */
  showing = null;
  #game;
  #panel = element("theatre", HTMLElement);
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
    element("close", HTMLButtonElement).onclick = () => this.close();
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
   * Returns the function that puts a replay on the stage. Throws if the bytes are no replay of this game.
   * @param {Uint8Array<ArrayBuffer>} bytes
   */
  open(bytes) {
    const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
    const { First, Last, Verdict } = this.#game.call("openReplay", base64);
    return () => {
      Object.assign(this.#bar, { min: First, max: Last });
      this.showing = bytes;
      this.#frame = First;
      this.#verdict = Verdict;
      this.#panel.hidden = false;
      this.#play(true);
      scrollTo(0, 0);
    };
  }

  close() {
    this.showing = null;
    this.#panel.hidden = true;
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
