// Keyboard, gamepad and touch, as one fight.Pad.

/** @type {Record<string, number>} */
const buttons = { kick: 0x010, guard: 0x020, punch: 0x100, cast: 0x200 };
const fullTilt = 80;

/** @type {Record<string, string>} */
const keys = {
  KeyA: "left", KeyD: "right", KeyW: "up", KeyS: "down",
  ArrowLeft: "left", ArrowRight: "right", ArrowUp: "up", ArrowDown: "down",
  KeyJ: "punch", KeyK: "kick", KeyL: "cast", Space: "guard",
  KeyZ: "punch", KeyX: "kick", KeyC: "cast",
};

// By index in the standard gamepad layout.
const gamepadButtons = ["up", "cast", "punch", "kick", "guard", "guard", "guard", "guard", "", "", "", "", "up", "down", "left", "right"];

/** What each key and finger now holds. @type {Map<string | number, string>} */
const held = new Map();
/** A tap may begin and end between two frames. @type {Set<string>} */
const tapped = new Set();

/**
 * Starts listening.
 * @param {() => boolean} playing while it is false, the keys keep their usual meanings on the page
 */
export function listen(playing) {
  /** @type {(source: string | number, control: string) => void} */
  const press = (source, control) => {
    held.set(source, control);
    tapped.add(control);
  };
  addEventListener("keydown", (event) => {
    if (!keys[event.code] || !playing() || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.code === "Space" && event.target instanceof HTMLElement && event.target.closest("#notice")) return; // reached with Tab
    event.preventDefault();
    press(event.code, keys[event.code]);
  });
  addEventListener("keyup", (event) => {
    if (held.delete(event.code)) event.preventDefault(); // or Space would press the focused button
  });
  addEventListener("pointerdown", ({ target, pointerId }) => {
    if (target instanceof HTMLElement && target.dataset.pad) press(pointerId, target.dataset.pad);
  });
  addEventListener("pointerup", (event) => held.delete(event.pointerId));
  addEventListener("pointercancel", (event) => held.delete(event.pointerId));
  addEventListener("blur", () => held.clear());
}

export function readPad() {
  const down = new Set([...held.values(), ...tapped]);
  tapped.clear();
  let [x, y] = [0, 0];
  for (const gamepad of navigator.getGamepads?.() ?? []) {
    gamepad?.buttons.forEach((button, i) => button.pressed && down.add(gamepadButtons[i]));
    x += gamepad?.axes[0] ?? 0;
    y -= gamepad?.axes[1] ?? 0;
  }
  return {
    Buttons: [...down].reduce((bits, control) => bits | (buttons[control] ?? 0), 0),
    StickX: stick(x + Number(down.has("right")) - Number(down.has("left"))),
    StickY: stick(y + Number(down.has("up")) - Number(down.has("down"))),
  };
}

/**
 * A stick has few steps, since each change is a wrong prediction at the other peer.
 * @param {number} tilt
 */
function stick(tilt) {
  return Math.sign(tilt) * Math.round(Math.min(Math.abs(tilt), 1) * 2) * (fullTilt / 2);
}
