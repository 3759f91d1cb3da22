// The message sequence chart: one lane for each cell that talks, and time running to the right.

import { pair } from "page/board";
import { card, fill, html, legend, onWidth, pressable, svg } from "page/dom";
import { strikeCell, strikeMessage } from "page/habitat/faults";
import { between, nameOf } from "page/habitat/messages";
import { partition } from "page/track";
import { clamp, shortened } from "page/words";

const LANES_MAX = 16;
const LANE = 26;
const STEP = 26;
const TOP = 40;
const NAME_CHARS_MAX = 18;
const CHAR_WIDTH = 6.6;
/** The events that are drawn on a lane, since messages are usually about them. */
const DEEDS = ["pickup", "deposit", "delivery", "route", "birth", "fault", "clear"];

/** @typedef {import("page/state").Cursor} Cursor */
/** @typedef {import("page/habitat/messages").Message} Message */

/**
 * @param {Run<HabitatReplay>[]} runs
 * @param {Cursor} cursor
 */
export function sequence(runs, cursor) {
  const { replay, parting = null } = runs[runs.length - 1];
  const lanes = new Lanes(replay);
  const caption = html("p", { class: "note" });
  cursor.watch(() => (caption.textContent = lanes.caption(cursor.selected)));
  /** @type {(kind: string, isLost: boolean) => Element} */
  const key = (kind, isLost) => svg("svg", { width: 30, height: 14, class: "chart" }, arrow(kind, [2, 7], [24, 7], isLost));
  const deed = svg("svg", { width: 14, height: 14, class: "chart" }, svg("circle", { class: "deed", cx: 7, cy: 7, r: 4 }));
  return card("sequence", "Messages",
    pair(runs, runs.map((run) => chart(run.replay, lanes, cursor, parting, cursor.hand !== null && run.replay === replay))),
    legend([
      [key("message", false), "arrives"], [key("message odd", false), "late, repeated or flipped"],
      [key("message lost", true), "lost to a fault"], [key("message lost ordinary", true), "link off, apart or full"],
      [deed, "moves a spark, builds or forgets"],
    ]), caption);
}

/** Which cells get a lane, in an order that keeps those who talk to each other together. */
class Lanes {
  /** @type {Map<number, number[]>} */
  #neighbours = new Map();
  /** @type {Map<string, number>} */
  #byName = new Map();

