// Sounds and sparks. Each cue comes once, however often its frame is stepped; if a rollback takes
// it back, it comes again as cancelled, and what is left of it stops.

import { play } from "/shared/sound.js";

/** @import {Tone} from "/shared/sound.js" */
/** @import {Cue, Picture} from "./types.js" */

/** @type {(wave: Tone["wave"], from: number, to: number, seconds: number, volume: number) => Tone} */
const tone = (wave, from, to, seconds, volume) => ({ wave, from, to, seconds, volume });

/** @type {Record<string, {tones: Tone[], colour?: string, size?: number, shake?: number}>} */
const looks = {
  swing: { tones: [tone("noise", 700, 2400, 0.12, 0.2)] },
  jump: { tones: [tone("sine", 180, 420, 0.14, 0.12)] },
  fire: { tones: [tone("sawtooth", 520, 110, 0.35, 0.1), tone("noise", 1600, 300, 0.4, 0.3)] },
  hit: { tones: [tone("noise", 1800, 400, 0.1, 0.6), tone("triangle", 220, 70, 0.12, 0.4)], colour: "#ffe27a", size: 52, shake: 2 },
  hardhit: { tones: [tone("noise", 1200, 150, 0.22, 0.8), tone("triangle", 150, 40, 0.25, 0.6)], colour: "#ffb347", size: 84, shake: 6 },
  block: { tones: [tone("square", 900, 600, 0.06, 0.1)], colour: "#9fe8ff", size: 38 },
  clash: { tones: [tone("noise", 3000, 300, 0.3, 0.5)], colour: "#e6c6ff", size: 76, shake: 3 },
  bell: { tones: [tone("sine", 880, 870, 0.9, 0.2), tone("sine", 1320, 1310, 0.6, 0.1)] },
  knockout: { tones: [tone("sawtooth", 160, 30, 1.1, 0.3), tone("noise", 600, 60, 0.9, 0.6)], shake: 12 },
  timeup: { tones: [tone("square", 330, 320, 0.7, 0.1)] },
};

const lifetime = 0.32;

export class Effects {
  /** @type {{cue: Cue, born: number, x: number, y: number, silence: () => void}[]} */
  #live = [];
  #shotX = 0;

  /**
   * @param {Cue[]} cues
   * @param {Picture} picture
   * @param {number} seconds
   * @param {boolean} audible
   */
  hear(cues, picture, seconds, audible) {
    this.#live = this.#live.filter(({ born }) => seconds - born < lifetime);
    for (const cue of cues) {
      if (cue.Cancelled) {
        const i = this.#live.findIndex(({ cue: c }) => c.Frame === cue.Frame && c.Kind === cue.Kind && c.Player === cue.Player);
        if (i >= 0) this.#live.splice(i, 1)[0].silence();
        continue;
      }
      const f = picture.Fighters[cue.Player];
      const [x, y] = f ? [f.At.X + f.Facing * 22, f.At.Y + (f.Low || f.Action === "down" ? 60 : 118)] : [this.#shotX, 112];
      this.#live.push({ cue, born: seconds, x, y, silence: play(audible ? looks[cue.Kind].tones : []) });
    }
    if (picture.Shots[0].Heading) this.#shotX = picture.Shots[0].At.X;
  }

  /** @param {number} seconds */
  shake(seconds) {
    const strengths = this.#live.map(({ cue, born }) => (looks[cue.Kind].shake ?? 0) * (1 - (seconds - born) / lifetime));
    return Math.max(0, ...strengths) * Math.sin(seconds * 90);
  }

  /**
   * @param {CanvasRenderingContext2D} c
   * @param {number} seconds
   */
  draw(c, seconds) {
    for (const { cue, born, x, y } of this.#live) {
      const { colour, size } = looks[cue.Kind];
      if (!colour || !size) continue;
      const age = (seconds - born) / lifetime;
      const radius = size * (0.45 + 0.55 * Math.sqrt(age));
      c.beginPath();
      for (let ray = 0; ray < 11; ray++) {
        const [angle, far] = [ray * 2.4 + cue.Frame, radius * (0.7 + (ray % 3) * 0.2)];
        c.moveTo(x + Math.cos(angle) * far * (0.3 + age * 0.7), y + Math.sin(angle) * far * (0.3 + age * 0.7));
        c.lineTo(x + Math.cos(angle) * far, y + Math.sin(angle) * far);
      }
      Object.assign(c, { strokeStyle: colour, lineWidth: 6 * (1 - age) + 0.1, lineCap: "round" }).stroke();
      c.beginPath();
      c.arc(x, y, size * 0.26 * Math.max(1 - age * 1.6, 0), 0, 2 * Math.PI);
      Object.assign(c, { fillStyle: "#fff" }).fill();
    }
  }
}
