// What a reader of the lab may do to a message or a cell, as a schedule writes it.

/** @typedef {import("page/state").Cursor} Cursor */

/** @type {(event: Event, cursor: Cursor, message: import("page/habitat/messages").Message) => void} */
export function strikeMessage(event, cursor, { link: { name: link }, sent: tick, bit }) {
  cursor.hand?.offer(event, `The ${bit} sent over ${link} at tick ${tick}`, [
    { label: "Lose it", fault: () => ({ kind: "drop", link, tick }) },
    { label: "Delay it", amount: ["by", 2, "ticks"], fault: (by) => ({ kind: "delay", link, tick, by }) },
    { label: "Double it", amount: ["after", 1, "ticks"], fault: (after) => ({ kind: "duplicate", link, tick, after }) },
    { label: "Flip its bit", fault: () => ({ kind: "flip", link, tick }) },
  ]);
}

/** @type {(event: Event, cursor: Cursor, cell: string) => void} */
export function strikeCell(event, { hand, tick }, cell) {
  hand?.offer(event, `${cell}, at the end of tick ${tick}`, [{ label: "Crash it", fault: () => ({ kind: "crash", cell, tick }) }]);
}
