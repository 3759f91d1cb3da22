// Target against tick: which single faults break which verdict. It always fits its card: rows come a
// page at a time, and where the ticks are too many, one square stands for a stretch that opens.

import { rounds } from "page/charts";
import { ARROWS, card, fill, html, legend, note, onWidth, picker, pressable, svg, table } from "page/dom";
import { clamp, counted, grouped, shortened } from "page/words";

const ROW = 22;
const TOP = 22;
const ROWS_MAX = 20;
const STEP_MIN = 12;
const CHAR_WIDTH = 6.6;

/** @typedef {{ row: number, column: number, first: number, last: number, faults: SingleFault[] }} Square */
/** @typedef {(run: number | null, tick: number) => void} Play Shows a run, or that tick with no faults. */

/**
 * @param {FaultRow[]} rows
 * @param {Play} play
 */
export function faultMap(rows, play) {
  const ticks = rows.flatMap(({ squares }) => Object.keys(squares).map(Number)).sort((one, other) => one - other);
  const verdicts = [...new Set(rows.flatMap(({ squares }) => Object.values(squares).flat().flatMap(({ fails }) => fails)))];
  const whole = [ticks[0], ticks[ticks.length - 1]];
  const [chart, pager] = [html("div", { class: "fault-map" }), html("div", { class: "pager" })];
  const detail = html("div", { id: "square" }, note("Select a square to see its faults. The arrow keys move between squares."));
  const filter = picker("Verdict", ["any verdict", ...verdicts], () => turnTo(0));
  let [width, fitting, start, range] = [0, 0, 0, whole];
  /** @type {Map<Element, Square>} */
  let drawn = new Map();

  const breaks = (/** @type {SingleFault} */ { fails }) => (filter.selectedIndex ? fails.includes(verdicts[filter.selectedIndex - 1]) : fails.length > 0);

  /** @param {number} row */
  function turnTo(row, stretch = range) {
    const hadFocus = [chart, pager].some((part) => part.contains(document.activeElement));
    [start, range] = [row, stretch];
    draw();
    if (hadFocus) /** @type {SVGElement | null} */ (chart.querySelector("[tabindex='0']"))?.focus();
  }

  /** @param {Square} square */
  function open({ first, last, faults }) {
    if (last > first) {
      const length = Math.max(last - first, fitting - 1);
      const from = clamp(Math.round((first + last - length) / 2), range[0], range[1] - length);
      return turnTo(start, [from, from + length]);
    }
    const link = (/** @type {number | null} */ run) =>
      html("button", { class: "jump", click: () => play(run, first) }, run === null ? `tick ${first} with no faults →` : "replay →");
    fill(detail, table(["fault", "fails", "", "as a schedule"], faults.map(({ sentence, fails, fault, run }) =>
      [sentence, fails.join(", ") || "nothing", link(run), html("code", {}, JSON.stringify([fault]))])));
  }

  function draw() {
    const [first, last] = range;
    const isSound = (/** @type {FaultRow} */ { squares }) => !Object.values(squares).some((faults) => faults.some(breaks));
    const all = rows.length > ROWS_MAX ? [...rows.filter((row) => !isSound(row)), ...rows.filter(isSound)] : rows;
    const shown = all.slice(start, start + ROWS_MAX).map(({ target, squares }) =>
      ({ target, squares: Object.entries(squares).filter(([tick]) => first <= Number(tick) && Number(tick) <= last) }));
    const letters = Math.min(Math.floor(width / 3 / CHAR_WIDTH), 26, Math.max(4, ...shown.map(({ target }) => target.length)));
    const left = 16 + CHAR_WIDTH * letters;
    fitting = Math.max(2, Math.floor((width - left - 12) / STEP_MIN));
    const each = Math.ceil((last - first + 1) / fitting);
    const columns = Math.ceil((last - first + 1) / each);
    const step = clamp(Math.floor((width - left - 12) / columns), STEP_MIN, 48);
    const x = (/** @type {number} */ column) => left + (column + 0.5) * step;
    const y = (/** @type {number} */ row) => TOP + (row + 0.5) * ROW;

    drawn = new Map(shown.flatMap(({ squares }, row) => gather(squares, row, first, each)).map((square, index) => {
      const breaking = square.faults.filter(breaks).length;
      const when = square.first === square.last ? `tick ${square.first}` : `ticks ${square.first} to ${square.last}`;
      const title = `${shown[square.row].target}, ${when}: ${breaking} of ${counted(square.faults.length, "fault")} break it`;
      const attributes = { ...pressable(title, () => open(square)), tabindex: index ? -1 : 0 };
      return [mark(breaking > 0, x(square.column), y(square.row), step - 2, attributes, title), square];
    }));
    const room = (columns * step) / (24 + CHAR_WIDTH * String(last).length);
    fill(chart, svg("svg", { class: "chart", width, height: y(shown.length - 0.5), role: "group", "aria-label": "Single faults" },
      svg("text", { class: "axis end", x: left - 8, y: 14 }, "tick"),
      rounds(first, last, room).map((tick) => svg("text", { class: "axis middle", x: x((tick - first + 0.5) / each - 0.5), y: 14 }, String(tick))),
      shown.flatMap(({ target }, row) => [
        svg("path", { class: "rule", d: `M${left} ${y(row)}H${x(columns - 0.5)}` }),
        svg("text", { class: "end", x: left - 8, y: y(row) + 4 }, shortened(target, letters), svg("title", {}, target)),
      ]), [...drawn.keys()]));
    fill(pager,
      range !== whole && html("button", { click: () => turnTo(start, whole) }, "All ticks"),
      start > 0 && html("button", { click: () => turnTo(start - ROWS_MAX) }, "Earlier rows"),
      start + ROWS_MAX < all.length && html("button", { click: () => turnTo(start + ROWS_MAX) }, "Later rows"),
      all.length > ROWS_MAX && note(`Rows ${start + 1} to ${start + shown.length} of ${grouped(all.length)}, those that break first.`),
      each > 1 && note(`A square stands for up to ${each} ticks. Select it to open them.`));
  }
  onWidth(chart, (measured) => {
    width = measured;
    draw();
  });
  chart.addEventListener("keydown", (event) => moveFocus(event, drawn));

  const key = (/** @type {boolean} */ isBroken) => svg("svg", { class: "chart", width: 20, height: 20 }, mark(isBroken, 10, 10, 18, {}, ""));
  return card("fault-map", "What one fault breaks", verdicts.length > 0 && html("div", { class: "tools" }, filter), chart, pager,
    legend([[key(true), "a fault here breaks it, or leaves it unknown"], [key(false), "it survives each fault here"]]),
    note("Each fault is tried alone, up to the world's last tick, and only in the order of turns that its seed gives."), detail);
}

