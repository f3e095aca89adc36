// Health bars, the timer and the announcer.

import { colours } from "./fighter.js";
import { fade, stage } from "./scenery.js";

/** @import {Picture} from "./types.js" */

/** @type {(c: CanvasRenderingContext2D, text: string, x: number, y: number, size: number, fill: string | CanvasGradient, align?: CanvasTextAlign) => void} */
function write(c, text, x, y, size, fill, align = "center") {
  Object.assign(c, { font: `italic 900 ${size}px system-ui, sans-serif`, textAlign: align, textBaseline: "middle", lineJoin: "round" });
  Object.assign(c, { strokeStyle: "#140f24", lineWidth: size / 6 + 1, fillStyle: fill });
  c.strokeText(text, x, y);
  c.fillText(text, x, y);
}

/**
 * @param {CanvasRenderingContext2D} c
 * @param {Picture} picture
 * @param {string[]} names
 * @param {number[]} trailing health as it was a moment ago, which shows the size of a hit
 */
export function drawHud(c, picture, names, trailing) {
  const middle = stage.width / 2;
  picture.Fighters.forEach((f, player) => {
    const side = player * 2 - 1;
    /** @type {(part: number, fill: string | CanvasGradient) => void} */
    const bar = (part, fill) => {
      c.beginPath();
      for (const [x, y] of [[62, 26], [62 + 384 * part, 26], [52 + 384 * part, 52], [52, 52]]) c.lineTo(middle + side * x, y);
      c.closePath();
      Object.assign(c, { fillStyle: fill }).fill();
    };
    bar(1, "#140f24");
    Object.assign(c, { strokeStyle: "#ece9f7", lineWidth: 2 });
    c.stroke();
    bar(trailing[player], "#e5384f");
    bar(f.Health, fade(c, 26, 52, f.Health > 0.25 ? ["#fff0a8", "#ffb52e"] : ["#ffb08a", "#ff6a3d"]));
    write(c, names[player], middle + side * 436, 72, 20, colours[player].suit, player ? "right" : "left");
    for (let round = 0; round < 2; round++) {
      c.beginPath();
      c.arc(middle + side * (66 + round * 22), 69, 7, 0, 2 * Math.PI);
      Object.assign(c, { fillStyle: round < f.Wins ? "#ffc857" : "#140f24" }).fill();
      Object.assign(c, { strokeStyle: "#ece9f7", lineWidth: 1.5 }).stroke();
    }
  });
  write(c, String(picture.Seconds), middle - 2, 44, 46, picture.Seconds > 10 ? "#fff" : "#ff6b6b");
}

/** @type {(c: CanvasRenderingContext2D, picture: Picture, names: string[]) => void} */
export function drawAnnouncer(c, picture, names) {
  const words = announcement(picture, names);
  const atRest = Math.min(76, 440 / words.length); // long words shrink, to stay clear of the kill-cam
  const size = atRest + Math.max(8 - picture.Clock, 0) * 7;
  if (words) write(c, words, stage.width / 2, 190, size, fade(c, 155, 225, ["#fff6c9", "#ffb52e"]));
}

/**
 * @param {Picture} picture
 * @param {string[]} names
 */
function announcement({ Phase, Clock, Round, Seconds, Winner }, names) {
  if (Phase === "ready") return `ROUND ${Round}`;
  if (Phase === "fighting") return Clock < 30 ? "FIGHT!" : "";
  if (Clock < 10) return ""; // by then no rollback can take the round's end away
  if (Clock < 70) return Seconds > 0 ? "K.O." : "TIME";
  return Winner < 0 ? "DRAW" : `${names[Winner]} ${names[Winner] === "YOU" ? "WIN" : "WINS"}`;
}
