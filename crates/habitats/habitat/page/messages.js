// Reading a link's messages.

import { partition } from "page/track";

/** In the order of Rust's `Fate`. From `DROPPED` on, the message is lost. */
const FATES = [
  "in flight", "taken", "not taken", "lost to a fault", "lost: the link is off",
  "lost: the link's ends are apart", "lost: there is no room",
];
const DROPPED = 3;
const APART = 5;
/** By bit, after the message's own. */
const MARKS = ["late", "repeat", "flipped"];

/**
 * @typedef {object} Message
 * @property {Link} link
 * @property {number} sent
 * @property {number} due
 * @property {number} bit
 * @property {string} fate
 * @property {boolean} isLost
 * @property {boolean} isStruck Whether a fault lost or changed it.
 * @property {boolean} isAdrift Whether it was lost for having no way to go.
 * @property {number} end The tick in which it arrives or is lost.
 * @property {string[]} marks
 */

/**
 * Those that are under way at any tick from `first` to `last`.
 * @type {(link: Link, first: number, last: number) => Message[]}
 */
export function between(link, first, last) {
  const { messages, longest } = link;
  const found = [];
  const start = partition(messages.length / 4, (index) => messages[4 * index] < first - longest);
  for (let at = 4 * start; messages[at] <= last; at += 4) {
    const [sent, flight, fate, bits] = [messages[at], messages[at + 1], messages[at + 2], messages[at + 3]];
    const due = sent + flight;
    if (due < first) continue;
    const marks = MARKS.filter((_, index) => bits & (2 << index));
    const end = fate === DROPPED ? sent : due;
    found.push({
      link, sent, due, end, marks, bit: bits & 1, fate: FATES[fate],
      isLost: fate >= DROPPED, isStruck: fate === DROPPED || marks.length > 0, isAdrift: fate === APART,
    });
  }
  return found;
}

/** @type {(replay: HabitatReplay, thing: number) => string} */
export const nameOf = ({ cells, stations }, thing) => (cells[thing] ?? stations[thing - cells.length]).name;
