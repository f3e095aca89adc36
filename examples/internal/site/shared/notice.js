// The card over the stage. Everything in it stays text.

import { add, element } from "./page.js";

/**
 * @typedef {object} Notice
 * @property {string} title
 * @property {string} [text]
 * @property {string} [detail] shown as code
 * @property {string} [news] a line that stands out
 * @property {string} [link] shown with a button that copies it
 * @property {boolean} [bad]
 * @property {Record<string, (() => void) | null>} [actions] buttons by label, or null for a disabled one; the first is the main one
 */

const box = element("notice", HTMLElement);

/** @type {Notice | null} */
let standing = null;
/** @type {Notice | null} */
let interruption = null;
let shownWords = "";
let shownTitle = "";

/**
 * Shows a card, or none. A page may call it for each frame.
 * @param {Notice | null} content
 */
export function notice(content) {
  standing = content;
  show(interruption ?? standing);
}

/**
 * Shows a card in front of any other until one of its buttons is pressed. Whatever the page is doing goes on.
 * @param {Notice | null} content
 */
export function interrupt(content) {
  /** @param {(() => void) | null} action */
  const closing = (action) => () => {
    interrupt(null);
    action?.();
  };
  const actions = Object.entries(content?.actions ?? { Close: null }).map(([label, action]) => [label, closing(action)]);
  interruption = content && { ...content, actions: Object.fromEntries(actions) };
  notice(standing);
}

/**
 * Returns a function that does something at once, or asks first if that would give something up.
 * @param {() => string} atStake names what it would give up, such as "the match", or nothing
 * @param {() => void} action
 */
export function asking(atStake, action) {
  return () => {
    if (atStake()) return interrupt({ title: `Leave ${atStake()}?`, actions: { Stay: null, Leave: action } });
    interrupt(null);
    action();
  };
}

/**
 * Replaces only what has changed: a browser forgets a press on a button that is replaced, and the
 * selection in a field.
 * @param {Notice | null} content
 */
function show(content) {
  if (!content) {
    if (!box.hidden) box.replaceChildren();
    box.hidden = true;
    shownWords = shownTitle = "";
    return;
  }
  box.hidden = false;
  const card = box.querySelector("div") ?? add(box, "div", {});
  const row = card.querySelector("div.actions") ?? add(card, "div", { className: "row actions" });
  const words = JSON.stringify({ ...content, actions: undefined });
  if (words !== shownWords) {
    card.className = content.bad ? "card bad" : "card";
    while (row.previousSibling) row.previousSibling.remove();
    row.before(...wordsOf(content));
  }
  showActions(row, content);
  if (content.title !== shownTitle) card.scrollIntoView({ block: "nearest" });
  shownWords = words;
  shownTitle = content.title;
}

/** @param {Notice} content */
function wordsOf({ title, text, detail, news, link }) {
  const words = document.createElement("div");
  add(words, "h2", { textContent: title });
  if (text) add(words, "p", { textContent: text });
  if (detail) add(words, "code", { textContent: detail });
  if (news) add(words, "strong", { textContent: news });
  if (link) addLink(words, link);
  return words.children;
}

/** @type {(row: Element, content: Notice) => void} */
function showActions(row, { actions = {}, link }) {
  const labels = Object.keys(actions);
  if (labels.join() !== Array.from(row.children, (button) => button.textContent).join()) {
    row.replaceChildren(...labels.map((textContent) => Object.assign(document.createElement("button"), { textContent })));
  }
  row.querySelectorAll("button").forEach((button, i) => {
    const action = actions[labels[i]];
    button.toggleAttribute("disabled", !action);
    button.classList.toggle("main", i === 0 && !link);
    // The second half of a double click would land on whatever the first has put there.
    button.onclick = ({ detail: clicks }) => clicks < 2 && action?.();
  });
}

/** @type {(card: HTMLElement, link: string) => void} */
function addLink(card, link) {
  const row = add(card, "div", { className: "row" });
  const field = add(row, "input", { id: "link", value: link, readOnly: true, ariaLabel: "Link to this room" });
  const copy = add(row, "button", { textContent: "Copy", className: "main" });
  copy.onclick = () => {
    field.select(); // all that a page on plain http, away from localhost, is allowed
    navigator.clipboard?.writeText(link).then(() => (copy.textContent = "Copied"), () => {});
  };
}
