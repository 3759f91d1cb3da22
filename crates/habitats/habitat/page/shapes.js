// The shape of each thing on a habitat's map. No two differ by colour alone.

import { legend } from "page/dom";
import { sample } from "page/pen";

/** @typedef {import("page/pen").Pen} Pen */

const STEPS = { north: [0, -1], east: [1, 0], south: [0, 1], west: [-1, 0] };

/** @type {Record<Station["kind"], (pen: Pen, reading: Reading, bit: boolean | null) => void>} */
export const STATIONS = {
  source(pen, { amount }) {
    pen.square(0.27).fill("spark-soft").stroke("spark");
    pen.text(amount, "ink");
  },
  depot(pen, { amount }) {
    pen.path(-0.27, -0.24, -0.27, 0.25, 0.27, 0.25, 0.27, -0.24).fill(amount ? "spark-soft" : "card").stroke("dim", 0.05);
    pen.text(amount, "ink");
  },
  stock(pen, { amount }) {
    pen.path(0, -0.32, 0.32, 0.25, -0.32, 0.25, 0, -0.32).fill("card").stroke("matter");
    pen.text(amount, "ink", 0.24, 0, 0.06);
  },
  beacon(pen, { amount, full, off }, bit) {
    pen.circle(0.23).fill("card").stroke("line", 0.09);
    if (amount) pen.circle(0.23, 0, 0, Math.min(1, amount / (full || 1))).stroke("spark", 0.09);
    if (off) pen.cross(0.13, "fail");
    else pen.text(Number(bit), "ink");
  },
  valve(pen, { off }) {
    pen.path(-0.24, -0.17, 0.24, 0.17, 0.24, -0.17, -0.24, 0.17, -0.24, -0.17).fill(off ? "card" : "dim").stroke("dim", 0.035, off);
  },
  blueprint(pen, { amount, full, off }) {
    if (off) return;
    pen.circle(0.26).fill("card").stroke("matter", 0.03, true);
    if (amount) pen.circle(0.26, 0, 0, amount / full).stroke("matter", 0.08);
    pen.text(`${Math.floor((100 * amount) / full)}%`, "ink", 0.16);
  },
};

/** @type {(pen: Pen, isMobile: boolean, heading: Heading, load: Load | undefined) => void} */
export function cell(pen, isMobile, heading, load) {
  const [x, y] = STEPS[heading];
  if (isMobile) {
    pen.path(0.33 * x, 0.33 * y, 0.13 * (x - y), 0.13 * (y + x), 0.13 * (x + y), 0.13 * (y - x)).fill("cell");
    pen.circle(0.2).fill("cell");
  } else {
    pen.square(0.19).fill("cell");
  }
  if (load?.material) pen.path(-0.24, -0.38, -0.1, -0.13, -0.38, -0.13, -0.24, -0.38).fill("matter").stroke("card", 0.02);
  if (load?.spark) {
    pen.path(0, -0.18, 0.18, 0, 0, 0.18, -0.18, 0).fill("spark-bright");
    pen.text(Number(load.spark.bit), "on-spark", 0.2);
  }
}

/** @type {(pen: Pen, bit: number, isOdd: boolean) => void} */
export function signal(pen, bit, isOdd) {
  pen.circle(0.13).fill("card").stroke(isOdd ? "fail" : "pass", 0.04, isOdd);
  pen.text(bit, "ink", 0.18);
}

/** @param {HabitatReplay} replay */
export function mapLegend({ stations, cells, links }) {
  const reading = { amount: 2, full: 3, off: false, text: "" };
  const meanings = {
    source: "source", depot: "depot", stock: "material", beacon: "beacon: charge and bit", valve: "valve", blueprint: "assembly",
  };
  /** @type {[boolean, (pen: Pen) => void, string][]} */
  const keys = [
    [cells.some(({ mobile }) => !mobile), (pen) => cell(pen, false, "east", undefined), "fixed cell"],
    [cells.some(({ mobile }) => mobile), (pen) => cell(pen, true, "east", undefined), "mobile cell"],
    [stations.length > 0, (pen) => cell(pen, true, "east", { spark: { id: 0, bit: true }, material: false }), "with a spark"],
    [links.length > 0, (pen) => signal(pen, 1, false), "message"],
    [links.length > 0, (pen) => pen.cross(0.13, "fail"), "lost to a fault"],
  ];
  for (const kind of new Set(stations.map(({ kind }) => kind))) {
    keys.push([true, (pen) => STATIONS[kind](pen, reading, true), meanings[kind]]);
  }
  return legend(keys.filter(([isUsed]) => isUsed).map(([, paint, meaning]) => [sample(paint), meaning]));
}
