// What the page is doing, and how it gets from one thing to the next.

import { download, dueToDraw, element, everyFrame, linkTo, linkedRoom, load, newRoom, notice, reason } from "/shared/page.js";
import { Dojo } from "./dojo.js";
import { listen, readPad } from "./input.js";
import { control, mode, settings, showMeter, suggestLag } from "./lab.js";
import { Screen } from "./screen.js";
import { Theatre } from "./theatre.js";
import { Timeline } from "./timeline.js";

/** @import {Notice} from "/shared/page.js" */
/** @import {Picture, Report, Status} from "./types.js" */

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

/** In "demo" and "waiting" two bots fight behind a notice. @type {"demo" | "waiting" | "bot" | "training" | "friend" | "replay"} */
let scene = "demo";
/** Counts the scenes, so that a slow connection cannot take over a later one. */
let turn = 0;
let announced = "";

/** The last report from Go, for whoever opens the console. @type {Report | undefined} */
export let report;

/** @type {(next: typeof scene, card: Notice | null) => void} */
function enter(next, card) {
  [scene, announced, report] = [next, "", undefined];
  turn++;
  if (next !== "friend") linkTo("");
  element("theatre", HTMLElement).hidden = next !== "replay";
  element("frames", HTMLElement).hidden = element("measured", HTMLElement).hidden = next === "replay" || next === "training";
  for (const id of ["lag", "jitter", "loss"]) control(id).disabled = next === "training";
  suggestLag(next !== "friend");
  game.call("configure", settings());
  timeline.clear();
  notice(card);
}

const menu = { "Fight the bot": fightBot, Train: train, "Invite a friend": () => meet(newRoom(), true) };

/** @param {Notice} card */
function demo(card = { title: "Duel", text: "A fighting game on rollback netcode. Make the network as bad as you like, and see how it plays.", actions: menu }) {
  enter("demo", card);
  game.call("local", { Human: false });
}

function fightBot() {
  enter("bot", null);
  game.call("local", { Human: true });
}

function train() {
  enter("training", null);
  game.call("train");
}

/** @type {(room: string, inviting: boolean) => Promise<void>} */
async function meet(room, inviting) {
  enter("waiting", null);
  game.call("local", { Human: false });
  const text = /^(127\.|localhost$|\[::1\]$)/.test(location.hostname)
    ? "Open this link in a second window. For a friend on another machine, start the duel with -listen :8080 and open its network address."
    : "Open this link in a second window, or send it to a friend.";
  notice({ title: "Waiting for an opponent", text, link: linkTo(room), actions: { Cancel: () => demo() } });
  const mine = turn;
  try {
    await game.wait("join", { Room: room, Inviting: inviting });
    if (mine === turn) enter("friend", null);
  } catch (thrown) {
    if (mine === turn) demo({ title: "Could not connect", detail: reason(thrown), bad: true, actions: menu });
  }
}

function rematch() {
  if (scene === "bot") return fightBot();
  enter("friend", null);
  game.call("restart");
}

/** @param {Uint8Array} bytes */
function watch(bytes) {
  try {
    theatre.open(bytes);
    game.call("leave");
    enter("replay", null);
  } catch (thrown) {
    const close = () => (scene === "demo" || scene === "waiting" ? demo() : ((announced = ""), notice(null)));
    notice({ title: "That replay does not open", detail: reason(thrown), bad: true, actions: { Close: close } });
  }
}

/**
 * @param {Status} status
 * @param {boolean} won
 * @returns {Notice | null}
 */
function noticeOf({ Kind, Detail: detail }, won) {
  const leave = { Leave: () => demo() };
  const again = scene === "demo" ? menu : { Rematch: rematch };
  switch (Kind) {
    case "starting":
      return scene === "friend" ? { title: "Waiting for your opponent", text: "The match starts once you are both ready.", actions: leave } : null;
    case "quiet":
      return { title: "Connection lost", text: detail, bad: true, actions: leave };
    case "left":
      return { title: "Your opponent left", text: detail, bad: true, actions: menu };
    case "finished":
      return { title: won ? "You win" : "You lose", detail, actions: { ...again, "Watch the replay": () => watch(game.bytes("recording")) } };
    case "desync": {
      const save = () => download("duel.desync", game.bytes("desyncReport"));
      return { title: "Desync caught", text: "The two peers' states differ. This is where:", detail, bad: true, actions: { ...again, "Save the report": save } };
    }
    case "failed":
      return { title: "The match ended", detail, bad: true, actions: menu };
  }
  return null;
}

