// What every game's page needs: its Go half, a loop, a link to share, and a notice over the stage.

/**
 * The functions that the Go half offers through package bridge.
 * @typedef {object} Game
 * @property {(name: string, argument?: unknown) => any} call
 * @property {(name: string, argument?: unknown) => Promise<any>} wait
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
    wait: (name, argument = {}) => new Promise((done) => offered[name](JSON.stringify(argument), done)).then(unwrap),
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

/** Returns the room that the page's address names, or "". */
export function linkedRoom() {
  return new URLSearchParams(location.search).get("room") ?? "";
}

/** Returns the name for a new room, which nobody can guess. */
export function newRoom() {
  return Array.from(crypto.getRandomValues(new Uint8Array(8)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * Puts a room, or none, into the page's address, and returns that link.
 * @param {string} room
 */
export function linkTo(room) {
  const url = new URL(location.href);
  if (room) url.searchParams.set("room", room);
  else url.searchParams.delete("room");
  history.replaceState(null, "", url);
  return url.href;
}

/**
 * @typedef {object} Notice
 * @property {string} title
 * @property {string} [text]
 * @property {string} [detail] shown as code
 * @property {string} [link] shown with a button that copies it
 * @property {boolean} [bad]
 * @property {Record<string, () => void>} [actions] buttons by label; the first is the main one
 */

/**
 * Shows a card in the element #notice, or hides it. Everything in it stays text. Buttons whose
 * labels have not changed stay too: a browser forgets a press on a button that is replaced.
 * @param {Notice | null} content
 */
export function notice(content) {
  const box = element("notice", HTMLElement);
  box.hidden = !content;
  if (!content) return box.replaceChildren();
  const card = box.querySelector("div") ?? add(box, "div", {});
  const row = card.querySelector("div.actions") ?? add(card, "div", { className: "row actions" });
  card.className = content.bad ? "card bad" : "card";

  const words = document.createElement("div");
  add(words, "h2", { textContent: content.title });
  if (content.text) add(words, "p", { textContent: content.text });
  if (content.detail) add(words, "code", { textContent: content.detail });
  if (content.link) addLink(words, content.link);
  while (row.previousSibling) row.previousSibling.remove();
  row.before(...words.children);

  const actions = Object.entries(content.actions ?? {});
  const labels = actions.map(([label]) => label);
  if (labels.join() !== Array.from(row.children, (button) => button.textContent).join()) {
    row.replaceChildren(...labels.map((textContent) => Object.assign(document.createElement("button"), { textContent })));
  }
  actions.forEach(([, onclick], i) => Object.assign(row.children[i], { onclick, className: i === 0 && !content.link ? "main" : "" }));
}

/**
 * @param {HTMLElement} card
 * @param {string} link
 */
function addLink(card, link) {
  const row = add(card, "div", { className: "row" });
  const field = add(row, "input", { id: "link", value: link, readOnly: true, ariaLabel: "Link to this match" });
  const copy = add(row, "button", { textContent: "Copy", className: "main" });
  copy.onclick = () => {
    field.select(); // all that a page on plain http, away from localhost, is allowed
    navigator.clipboard?.writeText(link).then(() => (copy.textContent = "Copied"), () => {});
  };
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
