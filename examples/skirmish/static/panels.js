// The text beside the field. Names and chat come from other peers, and only ever become text nodes.

import { add, element, write } from "/shared/page.js";
import { colours } from "./sprites.js";

/** @import {Scene} from "./types.js" */

const tickRate = 20;

/** @param {string} id */
const part = (id) => element(id, HTMLElement);

/** @type {(list: HTMLElement, player: number, name: string) => HTMLElement} */
function addRow(list, player, name) {
  const row = add(list, "li", {});
  row.style.setProperty("--army", colours[player]);
  add(row, "bdi", { textContent: name });
  return row;
}

let shownChat = "";

/**
 * @param {Scene} scene
 * @param {number} self
 * @param {number[]} absent
 * @param {number} selected
 */
export function showPanels(scene, self, absent, selected) {
  const { Armies, Chat, PausedBy, Frame, Agreed, Delay, RoundTripMs, BytesSent } = scene;
  part("armies").replaceChildren();
  Armies.forEach(({ Name, Alive, Score, Gone }, player) => {
    const row = addRow(part("armies"), player, player === self ? `${Name} (you)` : Name);
    row.classList.toggle("gone", Gone || absent.includes(player));
    row.style.setProperty("--score", `${(100 * Score) / scene.WinScore}%`);
    add(row, "span", { className: "dim", textContent: Gone ? "resigned" : `${absent.includes(player) ? "away" : `${Alive} units`} · ${Math.floor(Score / tickRate)} s` });
    add(row, "span", { className: "score" });
  });

  if (JSON.stringify(Chat) !== shownChat) {
    shownChat = JSON.stringify(Chat);
    part("chat").replaceChildren();
    for (const { Player, Text } of Chat ?? []) addRow(part("chat"), Player, Armies[Player].Name).append(Text);
  }

  write("pause", PausedBy < 0 ? "Pause" : "Resume");
  write("selected", self < 0 ? "" : `${selected} selected`);
  write("meter", `${RoundTripMs ? `round trip ${RoundTripMs} ms, ` : ""}delay ${(1000 * Delay) / tickRate} ms\nframe ${Frame}, agreed to ${Math.max(Agreed, 0)}\n${(BytesSent / 1000).toFixed(1)} kB sent`);
}
