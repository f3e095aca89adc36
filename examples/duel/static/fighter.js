// A fighter is a jointed figure. A pose places six points, facing right with Y up; elbows and knees follow.

/** @import {Fighter} from "./types.js" */
/** @typedef {[number, number]} Joint */
/** @typedef {Record<"hip" | "neck" | "hand" | "rearHand" | "foot" | "rearFoot", Joint>} Pose */

export const colours = [
  { suit: "#3fc8f5", shade: "#2380ad", trim: "#f4fbff", skin: "#ffd2a8" },
  { suit: "#ff6552", shade: "#b23a36", trim: "#ffd65a", skin: "#d99a6c" },
];
const outline = "#140f24";

/** @type {Pose} */
const stand = { hip: [-4, 76], neck: [3, 132], hand: [42, 126], rearHand: [24, 108], foot: [28, 7], rearFoot: [-32, 7] };
/** @type {Pose} */
const crouch = { hip: [-14, 34], neck: [8, 78], hand: [44, 72], rearHand: [28, 56], foot: [30, 7], rearFoot: [-30, 7] };
/** @type {Pose} */
const jump = { hip: [-6, 72], neck: [6, 122], hand: [40, 128], rearHand: [-30, 104], foot: [16, 38], rearFoot: [-24, 26] };
/** @type {Pose} */
const guard = { ...stand, hip: [-10, 72], neck: [-8, 126], hand: [20, 156], rearHand: [26, 138] };
/** @type {Pose} */
const lowGuard = { ...crouch, neck: [-2, 78], hand: [28, 106], rearHand: [32, 88] };
/** @type {Pose} */
const lying = { hip: [0, 15], neck: [-54, 17], hand: [-14, 26], rearHand: [-100, 10], foot: [62, 8], rearFoot: [74, 9] };

/** Each attack's pose at rest and at full reach. @type {Record<string, [Pose, Pose]>} */
const attacks = {
  punch: [stand, { ...stand, hip: [4, 74], neck: [22, 128], hand: [82, 125], rearHand: [14, 104], foot: [38, 7] }],
  kick: [stand, { hip: [24, 84], neck: [-10, 128], hand: [22, 134], rearHand: [-46, 98], foot: [106, 104], rearFoot: [4, 7] }],
  sweep: [crouch, { hip: [26, 26], neck: [-8, 66], hand: [24, 70], rearHand: [-28, 12], foot: [108, 11], rearFoot: [-8, 7] }],
  jumpkick: [jump, { hip: [6, 72], neck: [-22, 118], hand: [16, 122], rearHand: [-62, 108], foot: [78, 28], rearFoot: [-8, 44] }],
  cast: [
    { ...stand, hip: [-12, 70], neck: [-14, 124], hand: [-22, 92], rearHand: [-32, 84] },
    { hip: [0, 64], neck: [18, 116], hand: [72, 122], rearHand: [70, 102], foot: [42, 7], rearFoot: [-50, 7] },
  ],
};

/**
 * @param {Pose} a
 * @param {Pose} b
 * @param {number} part
 * @returns {Pose}
 */
export function blend(a, b, part) {
  const mixed = { ...a };
  for (const name of /** @type {(keyof Pose)[]} */ (Object.keys(a))) mixed[name] = along(a[name], b[name], part);
  return mixed;
}

/** @type {(a: Joint, b: Joint, part: number) => Joint} */
const along = (a, b, part) => [a[0] + (b[0] - a[0]) * part, a[1] + (b[1] - a[1]) * part];

/**
 * @param {Fighter} f
 * @param {number} seconds
 * @returns {Pose}
 */
export function poseOf(f, seconds) {
  const attack = attacks[f.Action];
  if (attack) return blend(attack[0], attack[1], f.Reach ** 2);
  const bob = Math.sin(seconds * 6) * 2.5;
  switch (f.Action) {
    case "walk": {
      const turn = (f.At.X * f.Facing) / 16; // by place and not by time, so that the feet do not slide
      const [swing, lift] = [Math.sin(turn) * 16, Math.cos(turn) * 9];
      return { ...stand, foot: [20 + swing, 7 + Math.max(lift, 0)], rearFoot: [-24 - swing, 7 + Math.max(-lift, 0)] };
    }
    case "jump":
      return jump;
    case "guard":
    case "parry":
      return f.Low ? lowGuard : guard;
    case "hurt":
      return f.Low ? { ...crouch, neck: [-30, 78], hand: [12, 56] } : { ...stand, hip: [-2, 74], neck: [-30, 122], hand: [20, 104], rearHand: [-62, 92] };
    case "down":
      return f.Airborne ? { hip: [0, 48], neck: [-50, 72], hand: [-6, 104], rearHand: [-86, 40], foot: [66, 72], rearFoot: [58, 34] } : lying;
    case "cheer":
      return { hip: [0, 82], neck: [0, 138], hand: [26, 190 + bob], rearHand: [-22, 90], foot: [22, 7], rearFoot: [-22, 7] };
  }
  return f.Low ? crouch : { ...stand, hip: [-4, 76 + bob], neck: [3, 132 + bob], hand: [42, 126 + bob * 1.5], rearHand: [24, 108 + bob] };
}

