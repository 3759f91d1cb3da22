// The replay of a model that has no picture of its own: its moments, beside those with no faults.

import { card, html } from "page/dom";
import { log } from "page/log";
import { transport } from "page/transport";
import { runName } from "page/words";

/**
 * @param {Run<LogReplay>[]} runs
 * @param {import("page/state").Cursor} cursor
 * @returns {import("page/run").Player}
 */
export function player(runs, cursor) {
  const logs = runs.map(({ replay }, index) =>
    card(`events-${index}`, runs.length > 1 ? runName(index) : "Events", log(() => replay.log, cursor, () => false).element));
  const element = html("div", { class: "replay" }, transport(cursor, runs[runs.length - 1]), html("div", { class: "pair" }, logs), cursor.hand?.choices(cursor));
  return { element, jump: (at) => cursor.go(at ?? cursor.last) };
}
