// What every game's page needs: its Go half, a loop, and a few helpers for its elements.

/**
 * The functions that the Go half offers through package bridge.
 * @typedef {object} Game
 * @property {(name: string, argument?: unknown) => any} call
 * @property {(name: string) => Uint8Array<ArrayBuffer>} bytes
 */

/**
 * Starts game.wasm. The page must have loaded /wasm_exec.js.
 * @returns {Promise<Game>}
 */
export async function load() {
  const scope = /** @type {any} */ (globalThis);
  const go = new scope.Go();
  const { instance } = await WebAssembly.instantiateStreaming(fetch("/game.wasm"), go.importObject);
  /** @type {Record<string, Function>} */
  const offered = await new Promise((ready) => {
    scope.framelockReady = ready;
    go.run(instance);
  });
  /** @param {string} result */
  const unwrap = (result) => {
    if (result.startsWith("!")) throw new Error(result.slice(1));
    return JSON.parse(result);
  };
  return {
    call: (name, argument = {}) => unwrap(offered[name](JSON.stringify(argument))),
    bytes: (name) => offered[name](),
  };
}

/**
 * Calls update for each refresh of the screen. A hidden tab gets no refreshes and few timers, and
 * would hold up the other players; a worker's timer keeps running, so it takes over.
 * @param {(visible: boolean) => void} update
 */
export function everyFrame(update) {
  let refreshed = performance.now();
  const refresh = () => {
    requestAnimationFrame(refresh);
    update(true);
    refreshed = performance.now();
  };
  requestAnimationFrame(refresh);
  new Worker("/shared/ticker.js").onmessage = () => {
    if (performance.now() - refreshed > 30) update(false);
  };
}

let [drawn, restUntil] = [0, 0];

/**
 * Reports whether to draw now. A machine that is slow to draw rests for as long again, since a page
 * that never pauses starves its own sockets. Behind a notice, 20 pictures a second are enough.
 */
export function dueToDraw() {
  const now = performance.now();
  if (drawn) restUntil = now - drawn > 40 ? now + Math.min(now - drawn, 500) : drawn + (element("notice", HTMLElement).hidden ? 0 : 45);
  drawn = now >= restUntil ? now : 0;
  return drawn > 0;
}

/**
 * Returns the element with this id, which must be of this kind.
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function element(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no ${kind.name} with the id ${id}`);
  return found;
}

/**
 * Gives a canvas as many pixels as the screen shows of it, and returns a context on which it is
 * width units wide. Call it before each drawing.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 */
export function fit(canvas, width) {
  const density = Math.min(devicePixelRatio, 2);
  const [w, h] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * density));
  if (canvas.width !== w || canvas.height !== h) Object.assign(canvas, { width: w, height: h });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.setTransform(w / width, 0, 0, w / width, 0, 0);
  return context;
}

/**
 * Gives the keys back to the game after each use of a control, which would otherwise keep the focus
 * and take Space, Enter or a letter for itself. Whoever moves through the panels with Tab keeps theirs.
 */
export function keepKeysForTheGame() {
  let pointing = false;
  addEventListener("pointerdown", () => (pointing = true), true);
  addEventListener("keydown", () => (pointing = false), true);
  /** @type {(kinds: string) => (event: Event) => void} */
  const release = (kinds) => ({ target }) => {
    if (target instanceof HTMLElement && target.matches(kinds) && (pointing || target.closest("header"))) target.blur();
  };
  addEventListener("click", release("button, [type=checkbox], [type=range]"));
  addEventListener("change", release("select, [type=range]"));
}

/**
 * Has a field keep its value through a reload of this tab, where the browser allows storage.
 * @param {HTMLInputElement | HTMLSelectElement} field
 */
export function keepValue(field) {
  const key = `${document.title} ${field.id}`;
  try {
    field.value = sessionStorage.getItem(key) ?? field.value;
    field.addEventListener("input", () => sessionStorage.setItem(key, field.value));
  } catch {
    // It then starts from its default.
  }
}

/** @type {(id: string, text: string) => void} */
export function write(id, text) {
  const target = element(id, HTMLElement);
  if (target.textContent !== text) target.textContent = text; // or a screen reader would repeat it
}

/**
 * Appends a new element.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {HTMLElement} parent
 * @param {K} tag
 * @param {Record<string, string | boolean>} properties
 * @returns {HTMLElementTagNameMap[K]}
 */
export function add(parent, tag, properties) {
  const child = parent.appendChild(document.createElement(tag));
  Object.assign(child, properties);
  return child;
}

/**
 * Saves bytes as a file.
 * @param {string} name
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
export function download(name, bytes) {
  const href = URL.createObjectURL(new Blob([bytes]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Returns what to tell the player about something that was thrown.
 * @param {unknown} thrown
 */
export function reason(thrown) {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