/**
 * Returns the elbow or knee of a limb whose two bones have this length.
 * @param {Joint} from
 * @param {Joint} to
 * @param {number} bone
 * @param {number} side 1 or -1
 * @returns {Joint}
 */
function bend(from, to, bone, side) {
  const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
  const length = Math.hypot(dx, dy) || 1;
  const out = (Math.sqrt(Math.max(bone ** 2 - length ** 2 / 4, 0)) * side) / length;
  return [from[0] + dx / 2 - dy * out, from[1] + dy / 2 + dx * out];
}

/**
 * Draws a figure at the context's origin.
 * @param {CanvasRenderingContext2D} c
 * @param {Pose} pose
 * @param {number} player
 * @param {boolean} flash just hit
 * @param {number} seconds
 */
export function drawFighter(c, pose, player, flash, seconds) {
  const { suit, shade, trim, skin } = colours[player];
  /** @type {(colour: string, width: number, points: Joint[], edge?: number) => void} */
  const stroke = (colour, width, points, edge = 5) => {
    c.beginPath();
    points.forEach(([x, y]) => c.lineTo(x, y));
    c.lineTo(points[points.length - 1][0] + 0.01, points[points.length - 1][1]); // makes one point a disc
    if (edge) Object.assign(c, { strokeStyle: outline, lineWidth: width + edge }).stroke();
    Object.assign(c, { strokeStyle: flash ? "#fff" : colour, lineWidth: width }).stroke();
  };
  const shoulder = along(pose.hip, pose.neck, 0.88);
  /** @type {(hand: Joint, colour: string) => void} */
  const arm = (hand, colour) => {
    const elbow = bend(shoulder, hand, 30, -1);
    stroke(skin, 12, [elbow, hand]);
    stroke(colour, 16, [shoulder, elbow]);
    stroke(trim, 18, [hand]);
  };
  /** @type {(foot: Joint, colour: string) => void} */
  const leg = (foot, colour) => {
    const knee = bend(pose.hip, foot, 41, 1);
    stroke(skin, 12, [foot, [foot[0] + 9, foot[1] + (foot[1] > 20 ? 5 : 0)]]);
    stroke(colour, 20, [pose.hip, knee, along(knee, foot, 0.72)]);
  };
  c.lineCap = c.lineJoin = "round";
  arm(pose.rearHand, shade);
  leg(pose.rearFoot, shade);
  leg(pose.foot, suit);
  stroke(suit, 33, [along(pose.hip, pose.neck, 0.15), along(pose.hip, pose.neck, 0.78)]);

  const lean = Math.atan2(pose.neck[0] - pose.hip[0], pose.neck[1] - pose.hip[1]);
  const flutter = Math.sin(seconds * 11 + player) * 4;
  /** @type {(origin: Joint, draw: () => void) => void} */
  const upright = ([x, y], draw) => {
    c.save();
    c.translate(x, y);
    c.rotate(-lean);
    draw();
    c.restore();
  };
  upright(pose.hip, () => {
    stroke(outline, 7, [[-15, 8], [15, 8]], 0);
    stroke(outline, 5, [[7 + flutter / 2, -12], [11, 8], [19 + flutter / 2, -8]], 0);
  });
  upright(pose.neck, () => {
    stroke(trim, 4, [[-42, 22 + flutter], [-28, 26 - flutter / 2], [-14, 24], [-36, 10 - flutter]], 3);
    stroke(outline, 34, [[-1, 24]], 4);
    stroke(skin, 30, [[3, 17]], 4);
    stroke(trim, 6, [[-14, 25], [16, 26]], 3);
    stroke(outline, 3.5, [[8, 18], [13, 16.5]], 0);
  });
  arm(pose.hand, suit);
}
