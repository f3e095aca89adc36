// Turns the mouse, fingers and keys into commands.

import { element } from "/shared/page.js";

/** @import {Game} from "/shared/page.js" */
/** @import {Screen} from "./screen.js" */
/** @import {Box, Scene, Vec} from "./types.js" */

const canvas = element("field", HTMLCanvasElement);
const fight = element("fight", HTMLButtonElement);
const text = element("text", HTMLInputElement);

export class Controls {
  /** The selection that is being dragged. @type {Box | null} */
  box = null;
  /** The battle, while this player can give orders in it. @type {Scene | null} */
  #scene = null;
  /** @type {PointerEvent | null} */
  #pressed = null;
  #game;
  #screen;

  /**
   * @param {Game} game
   * @param {Screen} screen
   */
  constructor(game, screen) {
    this.#game = game;
    this.#screen = screen;
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onpointerdown = (event) => this.#press(event);
    canvas.onpointermove = (event) => this.#drag(event);
    canvas.onpointerup = (event) => this.#release(event);
    canvas.onpointercancel = () => (this.#pressed = this.box = null);
    fight.onclick = () => arm(!armed());
    element("all", HTMLButtonElement).onclick = () => game.call("select", { Area: this.#scene?.Field.Bounds });
    element("pause", HTMLButtonElement).onclick = () => game.call("pause", { On: this.#scene?.PausedBy === -1 });
    element("say", HTMLFormElement).onsubmit = (event) => {
      event.preventDefault();
      game.call("chat", { Text: text.value });
      text.value = "";
      text.blur();
    };
    addEventListener("keydown", (event) => this.#scene && shortcut(event));
  }

  /** @param {Scene | null} scene */
  follow(scene) {
    if (!scene !== !this.#scene) {
      for (const id of ["orders", "text", "send"]) element(id, HTMLElement).toggleAttribute("disabled", !scene);
      canvas.classList.toggle("playing", !!scene);
      this.#pressed = this.box = null;
      arm(false);
    }
    this.#scene = scene;
  }

  /** The width of a CSS pixel on the field. */
  get #pixel() {
    return (this.#scene?.Field.Bounds.Max.X ?? 0) / canvas.clientWidth;
  }

  /** @type {(event: PointerEvent) => Vec} */
  #place({ clientX, clientY }) {
    const { left, top } = canvas.getBoundingClientRect();
    return { X: (clientX - left) * this.#pixel, Y: (clientY - top) * this.#pixel };
  }

  /** @param {PointerEvent} event */
  #press(event) {
    if (!this.#scene || !event.isPrimary) return;
    if (event.button === 2 || (event.button === 0 && (armed() || event.ctrlKey))) return this.#click(event, { Order: true });
    if (event.button !== 0) return;
    this.#pressed = event;
    canvas.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    if (this.#pressed?.pointerId !== event.pointerId) return;
    const [a, b] = [this.#place(this.#pressed), this.#place(event)];
    if (!this.box && Math.hypot(a.X - b.X, a.Y - b.Y) < 8 * this.#pixel) return;
    this.box = { Min: { X: Math.min(a.X, b.X), Y: Math.min(a.Y, b.Y) }, Max: { X: Math.max(a.X, b.X), Y: Math.max(a.Y, b.Y) } };
  }

  /** @param {PointerEvent} event */
  #release(event) {
    if (this.#pressed?.pointerId !== event.pointerId) return;
    this.#drag(event);
    if (this.box) this.#game.call("select", { Area: this.box, Add: event.shiftKey });
    else this.#click(event, { Select: true, Order: event.pointerType !== "mouse" });
    this.#pressed = this.box = null;
  }

  /**
   * @param {PointerEvent} event
   * @param {{Select?: boolean, Order?: boolean}} meanings
   */
  #click(event, meanings) {
    const Pointer = { Center: this.#place(event), Radius: Math.max(0.8, 6 * this.#pixel) };
    const command = this.#game.call("point", { Pointer, ...meanings, Add: event.shiftKey, Fight: armed() });
    if (command === "move" || command === "attack") this.#screen.markOrder(Pointer.Center, command === "attack");
    arm(false);
  }
}

const armed = () => fight.ariaPressed === "true";

/**
 * Makes the next click an order to fight on the way.
 * @param {boolean} on
 */
function arm(on) {
  fight.ariaPressed = String(on);
  canvas.classList.toggle("armed", on);
}

/** @param {KeyboardEvent} event */
function shortcut(event) {
  const { key, target } = event;
  if (key === "Escape") {
    arm(false);
    text.blur();
  }
  if (target instanceof HTMLInputElement || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const id = { a: "fight", e: "all", p: "pause" }[key.toLowerCase()];
  if (id) element(id, HTMLButtonElement).click();
  if (key === "Enter" && !(target instanceof HTMLButtonElement)) {
    event.preventDefault();
    text.focus();
  }
}
