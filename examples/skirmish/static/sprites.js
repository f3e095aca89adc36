// The units: how they come from Go, and how they look.

/** By player. */
export const colours = ["#45d6ff", "#ff6b57", "#ffd84d", "#c08bff", "#7dea6a", "#ff8fd0", "#ff9f38", "#e8ecf4"];

/**
 * @typedef {object} Sprite
 * @property {number} slot
 * @property {number} x
 * @property {number} y
 * @property {number} dx towards what it faces
 * @property {number} dy
 * @property {number} owner
 * @property {boolean} archer
 * @property {number} health 0 to 1
 * @property {number} struck frames since its last blow
 * @property {boolean} selected
 */

/**
 * Reads what view.Sprites wrote.
 * @param {Uint8Array<ArrayBuffer>} bytes
 * @returns {Sprite[]}
 */
export function readSprites(bytes) {
  const values = new Float32Array(bytes.buffer);
  return Array.from({ length: values.length / 10 }, (_, i) => {
    const [slot, x, y, toX, toY, owner, kind, health, struck, selected] = values.subarray(i * 10, i * 10 + 10);
    return { slot, x, y, dx: toX - x, dy: toY - y, owner, archer: kind === 1, health, struck, selected: selected === 1 };
  });
}

/**
 * Each unit gets small paths of its own: a browser is far slower with one path that spans the field.
 * @param {CanvasRenderingContext2D} c
 * @param {Sprite[]} sprites
 */
export function drawSprites(c, sprites) {
  const detailed = c.getTransform().a >= 7; // pixels to a unit
  Object.assign(c, { strokeStyle: "#fff", lineWidth: detailed ? 0.13 : 0.25 });
  for (const { x, y, selected } of sprites) {
    if (!selected) continue;
    c.beginPath();
    c.arc(x, y, 0.62, 0, 2 * Math.PI);
    c.stroke();
  }
  for (const sprite of sprites) drawBody(c, sprite, detailed);
  for (const sprite of sprites) drawWeapon(c, sprite, detailed);
  for (const { x, y, health } of sprites) {
    if (health === 1 || !detailed) continue;
    Object.assign(c, { fillStyle: "#000a" }).fillRect(x - 0.45, y - 0.78, 0.9, 0.17);
    Object.assign(c, { fillStyle: health > 0.4 ? "#8df58a" : "#ff5468" }).fillRect(x - 0.45, y - 0.78, 0.9 * health, 0.17);
  }
}

/** @type {(c: CanvasRenderingContext2D, sprite: Sprite, detailed: boolean) => void} */
function drawBody(c, { x, y, dx, dy, owner, archer }, detailed) {
  const angle = Math.atan2(dy, dx);
  c.beginPath();
  if (archer) for (const turn of [0, 2.3, -2.3]) c.lineTo(x + 0.56 * Math.cos(angle + turn), y + 0.56 * Math.sin(angle + turn));
  else c.arc(x, y, 0.43, 0, 2 * Math.PI);
  c.closePath();
  Object.assign(c, { fillStyle: colours[owner] }).fill();
  if (detailed) Object.assign(c, { strokeStyle: "#0b140ecc", lineWidth: 0.09 }).stroke();
}

const flight = 5; // frames that an arrow or a thrust shows for

/** @type {(c: CanvasRenderingContext2D, sprite: Sprite, detailed: boolean) => void} */
function drawWeapon(c, { x, y, dx, dy, archer, struck }, detailed) {
  const [distance, striking] = [Math.hypot(dx, dy) || 1, struck < flight];
  if (!striking && (archer || !detailed)) return;
  const from = !striking ? 0.1 : archer ? ((distance - 0.7) * struck) / flight : 0.1 + 0.6 * Math.sin((Math.PI * struck) / flight);
  c.beginPath();
  for (const along of [from, from + 0.62]) c.lineTo(x + (dx / distance) * along, y + (dy / distance) * along);
  Object.assign(c, { strokeStyle: archer ? "#fff3c4" : "#f2f5fa", lineWidth: 0.13 }).stroke();
}
