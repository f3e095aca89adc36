// Paints the battle, with the marks that come and go on it.

import { fit } from "/shared/page.js";
import { circle, drawGround } from "./ground.js";
import { colours, drawSprites } from "./sprites.js";

/** @import {Sprite} from "./sprites.js" */
/** @import {Box, Scene, Vec} from "./types.js" */

const [fallMs, orderMs] = [2500, 450];

export class Screen {
  #canvas;
  /** @type {{at: Vec, colour: string, since: number}[]} */
  #falls = [];
  /** @type {{at: Vec, colour: string, since: number}[]} */
  #orders = [];

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
  }

  /**
   * Answers a click at once, which hides the input delay.
   * @param {Vec} at
   * @param {boolean} hostile
   */
  markOrder(at, hostile) {
    this.#orders.push({ at, colour: hostile ? "#ff5468" : "#8df58a", since: performance.now() });
  }

  /** @param {Scene} scene */
  markFalls({ Falls }) {
    const now = performance.now();
    this.#falls = this.#falls.filter(({ since }) => now - since < fallMs);
    for (const { Pos, Owner } of Falls ?? []) this.#falls.push({ at: Pos, colour: colours[Owner], since: now });
  }

  /**
   * @param {Scene} scene
   * @param {number} self
   * @param {Sprite[]} sprites
   * @param {Box | null} box the selection that is being dragged
   */
  draw(scene, self, sprites, box) {
    const { Bounds, Hill } = scene.Field;
    const [c, pixel, now] = [fit(this.#canvas, Bounds.Max.X), Bounds.Max.X / this.#canvas.clientWidth, performance.now()];
    drawGround(c, scene);
    Object.assign(circle(c, Hill.Center, Hill.Radius), { strokeStyle: colours[scene.Holder] ?? "#c9b06a88", lineWidth: 2 * pixel }).stroke();
    for (const { at, colour, since } of this.#falls) {
      const age = Math.min((now - since) / fallMs, 1);
      Object.assign(circle(c, at, 0.45 + Math.min(age * 4, 0.3)), { fillStyle: colour, globalAlpha: 0.4 * (1 - age) }).fill();
    }
    c.globalAlpha = 1;
    drawSprites(c, sprites);
    if (self >= 0) drawLabel(c, "YOU", scene.Armies[self].Base, pixel);

    this.#orders = this.#orders.filter(({ since }) => now - since < orderMs);
    for (const { at, colour, since } of this.#orders) {
      Object.assign(circle(c, at, (22 - (18 * (now - since)) / orderMs) * pixel), { strokeStyle: colour, lineWidth: 2.5 * pixel }).stroke();
    }
    if (box) {
      c.beginPath();
      c.rect(box.Min.X, box.Min.Y, box.Max.X - box.Min.X, box.Max.Y - box.Min.Y);
      Object.assign(c, { fillStyle: "#ffffff18", strokeStyle: "#fff", lineWidth: pixel }).fill();
      c.stroke();
    }
  }
}

/** @type {(c: CanvasRenderingContext2D, text: string, at: Vec, pixel: number) => void} */
function drawLabel(c, text, { X, Y }, pixel) {
  c.save();
  c.transform(pixel, 0, 0, pixel, X, Y);
  Object.assign(c, { font: "800 12px system-ui, sans-serif", textAlign: "center", textBaseline: "middle", fillStyle: "#fff", strokeStyle: "#0b140e", lineWidth: 4, lineJoin: "round" });
  c.strokeText(text, 0, 0);
  c.fillText(text, 0, 0);
  c.restore();
}
