// Numbers, times and names as the page prints them.

const SECOND_NS = 1e9;
const GROUPED = new Intl.NumberFormat("en");
const GRAPHEMES = new Intl.Segmenter();

/** @param {number} number */
export const grouped = (number) => GROUPED.format(number);

/** @type {(number: number, noun: string) => string} */
export const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;

/** To the millisecond, unless that would show a near miss as the whole second. @param {number} nanoseconds */
export function seconds(nanoseconds) {
  const [rounded, exact] = [3, 9].map((digits) => (nanoseconds / SECOND_NS).toFixed(digits));
  return `${(rounded.endsWith(".000") ? exact : rounded).replace(/\.?0+$/, "")}s`;
}

/**
 * @param {Replay} replay
 * @param {number} at
 */
export const instant = (replay, at) => (replay.unit === "nanosecond" ? seconds(at) : `${replay.unit} ${at}`);

/** @param {string} word A word of a file format, such as `memory_reads`. */
export const spaced = (word) => word.replaceAll("_", " ");

/** As a reader counts them: an emoji is one, however many code points make it. @param {string} text */
export const letters = (text) => Array.from(GRAPHEMES.segment(text), ({ segment }) => segment);

/**
 * @param {string} text
 * @param {number} most
 */
export function shortened(text, most) {
  const all = text.length > most ? letters(text) : [];
  return all.length > most ? `${all.slice(0, most - 1).join("")}…` : text;
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

/** What tells apart two runs that are shown together: the other one, and then the page's own. */
export const sides = ["with no faults", "with the faults"];

/** @param {boolean} isOtherFaultFree */
export const nameSides = (isOtherFaultFree) => sides.splice(0, 2, ...(isOtherFaultFree ? ["with no faults", "with the faults"] : ["before", "now"]));

/** @param {number} index */
export const runName = (index) => sides[index][0].toUpperCase() + sides[index].slice(1);
