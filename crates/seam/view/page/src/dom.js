// Every element is made here, and text only ever goes in as a text node.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: never) => unknown)>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function listens for the event of its name.
 * @param {(Child | Child[])[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, /** @type {EventListener} */ (value));
    else if (value !== false && value != null) element.setAttribute(name, String(value));
  }
  return fill(element, ...children);
}

/**
 * Replaces the children of `element`.
 * @template {Element} E
 * @param {E} element
 * @param {(Child | Child[])[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export const html = (tag, attributes = {}, ...children) =>
  build(document.createElement(tag), attributes, children);

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * The attributes that make a part of a picture a button, for the mouse and the keyboard.
 * @param {string} label
 * @param {(event: Event) => void} press
 * @returns {Attributes}
 */
export function pressable(label, press) {
  const keydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    press(event);
  };
  return { role: "button", tabindex: 0, "aria-label": label, click: press, keydown };
}

/**
 * A titled section.
 * @param {string} id
 * @param {string} title
 * @param {(Child | Child[])[]} children
 */
export const card = (id, title, ...children) =>
  html("section", { id, class: "card", "aria-label": title }, html("h2", {}, title), ...children);

/** @param {(Child | Child[])[]} children */
export const note = (...children) => html("p", { class: "note" }, ...children);

/**
 * A table whose first column names its rows. It scrolls sideways where it does not fit.
 * @param {string[]} head
 * @param {Child[][]} rows
 * @param {number[]} numeric The columns to align right.
 */
export function table(head, rows, numeric = []) {
  const align = (/** @type {number} */ column) => numeric.includes(column) && "number";
  const row = (/** @type {Child[]} */ cells) =>
    html("tr", {}, cells.map((cell, column) => html(column ? "td" : "th", { class: align(column) }, cell)));
  const names = head.map((name, column) => html("th", { scope: "col", class: align(column) }, name));
  return html("div", { class: "scroll" },
    html("table", {}, head.length > 0 && html("thead", {}, html("tr", {}, names)), html("tbody", {}, rows.map(row))));
}

/** A name that may wrap after each of its dots and underscores. @param {string} name */
export const wrappable = (name) => name.split(/(?<=[._])/).flatMap((part) => [part, html("wbr")]);

/** @type {Record<string, number[]>} The way that each arrow key points. */
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export const SIGNS = { pass: "✓", fail: "✕", unknown: "?" };

/**
 * An outcome by sign and word as well as by colour.
 * @param {Outcome} outcome
 * @param {string} word
 */
export const badge = (outcome, word = outcome) =>
  html("span", { class: `badge ${outcome}` }, `${SIGNS[outcome]} ${word}`);

/**
 * @param {string} label
 * @param {string[]} options
 * @param {(index: number) => void} choose
 */
export function picker(label, options, choose) {
  const select = html("select", { "aria-label": label }, options.map((option) => html("option", {}, option)));
  select.addEventListener("change", () => choose(select.selectedIndex));
  return select;
}

/** @param {[Child, string][]} keys A sample and its meaning. */
export const legend = (keys) =>
  html("ul", { class: "legend" }, keys.map(([sample, meaning]) => html("li", {}, sample, meaning)));

/**
 * Calls `draw` once `element` has a width, and whenever that changes.
 * @param {Element} element
 * @param {(width: number) => void} draw
 */
export function onWidth(element, draw) {
  let drawn = 0;
  const measure = () => element.clientWidth && element.clientWidth !== drawn && draw((drawn = element.clientWidth));
  // An element that is put on the page at once is drawn before the next frame, so nothing flickers.
  queueMicrotask(measure);
  new ResizeObserver(() => requestAnimationFrame(measure)).observe(element);
}

/**
 * @param {string} title
 * @param {Child} verdict
 * @param {string} summary
 * @param {Child} action
 */
export const header = (title, verdict, summary, action = null) =>
  html("header", {},
    html("div", {}, html("p", { class: "brand" }, "crewlab"), html("h1", {}, title),
      html("p", { class: "summary" }, verdict, summary)),
    action);
