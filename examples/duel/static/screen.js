// Paints a picture of the match.

import { fit } from "/shared/page.js";
import { Effects } from "./effects.js";
import { blend, colours, drawFighter, poseOf } from "./fighter.js";
import { drawAnnouncer, drawHud } from "./hud.js";
import { drawScenery, stage } from "./scenery.js";

/** @import {Pose} from "./fighter.js" */
/** @import {Box, Picture, Shot} from "./types.js" */

const calm = matchMedia("(prefers-reduced-motion)");

export class Screen {
  effects = new Effects();
  #canvas;
  /** @type {Pose[]} */
  #poses = [];
  #trailing = [1, 1];
  #drawn = 0;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
  }

  /**
   * @param {Picture} picture
   * @param {string[]} names
   * @param {number} seconds
   * @param {{boxes: boolean, announcer: boolean}} show
   */
  draw(picture, names, seconds, { boxes, announcer }) {
    const c = fit(this.#canvas, stage.width);
    const elapsed = seconds - this.#drawn;
    this.#drawn = seconds;
    drawScenery(c);

    c.save();
    c.translate(stage.width / 2 + (calm.matches ? 0 : this.effects.shake(seconds)), stage.floor);
    c.scale(1, -1); // as in the rules: 0 at the middle of the floor, and Y up
    for (const { At } of picture.Fighters) {
      c.beginPath();
      c.ellipse(At.X, 0, Math.max(52 - At.Y / 8, 1), 9, 0, 0, 2 * Math.PI);
      Object.assign(c, { fillStyle: "#140f2477" }).fill();
    }
    const attackerLast = picture.Fighters[0].Reach > picture.Fighters[1].Reach ? [1, 0] : [0, 1];
    for (const player of attackerLast) {
      const f = picture.Fighters[player];
      const pose = poseOf(f, seconds);
      this.#poses[player] = blend(this.#poses[player] ?? pose, pose, 1 - Math.exp(-elapsed * 70));
      this.#trailing[player] = Math.max(f.Health, this.#trailing[player] - elapsed * 0.15);
      c.save();
      c.translate(f.At.X, Math.max(f.At.Y, 0));
      c.scale(f.Facing, 1);
      drawFighter(c, this.#poses[player], player, !calm.matches && f.Age === 0 && (f.Action === "hurt" || f.Action === "down"), seconds);
      c.restore();
    }
    picture.Shots.forEach((shot, player) => shot.Heading && drawShot(c, shot, colours[player].suit, seconds));
    this.effects.draw(c, seconds);
    if (boxes) {
      for (const f of picture.Fighters) drawBox(c, f.Hurt, "#5dffa0");
      for (const thing of [...picture.Fighters, ...picture.Shots]) drawBox(c, thing.Hit, "#ff3355");
    }
    c.restore();
    drawHud(c, picture, names, this.#trailing);
    if (announcer) drawAnnouncer(c, picture, names);
  }
}

/** @type {(c: CanvasRenderingContext2D, shot: Shot, colour: string, seconds: number) => void} */
function drawShot(c, { At, Heading }, colour, seconds) {
  for (let puff = 6; puff >= -1; puff--) {
    const behind = Math.max(puff, 0);
    c.beginPath();
    c.arc(At.X - Heading * behind * 11, At.Y + Math.sin(seconds * 30 + puff * 2) * behind, puff < 0 ? 13 : 22 - puff * 2.6, 0, 2 * Math.PI);
    Object.assign(c, { fillStyle: puff < 0 ? "#fff" : colour, globalAlpha: 1 - behind / 7.5 }).fill();
  }
}

/** @type {(c: CanvasRenderingContext2D, box: Box, colour: string) => void} */
function drawBox(c, { Min, Max }, colour) {
  c.beginPath();
  c.rect(Min.X, Min.Y, Max.X - Min.X, Max.Y - Min.Y);
  Object.assign(c, { fillStyle: colour + "33", strokeStyle: colour, lineWidth: 1.5 }).fill();
  c.stroke();
}
