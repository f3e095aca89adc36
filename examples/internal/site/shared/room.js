// Playing with friends, alike in every game: entering a room, keeping a seat, a lost connection,
// leaving and the rematch. The Go half is package online, whose types these mirror.

import { interrupt } from "./notice.js";

/** @import {Notice} from "./notice.js" */
/** @import {Game} from "./page.js" */

/** @typedef {{Name?: string, Settings?: string, Data?: string}} Profile */
/** @typedef {{Peer: number, Profile: Profile, Self: boolean, Ready: boolean, Playing: boolean, Watching: boolean}} Member */

/**
 * @typedef {object} RoomReport
 * @property {Member[] | null} Members
 * @property {"" | "server" | "path" | "replaced" | "full" | "other"} Problem
 * @property {string} Detail
 * @property {number} Match counts the matches that this page has begun here
 * @property {boolean} InMatch from a match's start until the player goes back to the lobby
 */

/**
 * @typedef {object} Status
 * @property {"starting" | "playing" | "quiet" | "cut" | "finished" | "lost" | "desync" | "failed"} Kind
 * @property {string} Detail
 * @property {number} Seconds
 * @property {number[] | null} Quiet
 * @property {number[] | null} Absent
 */

/**
 * What differs from one game to the next.
 * @typedef {object} Host
 * @property {() => Profile} profile what this player tells the room
 * @property {() => void} menu takes the page back to its menu, which leaves the room
 * @property {(member: Member) => string} name
 * @property {(first: Member) => string} terms of the next match, in words
 * @property {string} waiting the title of a lobby with nobody else in it
 * @property {boolean} [eager] a newcomer is ready without being asked
 */

/** Returns the room that the page's address names, or "". */
export const linkedRoom = () => new URLSearchParams(location.search).get("room") ?? "";

/** Reports whether a match has started and not ended. @param {Status} status */
export const running = ({ Kind }) => ["playing", "quiet", "cut"].includes(Kind);

/** Joins names into a sentence's subject. @param {string[]} names */
export const list = (names) => new Intl.ListFormat("en").format(names);

const secret = () => Array.from(crypto.getRandomValues(new Uint8Array(12)), (byte) => byte.toString(16).padStart(2, "0")).join("");

/** @param {string} room */
function linkTo(room) {
  const url = new URL(location.href);
  if (room) url.searchParams.set("room", room);
  else url.searchParams.delete("room");
  history.replaceState(null, "", url);
}

/**
 * Returns what this tab knows of a room, with some changes. It outlasts a reload and is each tab's
 * own, so that two windows of one browser can play each other.
 * @param {string} room
 * @param {{token?: string, played?: boolean}} changes
 * @returns {{token: string, played: boolean}}
 */
function remember(room, changes = {}) {
  const fresh = { token: secret(), played: false };
  try {
    const seat = { ...fresh, ...JSON.parse(sessionStorage.getItem(`room ${room}`) ?? "{}"), ...changes };
    sessionStorage.setItem(`room ${room}`, JSON.stringify(seat));
    return seat;
  } catch {
    return fresh; // a browser may forbid storage, and then a reload loses the seat
  }
}

export class Room {
  #game;
  #host;
  #name = "";
  /** @type {RoomReport | null} */
  #report = null;
  /** Those who have been here since the last match began: by peer, a name if they had a place. @type {Map<number, string>} */
  #met = new Map();
  /** Those who have played in this match. @type {Set<number>} */
  #played = new Set();

  /**
   * @param {Game} game
   * @param {Host} host
   */
  constructor(game, host) {
    this.#game = game;
    this.#host = host;
    addEventListener("pagehide", () => game.call("leave")); // a goodbye spares the others the timeout
    addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  }

  get inside() {
    return this.#name !== "";
  }

  /** Whether the match on the stage is the room's, running or over. */
  get inMatch() {
    return this.#report?.InMatch ?? false;
  }

  /** Enters a room, by default a new one whose name nobody can guess. */
  enter(name = secret()) {
    const { token, played } = remember(name);
    this.#name = name;
    this.#report = null;
    this.#met.clear();
    linkTo(name);
    this.#game.call("enter", { Name: name, Token: token });
    this.share();
    this.#game.call("ready", Boolean(this.#host.eager) && !played);
  }

  /** Leaves the room, if the page is in one, and ends any match. */
  leave() {
    this.#game.call("leave");
    this.#name = "";
    this.#report = null;
    linkTo("");
  }

  share() {
    this.#game.call("share", this.#host.profile());
  }

  /** Shows the link, and changes nothing. */
  invite() {
    interrupt({ title: "Invite a friend", text: "Whoever comes during a match watches it.", link: location.href });
  }

