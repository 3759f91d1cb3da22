// A scenario's timeline: the truth, and under it each role's view and decisions.

import { rounds } from "page/charts";
import { SIGNS, fill, html, legend, onWidth, pressable, svg } from "page/dom";
import { strikeEvent, strikeRole } from "page/scenario/faults";
import { clamp, seconds, shortened } from "page/words";

const LEFT = 124;
const RIGHT = 24;
/** Below this width, a lane's name goes above it. */
const NARROW = 600;
const ROW = 20;
const ROWS_MAX = 6;
const NAME_CHARS_MAX = 16;
const LABEL_CHARS_MAX = 44;
const CHAR_WIDTH = 6.6;

/** @typedef {import("page/state").Cursor} Cursor */
/** @typedef {import("page/dom").Attributes} Attributes */
/**
 * Something with a start and an end, drawn as a line that ends in a sign.
 * @typedef {{ from: number, to: number, kind: string, label: string, title: string, click?: () => void, reach?: Attributes | null }} Mark
 */

/** @type {Record<string, string>} */
const SHAPES = {
  lost: "M-4 -4L4 4M-4 4L4 -4",
  decision: "M0 -7L7 0L0 7L-7 0z",
  odd: "M-4 -4H4V4H-4z",
  plain: "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0 -8 0",
};

/** @type {(replay: ScenarioReplay, cursor: Cursor, hand: Hand | null) => [string, Mark[]][]} */
function lanes(replay, cursor, hand) {
  const { truth, roles, decisions } = replay;
  /** @type {(id: string, role?: string) => Attributes | null} */
  const reach = (id, role) => hand && pressable(`${id} to ${role ?? "every role"}`, (event) => strikeEvent(event, hand, replay, id, role));
  const happenings = truth.map(({ id, at, text }) =>
    ({ from: at, to: at, kind: "plain truth", label: id, title: `${id} at ${seconds(at)}: ${text}`, reach: reach(id) }));
  /** @type {(arrival: Arrival, role: string) => Mark} */
  const arrival = ({ id, happened, at, trouble }, role) => ({
    reach: at === null ? null : reach(id, role),
    from: happened,
    to: at ?? happened,
    kind: at === null ? "lost" : trouble ? "odd" : "plain",
    label: trouble ? `${id}, ${trouble}` : id,
    title: `${id} happened at ${seconds(happened)} and ${at === null ? "never arrived" : `arrived at ${seconds(at)}`}`,
  });
  /** @type {(choice: Choice) => Mark} */
  const decision = ({ id, actor, at, window_start, option, is_wrong }) => ({
    from: window_start,
    to: at,
    kind: `decision ${is_wrong ? "wrong" : ""} ${id === cursor.selected ? "chosen" : ""}`,
    label: `${is_wrong ? `${SIGNS.fail} ` : ""}${actor}: ${option ?? "no answer"}`,
    title: `${actor} decides at ${seconds(at)}`,
    click: () => cursor.select(id),
  });
  return [["truth", happenings], ...roles.map(({ id, arrivals }) => /** @type {[string, Mark[]]} */ (
    [id, [...arrivals.map((one) => arrival(one, id)).sort((one, other) => one.from - other.from), ...decisions.filter(({ role }) => role === id).map(decision)]]))];
}

