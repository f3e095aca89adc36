// The part of the picture that never changes: grass, the hill, the bases and the walls.

import { colours } from "./sprites.js";

/** @import {Scene, Vec} from "./types.js" */

const painted = document.createElement("canvas");
let paintedFor = "";

/**
 * Covers the canvas with the ground, which is painted anew only for another field or size.
 * @param {CanvasRenderingContext2D} c
 * @param {Scene} scene
 */
export function drawGround(c, scene) {
  const [{ width, height }, { X, Y }] = [c.canvas, scene.Field.Bounds.Max];
  if (!width || !height) return;
  const key = [width, height, X, scene.Armies.length].join();
  if (key !== paintedFor) {
    paintedFor = key;
    const ground = /** @type {CanvasRenderingContext2D} */ (Object.assign(painted, { width, height }).getContext("2d", { alpha: false }));
    ground.setTransform(c.getTransform());
    paint(ground, scene);
  }
  c.drawImage(painted, 0, 0, X, Y);
}

/** @type {(c: CanvasRenderingContext2D, at: Vec, radius: number) => CanvasRenderingContext2D} */
export function circle(c, { X, Y }, radius) {
  c.beginPath();
  c.arc(X, Y, radius, 0, 2 * Math.PI);
  return c;
}

/** @type {(c: CanvasRenderingContext2D, scene: Scene) => void} */
function paint(c, { Field: { Bounds, Walls, Hill }, Armies }) {
  const tile = Bounds.Max.X / 64;
  let seed = 7;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const anywhere = () => ({ X: random() * Bounds.Max.X, Y: random() * Bounds.Max.Y });

  Object.assign(c, { fillStyle: "#22392b" }).fillRect(0, 0, Bounds.Max.X + 1, Bounds.Max.Y + 1);
  for (let n = 0; n < 260; n++) Object.assign(circle(c, anywhere(), (1 + random() * 3) * tile), { fillStyle: n % 2 ? "#9fd67a06" : "#0000000a" }).fill();
  Object.assign(c, { strokeStyle: "#4d7a4e66", lineWidth: tile / 14 });
  for (let n = 0; n < 420; n++) {
    const { X, Y } = anywhere();
    c.beginPath();
    for (const [x, y] of [[-0.18, -0.3], [0, 0], [0, -0.4], [0, 0], [0.18, -0.3]]) c.lineTo(X + x * tile, Y + y * tile);
    c.stroke();
  }

  for (const part of [1, 0.7, 0.4]) Object.assign(circle(c, Hill.Center, Hill.Radius * part), { fillStyle: "#c9b06a26" }).fill();
  c.setLineDash([tile / 2, tile / 2]);
  Armies.forEach(({ Base }, player) => {
    Object.assign(circle(c, Base, 2.6 * tile), { fillStyle: colours[player] + "1c", strokeStyle: colours[player] + "77", lineWidth: tile / 8 }).fill();
    c.stroke();
  });

  for (const [fillStyle, shift, inset] of /** @type {const} */ ([["#0005", 0.35, 0], ["#3d4152", 0, 0], ["#6b7088", 0, 0.22]])) {
    c.beginPath();
    for (const { Min, Max } of Walls) {
      c.rect(Min.X + (shift + inset) * tile, Min.Y + (shift + inset) * tile, Max.X - Min.X - 2 * inset * tile, Max.Y - Min.Y - 2 * inset * tile);
    }
    Object.assign(c, { fillStyle }).fill();
  }
  c.clip(); // the tops of the walls, for their stones
  for (let row = 0; row < 80; row++) {
    for (let column = (row % 2) / 2; column < 64; column++) {
      Object.assign(c, { fillStyle: `rgb(20 20 40 / ${0.06 + random() * 0.22})` }).fillRect(column * tile, (row * tile) / 2, tile * 0.9, tile * 0.41);
    }
  }
}