  /**
   * Takes each report, and returns whether a match has just begun.
   * @param {RoomReport | null} report
   */
  hear(report) {
    const begun = (report?.Match ?? 0) > (this.#report?.Match ?? 0);
    this.#report = report;
    if (begun) {
      remember(this.#name, { played: true });
      this.#met.clear();
      this.#played.clear();
      interrupt(null);
    }
    if (this.#members.some(({ Peer }) => !this.#met.has(Peer))) this.#met.clear(); // a newcomer is newer news than a leaver
    for (const member of this.#members) this.#met.set(member.Peer, member.Watching ? "" : this.#host.name(member));
    for (const { Peer, Playing } of this.#members) if (Playing) this.#played.add(Peer);
    return begun;
  }

  get #members() {
    return this.#report?.Members ?? [];
  }

  get #players() {
    return this.#members.filter(({ Watching }) => !Watching);
  }

  /** Says who has left and has not come back. */
  #leavers() {
    const gone = [...this.#met].filter(([peer, name]) => name && !this.#members.some(({ Peer }) => Peer === peer));
    return gone.length ? `${list(gone.map(([, name]) => name))} left.` : "";
  }

  /** Says who is out of the match and still in the room, which a lost connection cannot. */
  #quitters() {
    const out = this.#members.filter(({ Peer, Playing }) => this.#played.has(Peer) && !Playing);
    return out.length ? `${list(out.map(this.#host.name))} stopped waiting.` : "";
  }

  /** @param {boolean} ready */
  #toLobby = (ready) => () => {
    this.share();
    this.#game.call("ready", ready);
  };

  /**
   * Returns the card for a page that is in the room and not in a match, or that has lost the room.
   * @returns {Notice | null}
   */
  card() {
    const Leave = this.#host.menu;
    const again = () => this.enter(this.#name);
    switch (this.#report?.Problem) {
      case "replaced": {
        const asAnother = () => {
          remember(this.#name, { token: secret(), played: false });
          again();
        };
        return { title: "Another tab has taken this seat", bad: true, actions: { "Play here": again, "Be another player": asAnother, Leave } };
      }
      case "full":
        return { title: "The room is full", text: "Ask for a new link.", bad: true, actions: { Leave } };
      case "other":
        return { title: "Could not enter the room", detail: this.#report.Detail, bad: true, actions: { "Try again": again, Leave } };
    }
    if (!this.inside || this.inMatch) return null;
    switch (this.#report?.Problem) {
      case "server":
        return { title: "The server does not answer", text: "It may be down, or you may be offline. The page keeps trying, and the link stays the same.", bad: true, actions: { Leave } };
      case "path":
        return { title: "Cannot reach the others", text: "Your networks may not allow a direct connection. The page keeps trying.", bad: true, actions: { Leave } };
    }
    return this.#lobbyCard();
  }

  /** @returns {Notice} */
  #lobbyCard() {
    const Leave = this.#host.menu;
    const news = this.#leavers();
    const self = this.#members.find(({ Self }) => Self);
    if (!self) return { title: "Connecting…", actions: { Leave } };
    if (this.#members.length === 1) {
      const text = /^(127\.|localhost$|\[::1\]$)/.test(location.hostname)
        ? "Open this link in a second window. For a friend on another machine, start the game with -listen :8080."
        : "Open this link in a second window, or send it to a friend.";
      return { title: this.#host.waiting, text, news, link: location.href, actions: { Leave } };
    }
    /** @param {Member} member */
    const doing = ({ Playing, Watching, Ready }) => (Playing ? "playing" : Watching ? "watches" : Ready ? "ready" : "not ready");
    return {
      title: this.#members.some(({ Playing }) => Playing) ? "A match is on" : "Waiting until all are ready",
      text: self.Watching ? "All places are taken. You watch, and can play once one is free." : this.#host.terms(this.#players[0]),
      detail: this.#members.map((member) => `${this.#host.name(member)}${member.Self ? " (you)" : ""}: ${doing(member)}`).join("\n"),
      news,
      actions: { Ready: self.Ready || self.Watching ? null : this.#toLobby(true), Leave },
    };
  }

  /** Gives up a match that cannot go on, and stays in the room. */
  get stopWaiting() {
    return { "Stop waiting": this.#toLobby(false), Leave: this.#host.menu };
  }

  /**
   * Adds the rematch to the card of a match that is over, with what the others have done since.
   * @param {Notice} card
   * @returns {Notice}
   */
  afterwards(card) {
    const keen = this.#players.filter(({ Ready, Self }) => Ready && !Self).map(this.#host.name);
    const news = [this.#leavers(), keen.length ? `${list(keen)} ${keen.length > 1 ? "want" : "wants"} a rematch.` : ""].join(" ").trim();
    const possible = this.#players.length > 1 && this.#players.some(({ Self }) => Self);
    return { ...card, news, actions: { [possible ? "Rematch" : "To the lobby"]: this.#toLobby(possible), ...card.actions, Leave: this.#host.menu } };
  }

  /**
   * Returns the card for a match that the network holds up or has ended, against bots too, or else null.
   * @param {Status} status
   * @param {(player: number) => string} name as it stands within a sentence
   * @param {(card: Notice) => Notice} over completes the card of a match that has ended
   * @returns {Notice | null}
   */
  troubleCard({ Kind, Detail: detail, Seconds, Quiet }, name, over) {
    const Leave = this.#host.menu;
    switch (Kind) {
      case "starting":
        return this.inMatch ? { title: "Starting…", actions: { Leave } } : null;
      case "quiet": // it has no button, since it comes up under a mouse that is giving orders
        return { title: "Connection trouble", text: `Waiting ${Seconds} s more for ${list((Quiet ?? []).map(name))}.`, bad: true };
      case "cut": {
        const actions = this.inMatch ? this.stopWaiting : { Leave };
        return { title: "The connection was lost", text: "The match goes on if it comes back.", news: this.#leavers() || this.#quitters(), bad: true, actions };
      }
      case "lost":
        return over({ title: "The connection was lost", text: "The match has no winner.", bad: true });
      case "failed":
        return over({ title: "The match ended", detail, bad: true });
    }
    return null;
  }
}