/** @param {Report} now */
function announce({ Status, Picture, Player, Mode }) {
  const key = Status.Kind + Status.Detail;
  if (key === announced) return;
  if (scene === "friend" && Status.Kind === "playing" && /^(starting|$)/.test(announced)) mode.value = Mode;
  announced = key;
  if (human() || (scene === "demo" && Status.Kind === "desync")) notice(noticeOf(Status, Picture?.Winner === Player));
  else if (!["starting", "playing", "quiet"].includes(Status.Kind)) restartDemo();
}

function restartDemo() {
  game.call("restart");
  timeline.clear();
}

/** @param {number} seconds */
function advance(seconds) {
  const now = (report = /** @type {Report} */ (game.call("update", readPad())));
  if (now.Picture) screen.effects.hear(now.Cues ?? [], now.Picture, seconds, playing() && control("sound").checked);
  timeline.add(now.Meter);
  announce(now);
  return now.Picture;
}

const human = () => scene === "bot" || scene === "training" || scene === "friend";
const playing = () => human() && ["playing", "quiet"].includes(report?.Status.Kind ?? "");

function names() {
  if (!human()) return ["AZURE", "EMBER"];
  if (scene === "training") return ["YOU", "DUMMY"];
  return [0, 1].map((player) => (player === report?.Player ? "YOU" : scene.toUpperCase()));
}

let metered = 0;

/** @param {boolean} visible */
function frame(visible) {
  const seconds = performance.now() / 1000;
  /** @type {Picture | null} */
  const picture = scene === "replay" ? theatre.advance(seconds) : advance(seconds);
  if (!visible || !dueToDraw()) return;
  screen.draw(picture, names(), seconds, { boxes: control("boxes").checked, announcer: element("notice", HTMLElement).hidden });
  const again = human() ? report?.Again : null;
  element("again", HTMLElement).hidden = !again;
  if (again) killCam.draw(again, names(), seconds, { boxes: control("boxes").checked, announcer: false });
  dojo.show(report);
  if (scene !== "replay" && scene !== "training") timeline.draw();
  if (report && seconds - metered > 0.2) {
    metered = seconds;
    showMeter(report.Meter);
    button("desync").disabled = scene === "replay" || scene === "waiting" || scene === "training" || report.Status.Kind !== "playing";
    button("save").disabled = scene === "replay" || !report.Picture;
    element("mode-note", HTMLElement).hidden = scene !== "friend" || mode.value === report.Mode;
  }
}

element("lab", HTMLElement).addEventListener("input", ({ target }) => {
  game.call("configure", settings());
  if (target !== mode || scene === "friend" || scene === "replay") return;
  if (scene === "bot") fightBot();
  else if (scene === "training") train();
  else restartDemo();
});
button("bot").onclick = menu["Fight the bot"];
button("train").onclick = train;
element("dummy", HTMLSelectElement).oninput = () => game.call("configure", settings());
button("invite").onclick = menu["Invite a friend"];
button("desync").onclick = () => game.call("sabotage");
button("save").onclick = () => download("duel.replay", game.bytes("recording"));
button("open").onclick = () => control("file").click();
control("file").onchange = async () => {
  const file = control("file").files?.[0];
  if (file) watch(new Uint8Array(await file.arrayBuffer()));
  control("file").value = "";
};
addEventListener("pagehide", () => game.call("leave")); // a goodbye spares the other side the timeout
addEventListener("pageshow", ({ persisted }) => persisted && demo());

listen(playing);
if (linkedRoom()) meet(linkedRoom(), false);
else demo();
everyFrame(frame);
