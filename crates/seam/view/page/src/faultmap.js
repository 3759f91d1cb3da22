// Link against tick: which single faults break which verdict.

import { rounds } from "page/charts";
import { card, fill, html, legend, note, onWidth, picker, svg, table } from "page/dom";
import { clamp, shortened } from "page/words";

const ROW = 22;
const TOP = 22;
const NAME_CHARS_MAX = 22;
const CHAR_WIDTH = 6.6;

/** @param {FaultRow[]} rows */
export function faultMap(rows) {
  const squares = rows.flatMap(({ squares }, row) => Object.entries(squares).map(([tick, faults]) => ({ row, tick: Number(tick), faults })));
  const verdicts = [...new Set(squares.flatMap(({ faults }) => faults.flatMap(({ fails }) => fails)))];
  const [first, last] = [Math.min, Math.max].map((end) => end(...squares.map(({ tick }) => tick)));
  const left = 16 + CHAR_WIDTH * Math.min(NAME_CHARS_MAX, Math.max(...rows.map(({ target }) => target.length)));
  const [chart, detail] = [html("div", { class: "scroll" }), html("div", { id: "square" }, note("Select a square to see its faults."))];
  const filter = picker("Verdict", ["any verdict", ...verdicts], () => draw());
  let width = 0;

  /** @param {SingleFault[]} faults */
  function describe(faults) {
    fill(detail, table(["fault", "fails", "in a schedule"], faults.map(({ sentence, fails, fault }) =>
      [sentence, fails.join(", ") || "nothing", html("code", {}, JSON.stringify(fault))])));
  }

  function draw() {
    const wanted = verdicts[filter.selectedIndex - 1];
    const step = clamp(Math.floor((width - left) / (last - first + 1)), 10, 48);
    const x = (/** @type {number} */ tick) => left + (tick - first + 0.5) * step;
    const y = (/** @type {number} */ row) => TOP + (row + 0.5) * ROW;
    const marks = squares.map(({ row, tick, faults }) => {
      const breaking = faults.filter(({ fails }) => (wanted ? fails.includes(wanted) : fails.length > 0));
      const title = `${rows[row].target}, tick ${tick}: ${breaking.length} of ${faults.length} faults break ${wanted ?? "a verdict"}`;
      return square(breaking.length > 0, x(tick), y(row), step - 2, { click: () => describe(faults) }, title);
    });
    fill(chart, svg("svg", { class: "chart", width: x(last) + step / 2, height: y(rows.length - 0.5), role: "img", "aria-label": "Single faults" },
      svg("text", { class: "axis end", x: left - 8, y: 14 }, "tick"),
      rounds(first, last, ((last - first) * step) / 44).map((tick) => svg("text", { class: "axis middle", x: x(tick), y: 14 }, String(tick))),
      rows.flatMap(({ target }, row) => [
        svg("path", { class: "rule", d: `M${left} ${y(row)}H${x(last) + step / 2}` }),
        svg("text", { class: "end", x: left - 8, y: y(row) + 4 }, shortened(target, NAME_CHARS_MAX), svg("title", {}, target)),
      ]), marks));
  }
  onWidth(chart, (measured) => {
    width = measured;
    draw();
  });

  const key = (/** @type {boolean} */ isBroken) => svg("svg", { class: "chart", width: 20, height: 20 }, square(isBroken, 10, 10, 18, {}, ""));
  return card("fault-map", "What one fault breaks", verdicts.length > 0 && html("div", { class: "tools" }, filter), chart,
    legend([[key(true), "a fault here breaks it, or leaves it unknown"], [key(false), "it survives each fault here"]]), detail);
}

/** @type {(isBroken: boolean, x: number, y: number, width: number, attributes: import("page/dom").Attributes, title: string) => Element} */
const square = (isBroken, x, y, width, attributes, title) =>
  svg("g", { class: `square ${isBroken ? "broken" : "survived"}`, transform: `translate(${x} ${y})`, ...attributes },
    svg("title", {}, title), svg("rect", { x: -width / 2, y: -9, width, height: 18, rx: 3 }),
    isBroken && svg("path", { d: "M-3 -3L3 3M-3 3L3 -3" }));
