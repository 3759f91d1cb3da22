// The menu that opens on a message, a cell or a node.

import { fill, html } from "page/dom";
import { clamp } from "page/words";

const MARGIN = 8;

const menu = html("div", { id: "menu", popover: "auto", role: "dialog" });
document.body.append(menu);

export const closeMenu = () => menu.togglePopover(false);

/**
 * Where a menu for `event` belongs. Ask before anything is drawn anew.
 * @param {Event} event
 */
export function spotOf(event) {
  if (event instanceof MouseEvent && event.detail > 0) return [event.clientX, event.clientY];
  const { left, bottom } = /** @type {Element} */ (event.target).getBoundingClientRect();
  return [left, bottom];
}

/** @type {(spot: number[], title: string, items: import("page/dom").Child[]) => void} */
export function openMenu([x, y], title, items) {
  menu.ariaLabel = title;
  fill(menu, html("h3", {}, title), items).togglePopover(true);
  menu.style.left = `${clamp(x + MARGIN, MARGIN, document.documentElement.clientWidth - menu.offsetWidth - MARGIN)}px`;
  menu.style.top = `${clamp(y + MARGIN, MARGIN, innerHeight - menu.offsetHeight - MARGIN)}px`;
  menu.querySelector("button")?.focus({ preventScroll: true });
}

/** @type {(deed: Deed, add: (fault: object) => void) => HTMLElement} */
export function deedItem({ label, amount, fault }, add) {
  const [lead, usual, unit] = amount ?? ["", 0, ""];
  const number = html("input", { type: "number", min: 0, value: usual, required: true, "aria-label": `${label}: ${unit}` });
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    add(fault(number.valueAsNumber));
  };
  return html("form", { submit }, html("button", {}, label), amount && html("span", {}, `${lead} `, number, ` ${unit}`));
}