/** @type {(replay: ScenarioReplay, cursor: Cursor, parting: Parting | null, hand: Hand | null) => HTMLElement} */
export function timeline(replay, cursor, parting, hand) {
  const element = html("div", { class: "timeline" });
  let width = 0;

  function draw() {
    if (!width) return;
    const [left, heading] = width < NARROW ? [RIGHT / 2, ROW] : [LEFT, 0];
    const x = (/** @type {number} */ at) =>
      left + (width - left - RIGHT) * clamp((at - replay.first) / (replay.last - replay.first || 1), 0, 1);
    let height = 26;
    const drawn = lanes(replay, cursor, hand).flatMap(([name, marks], lane) => {
      const reach = hand && lane > 0 && pressable(`The role ${name}`, (event) => strikeRole(event, hand, replay, name));
      const top = height;
      const { elements, rows } = pack(marks, x, top + heading + ROW * 0.8, width);
      height += heading + (rows + 0.6) * ROW;
      return [
        svg("path", { class: "rule", d: `M0 ${top}H${width}` }),
        svg("text", { class: "lane", x: 0, y: top + ROW, ...reach }, shortened(name, NAME_CHARS_MAX), svg("title", {}, name)),
        ...elements,
      ];
    });
    const chosen = replay.decisions.find(({ id }) => id === cursor.selected);
    fill(element, svg("svg", { class: "chart", width, height, role: hand ? "group" : "img", "aria-label": "Timeline" },
      chosen && svg("rect", { class: "window", x: x(chosen.window_start), y: 26, width: x(chosen.at) - x(chosen.window_start), height: height - 26 }),
      rounds(replay.first, replay.last, width / 100).map((at) => svg("text", { class: "axis middle", x: x(at), y: 16 }, seconds(at))),
      parting && parting.at >= replay.first && parting.at <= replay.last && svg("path", { class: "parting", d: `M${x(parting.at)} 26V${height}` }, svg("title", {}, "The first difference")),
      drawn));
  }
  onWidth(element, (measured) => {
    width = measured;
    draw();
  });
  cursor.watch(draw);
  return element;
}

/**
 * Puts each mark in the first row with room for its label, or else unlabelled in a last row.
 * @type {(marks: Mark[], x: (at: number) => number, top: number, width: number) => { elements: Element[], rows: number }}
 */
function pack(marks, x, top, width) {
  /** @type {number[]} How far each row is filled. */
  const filled = [];
  let rows = 1;
  const elements = marks.map((mark) => {
    const label = shortened(mark.label, LABEL_CHARS_MAX);
    const [from, to, length] = [x(mark.from), x(mark.to), 14 + label.length * CHAR_WIDTH];
    const isBefore = to + length > width;
    // A window may reach too far back to leave room before it, so its label lies along it.
    const anchor = isBefore && from >= length ? from : to;
    const start = isBefore ? Math.min(from, anchor - length) : from;
    const free = filled.findIndex((end) => end < start - 6);
    const row = free >= 0 ? free : Math.min(filled.length, mark.click ? 2 * ROWS_MAX : ROWS_MAX);
    const isLabelled = free >= 0 || row === filled.length && (row < ROWS_MAX || mark.click !== undefined);
    if (isLabelled) filled[row] = isBefore ? to : to + length;
    rows = Math.max(rows, row + 1);
    const y = top + row * ROW;
    return sign(mark, from, to, y, isLabelled && svg("text", { class: isBefore && "end", x: isBefore ? anchor - 10 : to + 10, y: y + 4 }, label));
  });
  return { elements, rows };
}

/** @type {(mark: Pick<Mark, "kind" | "title" | "click" | "reach">, from: number, to: number, y: number, label: Element | false) => Element} */
const sign = ({ kind, title, click, reach }, from, to, y, label) =>
  svg("g", { class: `mark ${kind}`, click }, svg("title", {}, title),
    svg("path", { class: "shaft", d: `M${from} ${y}H${to}` }),
    svg("path", { class: "head", d: SHAPES[kind.split(" ")[0]], transform: `translate(${to} ${y})` }), label,
    reach && svg("path", { class: "reach", d: `M${from} ${y}H${to + 1}`, ...reach }));

export function timelineLegend() {
  /** @type {(kind: string, from: number) => Element} */
  const key = (kind, from) => svg("svg", { class: "chart", width: 34, height: 16 }, sign({ kind, title: "" }, from, 25, 8, false));
  return legend([
    [key("plain truth", 25), "happens"], [key("plain", 3), "travels and arrives"], [key("odd", 3), "late, repeated or corrupted"],
    [key("lost", 25), "never arrives"], [key("decision", 3), "a decision and its window"],
  ]);
}