/**
 * One row's squares, with `each` ticks to a column.
 * @type {(ticks: [string, SingleFault[]][], row: number, first: number, each: number) => Square[]}
 */
function gather(ticks, row, first, each) {
  /** @type {Square[]} */
  const squares = [];
  for (const [word, faults] of ticks) {
    const tick = Number(word);
    const column = Math.floor((tick - first) / each);
    if (squares.at(-1)?.column !== column) squares.push({ row, column, first: tick, last: tick, faults: [] });
    const square = squares[squares.length - 1];
    square.last = tick;
    square.faults.push(...faults);
  }
  return squares;
}

/**
 * The map is one stop for Tab, and an arrow key goes to the nearest square that way.
 * @type {(event: KeyboardEvent, drawn: Map<Element, Square>) => void}
 */
function moveFocus(event, drawn) {
  const element = /** @type {SVGElement} */ (event.target);
  const from = drawn.get(element);
  if (!from || !Object.hasOwn(ARROWS, event.key)) return;
  event.preventDefault();
  const [dx, dy] = ARROWS[event.key];
  const ahead = [...drawn].filter(([, { row, column }]) => (dx ? row === from.row && (column - from.column) * dx > 0 : (row - from.row) * dy > 0));
  const distance = (/** @type {Square} */ { row, column }) => Math.abs(row - from.row) * 1000 + Math.abs(column - from.column);
  const next = /** @type {SVGElement | undefined} */ (ahead.sort(([, one], [, other]) => distance(one) - distance(other))[0]?.[0]);
  if (!next) return;
  [element.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
}

/** @type {(isBroken: boolean, x: number, y: number, width: number, attributes: import("page/dom").Attributes, title: string) => Element} */
const mark = (isBroken, x, y, width, attributes, title) =>
  svg("g", { class: `square ${isBroken ? "broken" : "survived"}`, transform: `translate(${x} ${y})`, ...attributes },
    svg("title", {}, title), svg("rect", { x: -width / 2, y: -9, width, height: 18, rx: 3 }),
    isBroken && svg("path", { d: "M-3 -3L3 3M-3 3L3 -3" }));
