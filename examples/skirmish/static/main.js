// What the page is doing, and how it gets from one thing to the next.

import { download, dueToDraw, element, everyFrame, linkTo, linkedRoom, load, newRoom, notice, reason } from "/shared/page.js";
import { Controls } from "./controls.js";
import { showPanels } from "./panels.js";
import { Screen } from "./screen.js";
import { readSprites } from "./sprites.js";

/** @import {Notice} from "/shared/page.js" */
/** @import {Member, Report} from "./types.js" */

notice({ title: "Loading…" });
const game = await load().catch((thrown) => {
  notice({ title: "The game did not load", detail: reason(thrown), bad: true });
  throw thrown;
});
const screen = new Screen(element("field", HTMLCanvasElement));
const controls = new Controls(game, screen);

/** @typedef {"menu" | "lobby" | "bots" | "friends"} Stage In the first two, bots fight behind a notice. */

/** @type {Stage} */
let stage = "menu";
/** Counts the stages, so that a slow connection cannot take over a later one. */
let turn = 0;
/** The card over the field, as text; "" for none. */
let shown = "loading";

/** The last report from Go, for whoever opens the console. @type {Report} */
export let report;
export const units = () => readSprites(game.bytes("sprites"));

const wishes = () => ({
  Name: element("name", HTMLInputElement).value.trim(),
  Armies: Number(element("army-count", HTMLSelectElement).value),
  Units: Number(element("unit-count", HTMLSelectElement).value),
});

/**
 * Shows a card unless it is there already, since a new one would lose the focus.
 * @param {Notice | null} card
 */
function show(card) {
  const key = card ? JSON.stringify([card, Object.keys(card.actions ?? {})]) : "";
  if (key !== shown) notice(card);
  shown = key;
}

/** @param {Stage} next */
function enter(next) {
  stage = next;
  turn++;
  for (const id of ["network", "desync"]) element(id, HTMLElement).hidden = next !== "friends";
  for (const id of ["standings", "talk"]) element(id, HTMLElement).hidden = next === "lobby";
  element("setup", HTMLElement).hidden = next === "friends";
  if (next !== "friends") playLocally();
}

function playLocally() {
  const Human = stage === "bots";
  game.call("local", { Wishes: Human ? wishes() : { ...wishes(), Units: 120 }, Human }); // a backdrop should cost little
}

/** @param {Stage} next */
function leaveFor(next) {
  game.call("leave");
  linkTo("");
  enter(next);
}

const choices = { "Play the bots": () => leaveFor("bots"), "Invite friends": () => meet(newRoom()) };

/** @param {Notice} card */
function menu(card = { title: "Skirmish", text: "Lead an army to the hill, and hold it. A strategy game in lockstep, for two to eight players." }) {
  leaveFor("menu");
  show({ ...card, actions: choices });
}

/**
 * Waits for the Go half, and then goes on, unless the player has gone elsewhere meanwhile.
 * @type {(name: string, argument: unknown, then: () => void) => Promise<void>}
 */
async function attempt(name, argument, then) {
  const mine = turn;
  try {
    await game.wait(name, argument);
    if (mine === turn) then();
  } catch (thrown) {
    if (mine === turn) menu({ title: "Could not connect", detail: reason(thrown), bad: true });
  }
}

let ready = false;

/** @param {string} room */
function meet(room) {
  leaveFor("lobby");
  linkTo(room);
  ready = false;
  attempt("enter", room, () => game.call("share", wishes()));
}

function getReady() {
  ready = true;
  attempt("ready", wishes(), () => enter("friends"));
}

function rematch() {
  if (stage === "bots") return enter("bots");
  enter("lobby");
  ready = false;
}

/** @returns {Notice} */
function lobbyCard() {
  /** @type {Member[]} */
  const members = game.call("members");
  const Leave = () => menu();
  if (members.length === 0) return { title: "Connecting…", actions: { Leave } };
  if (members.length === 1) {
    return { title: "Waiting for players", text: "Open this link in a second window, or send it to up to seven friends.", link: location.href, actions: { Leave } };
  }
  return {
    title: "Waiting until all are ready",
    text: `${members[0].Settings}, as the first player chose. Bots lead any spare armies, and the same link lets more friends in.`,
    detail: members.map(({ Name, Self, Ready }, i) => `${Name || `Player ${i + 1}`}${Self ? " (you)" : ""}: ${Ready ? "ready" : "not ready"}`).join("\n"),
    actions: ready ? { Leave } : { Ready: getReady, Leave },
  };
}

/**
 * @param {Report} now
 * @returns {Notice | null}
 */
function battleCard({ Status: { Kind, Detail: detail }, Scene, Player }) {
  const Leave = () => menu();
  switch (Kind) {
    case "starting":
      return stage === "friends" ? { title: "Starting…", actions: { Leave } } : null;
    case "quiet":
      return { title: "Connection lost", text: detail, bad: true, actions: { Leave } };
    case "finished": {
      const forfeit = Scene?.Armies.every(({ Gone }, player) => Gone || player === Player);
      const title = Scene?.Winner === Player ? "You win" : `${Scene?.Armies[Scene.Winner].Name} wins`;
      const actions = { Rematch: rematch, Leave };
      return forfeit ? { title, text: "Everyone else has left.", actions } : { title, text: "The hill was held for a minute.", detail: stage === "friends" ? detail : "", actions };
    }
    case "desync": {
      const save = () => download("skirmish.desync", game.bytes("desyncReport"));
      return { title: "Desync caught", text: "The peers' states differ. This is where:", detail, bad: true, actions: { Rematch: rematch, "Save the report": save } };
    }
    case "failed":
      return { title: "The battle ended", detail, bad: true, actions: stage === "friends" ? { Rematch: rematch, Leave } : choices };
  }
  return null;
}

let written = 0;

/** @param {boolean} visible */
function frame(visible) {
  report = game.call("update");
  const { Scene, Status, Player } = report;
  const human = stage === "bots" || stage === "friends";
  controls.follow(human && ["playing", "quiet"].includes(Status.Kind) ? Scene : null);
  if (Scene) screen.markFalls(Scene);
  const sprites = visible && dueToDraw() ? units() : null;
  if (Scene && sprites) screen.draw(Scene, Player, sprites, controls.box);

  // The card goes in the frame in which orders begin, or it would take the first of them.
  if (human) show(battleCard(report));

  if (performance.now() - written < 100) return;
  written = performance.now();
  if (Scene) showPanels(Scene, Player, (sprites ?? units()).filter(({ selected }) => selected).length);
  if (stage === "lobby") show(lobbyCard());
  if (!human && Status.Kind === "finished") playLocally();
}

element("setup", HTMLElement).addEventListener("input", ({ target }) => {
  game.call("share", wishes());
  if (target === element("army-count", HTMLSelectElement) && stage !== "bots") playLocally();
});
element("bots", HTMLButtonElement).onclick = choices["Play the bots"];
element("invite", HTMLButtonElement).onclick = choices["Invite friends"];
element("desync", HTMLButtonElement).onclick = () => game.call("sabotage");
addEventListener("pagehide", () => game.call("leave")); // the others need not wait for the timeout
addEventListener("pageshow", ({ persisted }) => persisted && menu());

if (linkedRoom()) meet(linkedRoom());
else menu();
everyFrame(frame);
