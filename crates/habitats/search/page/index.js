// A search for cheaper programs: work against evaluations, and against tolerance.

import { plot } from "page/charts";
import { badge, card, header, html, legend, note, svg, table } from "page/dom";
import { grouped } from "page/words";

/** The lines differ by dashes, so they need no colours. */
const DASHES = ["none", "7 4", "2 4", "10 4 2 4"];

/**
 * @param {string} title
 * @param {Findings} findings
 */
export function content(title, findings) {
  const { rows, starting_work, evaluations, cases, variations } = findings;
  const saving = (/** @type {number} */ work) => `${(100 * (1 - work / starting_work)).toFixed(1)}%`;
  const entries = rows.map(({ tolerance, work, obstacle }) => work === null
    ? [tolerance, html("span", { class: "fails" }, `none found${obstacle ? `: ${obstacle}` : ""}`), "–"]
    : [tolerance, grouped(work), saving(work)]);
  const works = [starting_work, ...rows.flatMap(({ work, history }) => [work ?? starting_work, ...history.map((point) => point.work)])];
  const up = { label: "work", least: Math.min(...works) * 0.98, most: Math.max(...works) * 1.02 };
  const isFound = rows[rows.length - 1].work !== null;
  return [
    header(title, badge(isFound ? "pass" : "unknown", isFound ? "found" : "not found"), `a search of ${grouped(evaluations)} evaluations`),
    card("crews", "The cheapest crew for each tolerance",
      table(["survives", "work", "saved"], [["the starting programs", grouped(starting_work), ""], ...entries], [1, 2]),
      note(`Work is summed over ${cases.join(", ")}. Variations that each crew also wins: ${variations}.`)),
    programs(findings),
    html("div", { class: "pair" }, progress(findings, up), tradeOff(findings, up)),
  ];
}

/** @param {Findings} findings */
function programs({ rows, crews }) {
  const winners = crews.flatMap((crew, index) => (crew.length === 0 ? [] : [
    html("h3", {}, `Survives ${rows[index].tolerance}`),
    html("div", { class: "pair" }, crew.map(([role, text]) => html("pre", {}, `program ${role}\n${text}`))),
  ]));
  return winners.length > 0 && card("programs", "The winning programs", winners,
    note("A checkpoint keeps no names for slots and ports. The file that `crewlab search -o` writes has them."));
}

/** @type {(d: string, index: number) => Element} */
const line = (d, index) => svg("path", { class: "series own", d, "stroke-dasharray": DASHES[index % DASHES.length] });

/** @type {(from: number, to: number, y: number) => Element[]} */
const baseline = (from, to, y) => [
  svg("path", { class: "series other", d: `M${from} ${y}H${to}` }),
  svg("text", { class: "axis end", x: to, y: y - 5 }, "the starting programs"),
];

/** @type {(findings: Findings, up: import("page/charts").Axis) => HTMLElement} */
function progress({ rows, evaluations, starting_work }, up) {
  const found = rows.filter(({ history }) => history.length);
  const most = Math.max(evaluations, ...found.map(({ history }) => history[history.length - 1].evaluations));
  return card("progress", "Work against evaluations",
    plot({ label: "evaluations", least: 0, most }, up, (x, y) => [
      ...baseline(x(0), x(most), y(starting_work)),
      ...found.map(({ history }, index) => {
        const steps = history.map((point) => `H${x(point.evaluations)}V${y(point.work)}`).join("");
        return line(`M${x(history[0].evaluations)} ${y(history[0].work)}${steps}H${x(most)}`, index);
      }),
    ]),
    legend(found.map(({ tolerance }, index) => [svg("svg", { width: 30, height: 10 }, line("M0 5H30", index)), tolerance])));
}

/** @type {(findings: Findings, up: import("page/charts").Axis) => HTMLElement} */
function tradeOff({ rows, starting_work }, up) {
  const across = { label: "faults survived", least: -0.5, most: rows.length - 0.5, names: rows.map((row) => String(row.max_faults)) };
  return card("trade-off", "Work against tolerance", plot(across, up, (x, y) => [
    ...baseline(x(across.least), x(across.most), y(starting_work)),
    ...rows.map(({ work }, index) => svg("g", { class: "mark" },
      work !== null && svg("circle", { class: "head", cx: x(index), cy: y(work), r: 5 }),
      svg("text", { class: "middle", x: x(index), y: y(work ?? up.least) - 10 }, work === null ? "none found" : grouped(work)))),
  ]));
}
