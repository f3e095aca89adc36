// The backdrop: a temple roof at dusk. It never changes, so it is painted once for each size.

export const stage = { width: 960, height: 540, floor: 468 };

const painted = Object.assign(document.createElement("canvas"), { width: 1 });

/** @param {CanvasRenderingContext2D} c */
export function drawScenery(c) {
  if (painted.width !== c.canvas.width) {
    Object.assign(painted, { width: c.canvas.width, height: c.canvas.height });
    const p = /** @type {CanvasRenderingContext2D} */ (painted.getContext("2d"));
    p.scale(painted.width / stage.width, painted.width / stage.width);
    sky(p);
    ridge(p, "#6a3466", 335, 62, 1);
    ridge(p, "#45255a", 378, 44, 4);
    pagoda(p, 130, 420, 1);
    pagoda(p, 850, 420, 0.7);
    ridge(p, "#281a42", 412, 14, 9);
    deck(p);
  }
  c.drawImage(painted, 0, 0, stage.width, stage.height);
}

/**
 * @param {CanvasRenderingContext2D} c
 * @param {number} top
 * @param {number} bottom
 * @param {string[]} stops
 */
export function fade(c, top, bottom, stops) {
  const gradient = c.createLinearGradient(0, top, 0, bottom);
  stops.forEach((colour, i) => gradient.addColorStop(i / (stops.length - 1), colour));
  return gradient;
}

/** @param {CanvasRenderingContext2D} c */
function sky(c) {
  c.fillStyle = fade(c, 0, 380, ["#141033", "#35205e", "#8d3a73", "#f08a5d"]);
  c.fillRect(0, 0, stage.width, stage.height);
  for (let i = 0; i < 70; i++) {
    const y = (i * i * 37) % 190;
    c.fillStyle = `rgb(255 255 255 / ${0.7 - y / 280})`;
    c.fillRect((i * 211) % stage.width, y, 1.6, 1.6);
  }
  c.fillStyle = fade(c, 165, 375, ["#ffe6a3", "#ff8f6b"]);
  Object.assign(c, { shadowColor: "#ff9d6b", shadowBlur: 70 }).beginPath();
  c.arc(480, 270, 105, 0, 2 * Math.PI);
  c.fill();
  c.shadowBlur = 0;
  c.fillStyle = "#9a4577aa";
  for (const [x, y, width] of [[300, 236, 170], [510, 262, 210], [690, 190, 150], [130, 176, 130]]) {
    c.beginPath();
    c.roundRect(x, y, width, 9, 5);
    c.fill();
  }
}

/** @type {(c: CanvasRenderingContext2D, colour: string, base: number, height: number, phase: number) => void} */
function ridge(c, colour, base, height, phase) {
  c.beginPath();
  c.moveTo(0, stage.height);
  for (let x = 0; x <= stage.width; x += 24) {
    c.lineTo(x, base - height * (Math.abs(Math.sin(x / 170 + phase)) * 0.8 + Math.sin(x / 31 + phase) * 0.16 - 0.2));
  }
  c.lineTo(stage.width, stage.height);
  Object.assign(c, { fillStyle: colour }).fill();
}

/** @type {(c: CanvasRenderingContext2D, x: number, y: number, size: number) => void} */
function pagoda(c, x, y, size) {
  c.save();
  c.translate(x, y);
  c.scale(size, size);
  for (let storey = 0; storey < 4; storey++) {
    const [half, top] = [44 - storey * 7, -52 - storey * 46];
    c.fillStyle = "#281a42";
    c.fillRect(-half, top - 2, 2 * half, 54);
    c.fill(new Path2D(`M${-half - 30} ${top - 6} q22 14 ${half + 30} 10 q${half + 8} 4 ${half + 30} -10 q-40 0 ${-half - 30} -26 q${10 - half} 26 ${-half - 30} 26`));
    c.fillStyle = "#ffb863";
    for (const across of [-14, 6]) c.fillRect(across, top + 12, 8, 12);
  }
  c.fillStyle = "#281a42";
  c.fillRect(-1.5, -250, 3, 40);
  c.restore();
}

/** @param {CanvasRenderingContext2D} c */
function deck(c) {
  const back = 428;
  c.fillStyle = "#1b1230";
  for (const y of [back - 34, back - 18]) c.fillRect(0, y, stage.width, 5);
  for (let x = 16; x < stage.width; x += 77) c.fillRect(x, back - 42, 7, 42);
  c.fillStyle = fade(c, back, stage.height, ["#8a4a4a", "#4d2b41", "#241833"]);
  c.fillRect(0, back, stage.width, stage.height - back);
  c.beginPath();
  for (let plank = -12; plank <= 12; plank++) {
    c.moveTo(480 + plank * 44, back);
    c.lineTo(480 + plank * 76, stage.height);
  }
  Object.assign(c, { strokeStyle: "#1b123066", lineWidth: 1.5 }).stroke();
}
