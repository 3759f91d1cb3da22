// Numbers, times and names as the page prints them.

const SECOND_NS = 1e9;
const GROUPED = new Intl.NumberFormat("en");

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

/**
 * @param {string} text
 * @param {number} most
 */
export const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

/**
 * What to call each of the runs shown together. The one without faults comes first.
 * @param {number} index
 */
export const runName = (index) => (index ? "With the faults" : "With no faults");
