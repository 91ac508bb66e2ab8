// Builds elements. Strings only ever become text nodes, so no title or path can become markup.

/** @typedef {Node | string | number | null | undefined | false | Child[]} ChildOrList */
/** @typedef {Node | string | number | null | undefined | false} Child */

/**
 * @param {string} tag such as "span.badge.high"
 * @param {Record<string, unknown>} attributes a function is a listener for the event of its name
 * @param {...ChildOrList} children
 */
export function el(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(key, /** @type {EventListener} */ (value));
    else if (value || value === 0 || value === "") element.setAttribute(key, value === true ? "" : String(value));
  }
  for (const child of children.flat()) {
    if (child || child === 0) element.append(child instanceof Node ? child : visible(String(child)));
  }
  return element;
}

/** Spells out characters that would hide or reorder the text around them. @param {string} text */
function visible(text) {
  return text.replace(/[\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069]/g,
    (character) => `\\u{${character.charCodeAt(0).toString(16)}}`);
}

/** A message, with what stands between backticks as code. @param {string} text */
export function prose(text) {
  return text.split("`").map((part, index) => (index % 2 ? el("code", {}, part) : part));
}

/** @type {Record<string, string[]>} */
const TONES = {
  good: ["clean", "ok", "done", "active", "allowed", "approved", "merged", "passed"],
  busy: ["running", "reviewing", "draining", "pending"],
  warn: ["findings", "medium", "paused", "drained", "overridden"],
  bad: ["blocked", "incomplete", "failed", "timeout", "down", "refused", "high", "critical"],
};

/** @param {string} word */
export function badge(word) {
  const tone = Object.keys(TONES).find((name) => TONES[name].includes(word)) ?? "quiet";
  return el(`span.badge.${tone}`, {}, word);
}

/** @param {number} ms */
export function duration(ms) {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

/** @param {string | number} when */
export function ago(when) {
  const date = new Date(when);
  const minutes = Math.floor((Date.now() - date.getTime()) / 60000);
  let text = date.toLocaleDateString();
  if (minutes < 1) text = "just now";
  else if (minutes < 60) text = `${minutes} min ago`;
  else if (minutes < 24 * 60) text = `${Math.floor(minutes / 60)} h ago`;
  return el("time", {datetime: date.toISOString(), title: date.toLocaleString()}, text);
}

/**
 * @template Row
 * @param {Row[]} rows
 * @param {Record<string, (row: Row) => ChildOrList>} columns by heading
 * @param {string} empty what to say when there are no rows
 */
export function table(rows, columns, empty) {
  if (!rows.length) return el("p.empty", {}, empty);
  const entries = Object.entries(columns);
  return el("table", {},
    el("thead", {}, el("tr", {}, entries.map(([heading]) => el("th", {scope: "col"}, heading)))),
    el("tbody", {}, rows.map((row) => el("tr", {}, entries.map(([heading, cell]) =>
      el("td", {"data-label": heading}, el("div", {}, cell(row))))))));
}

/** @param {string} title @param {...ChildOrList} content */
export function section(title, ...content) {
  return el("section", {}, el("h2", {}, title), ...content);
}

/** A bar's share of its track; the CSP allows this, but no style attribute.
 * @param {HTMLElement} bar @param {number} start @param {number} length both from 0 to 1 */
export function span(bar, start, length) {
  bar.style.left = `${start * 100}%`;
  bar.style.width = `${length * 100}%`;
  return bar;
}
