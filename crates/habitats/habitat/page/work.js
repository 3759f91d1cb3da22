// Where the work went: by tick, by category and by cell.

import { bars, plot, seriesClass } from "page/charts";
import { card, html, legend, note, svg } from "page/dom";
import { grouped, runName, spaced } from "page/words";

const CELLS_MAX = 12;

/**
 * @param {HabitatReplay[]} replays
 * @param {import("page/state").Cursor} cursor
 */
export function work(replays, cursor) {
  const own = replays[replays.length - 1];
  /** @type {(names: string[], value: (replay: HabitatReplay, index: number) => number) => [string, number[]][]} */
  const ranked = (names, value) => names
    .map((name, index) => /** @type {[string, number[]]} */ ([name, replays.map((replay) => value(replay, index))]))
    .filter(([, values]) => values.some(Boolean))
    .sort(([, one], [, other]) => other[other.length - 1] - one[one.length - 1]);
  const categories = ranked(own.costs.map(([name]) => spaced(name)), (replay, index) => replay.costs[index][1]);
  const cells = ranked(own.cells.map(({ name }) => name), (replay, index) => replay.cells[index].work);
  const total = own.work.reduce((sum, spent) => sum + spent, 0);
  const key = (/** @type {number} */ index) => html("i", { class: `swatch ${seriesClass(index, replays.length)}` });
  return card("work", "Work",
    note(`${grouped(total)} in ticks ${own.first} to ${own.last}.`),
    replays.length > 1 && legend(replays.map((_, index) => [key(index), runName(index)])),
    html("div", { class: "thirds" },
      html("div", { id: "by-category" }, html("h3", {}, "By category"), bars(categories)),
      html("div", { id: "by-cell" }, html("h3", {}, "By cell"), bars(cells.slice(0, CELLS_MAX)),
        cells.length > CELLS_MAX && note(`The ${CELLS_MAX} costliest of ${grouped(cells.length)}.`)),
      html("div", {}, html("h3", {}, "By tick"), byTick(replays, cursor))));
}

/** @type {(replays: HabitatReplay[], cursor: import("page/state").Cursor) => HTMLElement} */
function byTick(replays, cursor) {
  // Tick 0 pays for loading, which would flatten everything after it.
  const series = replays.map(({ first, work }) => work.map((spent, index) => [first + index, spent]).filter(([tick]) => tick > 0));
  const most = series.flat().reduce((most, [, spent]) => Math.max(most, spent), 1) * 1.1;
  const needle = svg("path", { class: "needle" });
  let place = () => {};
  cursor.watch(() => place());
  return plot({ label: "tick", least: cursor.first, most: cursor.last }, { label: "work, after loading", least: 0, most }, (x, y) => {
    place = () => needle.setAttribute("d", `M${x(cursor.tick)} ${y(0)}V${y(most)}`);
    place();
    return [needle, ...series.map((points, index) => svg("polyline", {
      class: `series ${seriesClass(index, series.length)}`,
      points: points.map(([tick, spent]) => `${x(tick).toFixed(1)},${y(spent).toFixed(1)}`).join(" "),
    }))];
  });
}
