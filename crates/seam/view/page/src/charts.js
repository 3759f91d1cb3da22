// Bars and plots. With two series, the first is grey and thin, so they differ by more than hue.

import { fill, html, onWidth, svg } from "page/dom";
import { grouped } from "page/words";

const MARGIN = { left: 64, right: 20, top: 24, bottom: 40 };
const HEIGHT = 230;

/** @type {(index: number, count: number) => string} */
export const seriesClass = (index, count) => (index < count - 1 ? "other" : "own");

/** @param {[string, number[]][]} rows A name, and its value in each series. */
export function bars(rows) {
  const most = Math.max(1, ...rows.flatMap(([, values]) => values));
  return html("dl", { class: "bars" }, rows.flatMap(([name, values]) => [
    html("dt", { title: name }, name),
    html("dd", {}, values.map((value, index) =>
      html("div", { class: seriesClass(index, values.length) },
        html("i", { style: `width: calc((100% - 9ch) * ${value / most})` }), grouped(value)))),
  ]));
}

/**
 * Round values from `least` to `most`, about `count` of them.
 * @type {(least: number, most: number, count: number) => number[]}
 */
export function rounds(least, most, count) {
  const rough = (most - least) / Math.max(1, count);
  const power = 10 ** Math.floor(Math.log10(rough || 1));
  const step = Math.max(1, power * ([1, 2, 5].find((times) => times * power >= rough) ?? 10));
  const start = Math.ceil(least / step);
  return Array.from({ length: Math.floor(most / step) - start + 1 }, (_, index) => (start + index) * step);
}

/** @typedef {(value: number) => number} Scale */
/** @typedef {{ label: string, least: number, most: number, names?: string[] }} Axis */

/**
 * Axes that fit their width, around whatever `marks` draws.
 * @param {Axis} across With `names`, the values are indices into them.
 * @param {Axis} up
 * @param {(x: Scale, y: Scale) => Element[]} marks
 */
export function plot(across, up, marks) {
  const element = html("div", { class: "plot" });
  onWidth(element, (width) => {
    const [right, bottom] = [width - MARGIN.right, HEIGHT - MARGIN.bottom];
    /** @type {(axis: Axis, from: number, to: number) => Scale} */
    const scale = ({ least, most }, from, to) => (value) => from + ((to - from) * (value - least)) / (most - least || 1);
    const [x, y] = [scale(across, MARGIN.left, right), scale(up, bottom, MARGIN.top)];
    const columns = across.names?.map((_, index) => index) ?? rounds(across.least, across.most, width / 110);
    fill(element, svg("svg", { width, height: HEIGHT, role: "img", "aria-label": `${up.label} against ${across.label}` },
      rounds(up.least, up.most, 5).flatMap((value) => [
        svg("path", { class: "rule", d: `M${MARGIN.left} ${y(value)}H${right}` }),
        svg("text", { class: "axis end", x: MARGIN.left - 8, y: y(value) + 4 }, grouped(value)),
      ]),
      columns.map((value) =>
        svg("text", { class: "axis middle", x: x(value), y: bottom + 16 }, across.names?.[value] ?? grouped(value))),
      svg("text", { class: "axis", x: 0, y: 10 }, up.label),
      svg("text", { class: "axis middle", x: (MARGIN.left + right) / 2, y: HEIGHT - 4 }, across.label),
      marks(x, y)));
  });
  return element;
}