  /** @param {HabitatReplay} replay */
  constructor(replay) {
    for (const { from, to } of replay.links) {
      for (const [one, other] of [[from, to], [to, from]]) {
        if (!this.#neighbours.has(one)) this.#neighbours.set(one, []);
        this.#neighbours.get(one)?.push(other);
        this.#byName.set(nameOf(replay, one), one);
      }
    }
  }

  /** Those joined to `start`, walked from one end of their chain. @param {number} start */
  #group(start) {
    const walk = (/** @type {number} */ from, found = /** @type {Set<number>} */ (new Set())) => {
      if (found.has(from) || found.size === LANES_MAX) return found;
      found.add(from);
      for (const next of this.#neighbours.get(from) ?? []) walk(next, found);
      return found;
    };
    const near = [...walk(start)];
    return near.length === LANES_MAX ? near : [...walk(near[near.length - 1])];
  }

  /** @param {string | null} selected */
  around(selected) {
    const all = [...this.#neighbours.keys()];
    if (all.length <= LANES_MAX) return [...new Set(all.flatMap((thing) => this.#group(thing)))];
    return this.#group(this.#byName.get(selected ?? "") ?? all[0]);
  }

  /** @param {string | null} selected */
  caption(selected) {
    const [shown, all] = [this.around(selected).length, this.#neighbours.size];
    return shown < all ? `Showing ${shown} of the ${all} that have links. Select one of the others to see its group.` : "";
  }
}

/** @type {(replay: HabitatReplay, lanes: Lanes, cursor: Cursor, parting: Parting | null, isLive: boolean) => HTMLElement} */
function chart(replay, lanes, cursor, parting, isLive) {
  const element = html("div", { class: "sequence" });
  let width = 0;

  /** @type {(event: Event, thing: number) => void} */
  function choose(event, thing) {
    if (isLive && thing < replay.cells.length) strikeCell(event, cursor, nameOf(replay, thing));
    cursor.select(nameOf(replay, thing));
  }

  function draw() {
    if (!width) return;
    const shown = lanes.around(cursor.selected);
    const names = shown.map((thing) => nameOf(replay, thing));
    const left = 22 + CHAR_WIDTH * Math.min(NAME_CHARS_MAX, Math.max("tick".length, ...names.map((name) => name.length)));
    const span = Math.max(2, Math.floor((width - left - STEP / 2) / STEP));
    const first = clamp(cursor.tick - (span >> 1), cursor.first, cursor.last - span);
    const last = Math.min(cursor.last, first + span);
    const height = TOP + LANE * (shown.length - 0.4);
    const x = (/** @type {number} */ tick) => left + (tick - first) * STEP;
    const y = (/** @type {number} */ lane) => TOP + lane * LANE;
    const every = Math.ceil((String(last).length * CHAR_WIDTH + 10) / STEP);

    const columns = Array.from({ length: last - first + 1 }, (_, index) => first + index).map((tick) =>
      svg("g", { class: `column ${tick === cursor.tick ? "now" : ""}`, click: () => cursor.go(tick) },
        svg("rect", { x: x(tick) - STEP / 2, width: STEP, height, rx: 5 }),
        tick % every === 0 && svg("text", { class: "axis middle", x: x(tick), y: 14 }, String(tick)),
        tick === parting?.at && svg("path", { class: "parting", d: `M${x(tick)} 20V${height}` }, svg("title", {}, "The first difference"))));
    const rows = names.flatMap((name, lane) => [
      svg("path", { class: "rule", d: `M${left - 8} ${y(lane)}H${x(last) + STEP / 2}` }),
      svg("text", { class: `name end ${name === cursor.selected ? "chosen" : ""}`, x: left - 14, y: y(lane) + 4, click: (/** @type {Event} */ event) => choose(event, shown[lane]) },
        shortened(name, NAME_CHARS_MAX), svg("title", {}, name)),
    ]);
    const arrows = replay.links.filter(({ from, to }) => shown.includes(from) && shown.includes(to))
      .flatMap((link) => between(link, first, last))
      .map((one) => message(one, [x(one.sent), y(shown.indexOf(one.link.from))], [x(one.due), y(shown.indexOf(one.link.to))],
        isLive && ((event) => strikeMessage(event, cursor, one))));
    const deeds = during(replay.log, first, last).filter(({ who, event }) => DEEDS.includes(event) && names.includes(who))
      .map(({ at, who, detail }) => svg("circle", { class: "deed", cx: x(at), cy: y(names.indexOf(who)), r: 4 }, svg("title", {}, `${who} ${detail}`)));
    // A nested picture clips the arrows that start or end outside the ticks shown.
    const clipped = { x: left - 8, width: width - left + 8, height, viewBox: `${left - 8} 0 ${width - left + 8} ${height}` };
    fill(element, svg("svg", { class: "chart", width, height, role: isLive ? "group" : "img", "aria-label": "Message sequence chart" },
      svg("text", { class: "axis end", x: left - 18, y: 14 }, "tick"), columns, rows, svg("svg", clipped, deeds, arrows)));
  }
  onWidth(element, (measured) => {
    width = measured;
    draw();
  });
  cursor.watch(draw);
  return element;
}

/** @type {(log: Moment[], first: number, last: number) => Moment[]} */
const during = (log, first, last) =>
  log.slice(partition(log.length, (index) => log[index].at < first), partition(log.length, (index) => log[index].at <= last));

/** @type {(message: Message, start: number[], end: number[], strike: ((event: Event) => void) | false) => Element} */
function message({ link, sent, due, bit, fate, isLost, isStruck, marks }, start, end, strike) {
  const words = isLost ? ["lost"] : marks;
  const kind = isLost ? `lost ${isStruck ? "" : "ordinary"}` : isStruck ? "odd" : "";
  const middle = [(start[0] + Math.max(end[0], start[0] + STEP)) / 2, (start[1] + end[1]) / 2];
  const group = arrow(`message ${kind}`, start, isLost ? middle : end, isLost);
  // A link that is off loses every message, and a word on each would bury the chart.
  if (isStruck) {
    group.append(svg("text", { x: middle[0] + 8, y: middle[1] + 4 }, words.join(", ")));
  }
  if (strike && !isLost) {
    group.append(svg("path", { class: "reach", d: `M${start.join(" ")}L${end.join(" ")}`, ...pressable(`The message over ${link.name} at tick ${sent}`, strike) }));
  }
  group.append(svg("title", {}, `${link.name}: ${bit}, sent at tick ${sent}, due at ${due}; ${[...marks, fate].join(", ")}`));
  return group;
}

/** @type {(kind: string, start: number[], end: number[], isLost: boolean) => Element} */
function arrow(kind, [x1, y1], [x2, y2], isLost) {
  const turn = isLost ? 0 : (Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI;
  return svg("g", { class: kind },
    svg("path", { class: "shaft", d: `M${x1} ${y1}L${x2} ${y2}` }),
    svg("path", { class: "head", d: isLost ? "M-4 -4L4 4M-4 4L4 -4" : "M0 0L-7 -3V3z", transform: `translate(${x2} ${y2}) rotate(${turn})` }));
}
