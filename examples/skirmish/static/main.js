// What the page is doing, and how it gets from one thing to the next.

import { asking, interrupt, notice } from "/shared/notice.js";
import { download, dueToDraw, element, everyFrame, keepKeysForTheGame, keepValue, load, reason, write } from "/shared/page.js";
import { Room, linkedRoom, list, running } from "/shared/room.js";
import { Controls } from "./controls.js";
import { showPanels } from "./panels.js";
import { Screen } from "./screen.js";
import { readSprites } from "./sprites.js";

/** @import {Notice} from "/shared/notice.js" */
/** @import {Report} from "./types.js" */

notice({ title: "Loading…" });
const game = await load().catch((thrown) => {
  notice({ title: "The game did not load", detail: reason(thrown), bad: true });
  throw thrown;
});
const screen = new Screen(element("field", HTMLCanvasElement));
const controls = new Controls(game, screen);

/** Who is on the field. In "demo" bots fight behind the menu or the lobby. @type {"demo" | "bots" | "friends"} */
let stage = "demo";

/** The last report from Go, for whoever opens the console. @type {Report} */
export let report;
export const units = () => readSprites(game.bytes("sprites"));

/** Returns the player's name, and the next battle as battle.PartySettings words it. */
const wishes = (size = element("unit-count", HTMLSelectElement).value) => ({
  Name: element("name", HTMLInputElement).value.trim(),
  Settings: `${element("army-count", HTMLSelectElement).value} armies, ${size} units`,
});

const room = new Room(game, {
  profile: wishes,
  menu: () => play("demo"),
  name: ({ Peer, Profile }) => Profile.Name || `Player ${Peer + 1}`,
  terms: ({ Profile }) => `${Profile.Settings}, as the first player chose. Bots lead any spare armies.`,
  waiting: "Waiting for players",
});

const startDemo = () => game.call("local", wishes("120")); // a backdrop should cost little

/** @param {"demo" | "bots"} next */
function play(next) {
  room.leave();
  stage = next;
  if (next === "demo") startDemo();
  else game.call("local", { ...wishes(), Human: true });
  scrollTo(0, 0);
}

/** @param {string} [name] */
function meet(name) {
  play("demo");
  room.enter(name);
}

const fighting = () => stage !== "demo" && running(report.Status);
const atStake = () => (room.inside ? "the room" : fighting() ? "the battle" : "");

const menu = {
  "Play the bots": asking(atStake, () => play("bots")),
  "Invite friends": () => (room.inside ? room.invite() : asking(atStake, () => meet())()),
};

/**
 * Adds what may come next to the card of a battle that is over.
 * @param {Notice} card
 * @returns {Notice}
 */
function over(card) {
  return room.inMatch ? room.afterwards(card) : { ...card, actions: { Rematch: () => play("bots"), ...card.actions, Leave: () => play("demo") } };
}

/**
 * @param {Report} now
 * @returns {Notice | null}
 */
function battleCard({ Status, Scene, Player }) {
  const { Kind, Detail: detail } = Status;
  if (Kind === "finished" && Scene) {
    const { Name, Score } = Scene.Armies[Scene.Winner];
    const text = Score >= Scene.WinScore ? "The hill was held for a minute." : Scene.Armies[Player]?.Gone ? "You resigned." : "The others resigned.";
    return over({ title: Scene.Winner === Player ? "You win" : `${Name} wins`, text, detail: stage === "friends" ? detail : "" });
  }
  if (Kind === "desync") {
    const save = () => download("skirmish.desync", game.bytes("desyncReport"));
    return over({ title: "Desync caught", text: "The peers' states differ. This is where:", detail, bad: true, actions: { "Save the report": save } });
  }
  return room.troubleCard(Status, (player) => Scene?.Armies[player].Name ?? "", over);
}

/** @returns {Notice | null} */
function card() {
  const welcome = { title: "Skirmish", text: "Lead an army to the hill, and hold it. A strategy game in lockstep, for two to eight players.", actions: menu };
  return room.card() ?? (stage === "demo" ? welcome : battleCard(report));
}

/**
 * Returns what to say over a battle that goes on.
 * @param {Report} now
 */
function banner({ Status, Scene, Player }) {
  if (!Scene || !fighting()) return "";
  const { Armies, PausedBy } = Scene;
  const absent = (Status.Absent ?? []).filter((player) => player !== Player && !Armies[player].Gone).map((player) => Armies[player].Name);
  return [
    PausedBy >= 0 && `Paused by ${Armies[PausedBy].Name}.`,
    absent.length && `${list(absent)} left, and can come back.`,
    Player < 0 && "You are watching, and can play the next battle.",
    Armies[Player]?.Gone && "You resigned, and are watching.",
  ].filter(Boolean).join(" ");
}

function advance() {
  report = game.call("update");
  if (room.hear(report.Room)) {
    stage = "friends";
    scrollTo(0, 0);
  }
  const { Scene, Player } = report;
  controls.follow(fighting() && Scene?.Armies[Player]?.Gone === false ? Scene : null);
  notice(card()); // it goes in the frame in which orders begin, or it would take the first of them
}

let written = 0;

/** @param {boolean} visible */
function frame(visible) {
  advance();
  const { Scene, Status, Player } = report;
  if (Scene) screen.markFalls(Scene);
  const sprites = visible && dueToDraw() ? units() : null;
  if (Scene && sprites) screen.draw(Scene, Player, sprites, controls.box);

  if (performance.now() - written < 100) return;
  written = performance.now();
  if (Scene) showPanels(Scene, Player, Status.Absent ?? [], (sprites ?? units()).filter(({ selected }) => selected).length);
  write("banner", banner(report));
  for (const id of ["network", "desync"]) element(id, HTMLElement).hidden = !room.inMatch;
  for (const id of ["standings", "talk"]) element(id, HTMLElement).hidden = room.inside && !room.inMatch;
  element("setup", HTMLElement).hidden = room.inMatch && fighting();
  if (stage === "demo" && Status.Kind === "finished") startDemo();
}

element("setup", HTMLElement).addEventListener("input", ({ target }) => {
  room.share();
  if (target === element("army-count", HTMLSelectElement) && stage === "demo") startDemo();
});
element("bots", HTMLButtonElement).onclick = menu["Play the bots"];
element("invite", HTMLButtonElement).onclick = menu["Invite friends"];
element("desync", HTMLButtonElement).onclick = () => game.call("sabotage");
element("resign", HTMLButtonElement).onclick = () => interrupt({ title: "Give up your army?", actions: { "Fight on": null, "Give up": () => game.call("resign") } });

keepValue(element("name", HTMLInputElement));
for (const id of ["army-count", "unit-count"]) keepValue(element(id, HTMLSelectElement));
keepKeysForTheGame();
if (linkedRoom()) meet(linkedRoom());
else play("demo");
advance();
everyFrame(frame);
