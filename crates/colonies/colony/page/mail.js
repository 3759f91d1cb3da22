// The messages between the pawns and the coordinator, and what a reader of the lab may do to them.

import { card, fill, html, note } from "page/dom";
import { partition } from "page/track";
import { clamp, grouped } from "page/words";

const LISTED_MAX = 24;

/** @typedef {import("page/state").Cursor} Cursor */

/** @type {(event: Event, cursor: Cursor, pawn: string) => void} */
export function strikePawn(event, { hand, tick }, pawn) {
  hand?.offer(event, `${pawn}, at the end of tick ${tick}`, [{ label: "Withdraw its consent", fault: () => ({ kind: "withdraw", pawn, tick }) }]);
}

/** @type {(replay: ColonyReplay, cursor: Cursor, hand: Hand) => HTMLElement} */
export function mailCard({ mail }, cursor, hand) {
  /** @param {ColonyReplay["mail"][0]} letter */
  function button([tick, message, pawn]) {
    const name = `${message} ${message === "reply" ? "from" : "to"} ${pawn}`;
    const click = (/** @type {Event} */ event) => hand.offer(event, `The ${name}, sent at tick ${tick}`, [
      { label: "Lose it", fault: () => ({ kind: "drop", message, pawn, tick }) },
      { label: "Delay it", amount: ["by", 2, "ticks"], fault: (by) => ({ kind: "delay", message, pawn, tick, by }) },
      { label: "Double it", amount: ["after", 1, "ticks"], fault: (after) => ({ kind: "duplicate", message, pawn, tick, after }) },
    ]);
    return html("button", { class: tick === cursor.tick && "now", click }, html("span", { class: "note" }, `tick ${tick} `), name);
  }
  const crash = (/** @type {Event} */ event) => hand.offer(event, `The coordinator, at the end of tick ${cursor.tick}`,
    [{ label: "Crash it", fault: () => ({ kind: "restart", tick: cursor.tick }) }]);
  const list = html("div", { class: "chips" });
  cursor.watch(() => {
    const start = clamp(partition(mail.length, (index) => mail[index][0] < cursor.tick) - LISTED_MAX / 3, 0, Math.max(0, mail.length - LISTED_MAX));
    fill(list, mail.slice(start, start + LISTED_MAX).map(button), mail.length === 0 && note("None is sent."),
      mail.length > LISTED_MAX && note(`The ${LISTED_MAX} nearest this tick, of ${grouped(mail.length)}.`));
  });
  return card("mail", "Messages", html("div", { class: "actions" }, html("button", { click: crash }, "The coordinator…")), list);
}
