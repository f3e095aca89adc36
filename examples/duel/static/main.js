// What the page is doing, and how it gets from one thing to the next.

import { asking, interrupt, notice } from "/shared/notice.js";
import { download, dueToDraw, element, everyFrame, keepKeysForTheGame, load, reason, write } from "/shared/page.js";
import { Room, linkedRoom, running } from "/shared/room.js";
import { Dojo } from "./dojo.js";
import { listen, readPad } from "./input.js";
import { control, mode, settings, showMeter, suggestLag } from "./lab.js";
import { Screen } from "./screen.js";
import { Theatre } from "./theatre.js";
import { Timeline } from "./timeline.js";

/** @import {Notice} from "/shared/notice.js" */
/** @import {Report} from "./types.js" */

/** @param {string} id */
const button = (id) => element(id, HTMLButtonElement);
const screen = new Screen(element("screen", HTMLCanvasElement));
const killCam = new Screen(element("again-screen", HTMLCanvasElement));
const timeline = new Timeline(element("timeline", HTMLCanvasElement));

notice({ title: "Loading…" });
const game = await load().catch((thrown) => {
  notice({ title: "The game did not load", detail: reason(thrown), bad: true });
  throw thrown;
});
const theatre = new Theatre(game);
const dojo = new Dojo(game);

/** @typedef {"demo" | "bot" | "training" | "friend"} Scene Who is on the stage. In "demo" two bots fight behind the menu or the lobby. */

/** @type {Scene} */
let scene = "demo";
/** The mode of the last match with a friend. */
let agreedMode = "rollback";

/** The last report from Go, for whoever opens the console. @type {Report} */
export let report;

const room = new Room(game, {
  profile: () => ({ Data: mode.value, Settings: mode.value === agreedMode ? "" : mode.value }),
  menu: () => play("demo"),
  name: ({ Peer }) => `Player ${Peer + 1}`,
  terms: () => "The first to win two rounds takes the match.",
  waiting: "Waiting for an opponent",
  eager: true,
});

/** @param {Scene} next */
function enter(next) {
  scene = next;
  theatre.close();
  for (const id of ["lag", "jitter", "loss"]) control(id).disabled = next === "training";
  suggestLag(next !== "friend");
  game.call("configure", settings());
  timeline.clear();
  scrollTo(0, 0);
}

/** @param {"demo" | "bot" | "training"} next */
function play(next) {
  room.leave();
  enter(next);
  if (next === "training") game.call("train");
  else game.call("local", { Human: next === "bot" });
}

/** @param {string} [name] */
function meet(name) {
  play("demo");
  room.enter(name);
}

const fighting = () => scene !== "demo" && running(report.Status);
const atStake = () => (room.inside ? "the room" : !fighting() ? "" : scene === "bot" ? "the match" : "the training");

const menu = {
  "Fight the bot": asking(atStake, () => play("bot")),
  Train: asking(atStake, () => play("training")),
  "Invite a friend": () => (room.inside ? room.invite() : asking(atStake, () => meet())()),
};

/**
 * Shows a replay in front of whatever is on the stage. Only a running match has to make way.
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
function watch(bytes) {
  try {
    const show = theatre.open(bytes);
    const makeWay = () => {
      if (fighting()) play("demo");
      show();
    };
    asking(() => (fighting() ? atStake() : ""), makeWay)();
  } catch (thrown) {
    interrupt({ title: "That replay does not open", detail: reason(thrown), bad: true });
  }
}

function names() {
  if (scene === "demo" || theatre.showing || report.Player < 0) return ["AZURE", "EMBER"];
  if (scene === "training") return ["YOU", "DUMMY"];
  return [0, 1].map((player) => (player === report.Player ? "YOU" : scene.toUpperCase()));
}

/**
 * Adds what may come next to the card of a match that is over.
 * @param {Notice} card
 * @returns {Notice}
 */
function over(card) {
  if (room.inMatch) return room.afterwards(card);
  return { ...card, actions: { ...(scene === "bot" && { Rematch: () => play("bot") }), ...card.actions, Leave: () => play("demo") } };
}

/**
 * @param {Report} now
 * @returns {Notice | null}
 */
function matchCard({ Status, Picture, Player, Again }) {
  const { Kind, Detail: detail, Absent } = Status;
  const fighter = (/** @type {number} */ player) => ["Azure", "Ember"][player];
  if (Kind === "finished") {
    if (Again) return null; // the card would cover the last kill-cam
    const title = Player < 0 ? `${fighter(Picture.Winner)} wins` : Picture.Winner === Player ? "You win" : "You lose";
    return over({ title, detail, actions: { "Watch the replay": () => watch(game.bytes("recording")) } });
  }
  if (Kind === "desync") {
    const save = () => download("duel.desync", game.bytes("desyncReport"));
    return over({ title: "Desync caught", text: "The two peers' states differ. This is where:", detail, bad: true, actions: { "Save the report": save } });
  }
  if (Kind === "playing" && Absent?.length && room.inMatch) {
    const title = Absent.includes(Player) ? "Taking your seat back…" : `${Player < 0 ? fighter(Absent[0]) : "Your opponent"} left`;
    return { title, text: "The fight goes on once both fighters are here.", actions: room.stopWaiting };
  }
  const allLost = scene !== "training" && control("loss").valueAsNumber === 100;
  const card = room.troubleCard(Status, (player) => (Player < 0 ? fighter(player) : "the other side"), over);
  if (!allLost || Kind === "playing") return card;
  return { ...(card ?? { title: "No connection", bad: true }), news: "The network lab loses every packet. Lower its loss." };
}

/** @returns {Notice | null} */
function card() {
  if (theatre.showing) return null;
  const ofRoom = room.card();
  if (ofRoom) return ofRoom;
  if (scene !== "demo" || report.Status.Kind === "desync") return matchCard(report);
  return { title: "Duel", text: "A fighting game on rollback netcode. Make the network as bad as you like, and see how it plays.", actions: menu };
}

function restartDemo() {
  game.call("restart");
  timeline.clear();
}

/** @param {number} seconds */
function advance(seconds) {
  report = game.call("update", readPad());
  if (room.hear(report.Room)) {
    mode.value = agreedMode = report.Mode || agreedMode;
    enter("friend");
  }
  if (!theatre.showing) screen.effects.hear(report.Cues ?? [], report.Picture, seconds, fighting() && control("sound").checked);
  timeline.add(report.Meter);
  notice(card());
  if (scene === "demo" && ["finished", "lost", "failed"].includes(report.Status.Kind)) restartDemo();
}

let metered = 0;

/** @param {boolean} visible */
function frame(visible) {
  const seconds = performance.now() / 1000;
  advance(seconds);
  if (!visible || !dueToDraw()) return;
  const boxes = control("boxes").checked;
  screen.draw(theatre.showing ? theatre.advance(seconds) : report.Picture, names(), seconds, { boxes, announcer: element("notice", HTMLElement).hidden });
  const again = scene === "demo" || theatre.showing ? null : report.Again;
  element("again", HTMLElement).hidden = !again;
  if (again) killCam.draw(again, names(), seconds, { boxes, announcer: false });
  dojo.show(report);
  const networked = scene !== "training" && !theatre.showing;
  for (const id of ["frames", "measured"]) element(id, HTMLElement).toggleAttribute("hidden", !networked);
  if (networked) timeline.draw();
  if (seconds - metered < 0.2) return;
  metered = seconds;
  showMeter(report.Meter);
  write("banner", fighting() && report.Player < 0 ? "You are watching" : "");
  button("desync").disabled = !networked || report.Status.Kind !== "playing" || report.Player < 0 || (room.inside && !room.inMatch);
  button("save").disabled = !theatre.showing && report.Picture.Frame < 0;
  element("mode-note", HTMLElement).hidden = scene === "demo" || mode.value === report.Mode;
}

element("lab", HTMLElement).addEventListener("input", ({ target }) => {
  game.call("configure", settings());
  room.share();
  if (target === mode && scene === "demo") restartDemo();
});
button("bot").onclick = menu["Fight the bot"];
button("train").onclick = menu.Train;
button("invite").onclick = menu["Invite a friend"];
element("dummy", HTMLSelectElement).oninput = () => game.call("configure", settings());
button("desync").onclick = () => game.call("sabotage");
button("save").onclick = () => download("duel.replay", theatre.showing ?? game.bytes("recording"));
button("open").onclick = () => control("file").click();
control("file").onchange = async () => {
  const file = control("file").files?.[0];
  if (file) watch(new Uint8Array(await file.arrayBuffer()));
  control("file").value = "";
};

keepKeysForTheGame();
listen(() => scene !== "demo" && !theatre.showing);
if (linkedRoom()) meet(linkedRoom());
else play("demo");
advance(0);
everyFrame(frame);
