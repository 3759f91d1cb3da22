// A protocol's run: the sequence diagram, the step under the cursor, and what each node holds then.

import { pair } from "page/board";
import { card, fill, html, note, table } from "page/dom";
import { sequence, sequenceLegend } from "page/protocol/sequence";
import { partition } from "page/track";
import { transport } from "page/transport";

/**
 * @param {Run<ProtocolReplay>[]} runs
 * @param {import("page/state").Cursor} cursor
 * @returns {import("page/run").Player}
 */
export function player(runs, cursor) {
  const run = runs[runs.length - 1];
  const { lanes, rows } = run.replay;
  const [step, nodes] = [html("div", { class: "stack" }), html("div", { class: "stack" })];
  cursor.watch(() => {
    const row = rows[cursor.tick - (rows[0]?.at ?? 0)];
    fill(step, row ? [html("p", {}, `${row.at}. ${row.sentence}`), failures(row)].flat() : note(cursor.tick > run.replay.last ? "This run is over." : "Nothing has started yet."));
    fill(nodes, lanes.map((lane) => holdings(lane, cursor.tick)));
  });
  const element = html("div", { class: "replay" },
    transport(cursor, run),
    html("div", { class: "stage steps" },
      html("div", {}, card("sequence", "Sequence", pair(runs, runs.map((one) => sequence(one.replay, cursor, one === run ? cursor.hand : null))), sequenceLegend())),
      html("div", {}, cursor.hand?.choices(cursor), card("step", "This step", step), card("nodes", "After it", nodes))));
  return { element, jump: (at) => cursor.go(at ?? run.replay.last) };
}

/** @param {ProtocolRow} row */
const failures = ({ facts }) =>
  facts.flatMap(([fact, broken]) => broken.map((why) => html("p", { class: "fails" }, "The fact ", html("code", {}, fact), ` breaks ${why}`)));

/**
 * A node's state, disk and timers, with what this step changed marked.
 * @param {ProtocolLane} lane
 * @param {number} tick
 */
function holdings({ name, holdings }, tick) {
  const place = Math.max(0, partition(holdings.length, (index) => holdings[index].at <= tick) - 1);
  const now = holdings[place];
  const before = now.at === tick && place > 0 ? holdings[place - 1] : now;

  /** @type {(label: string, text: string | undefined, was: string | undefined) => import("page/dom").Child[]} */
  const line = (label, text = "nothing", was = "nothing") => [label, text === was
    ? html("code", {}, text)
    : html("span", {}, html("mark", {}, html("code", {}, text)), " ", html("del", {}, html("code", {}, was)))];

  /** @param {"state" | "disk"} part */
  function lines(part) {
    const [fields, old] = [new Map(now[part]), new Map(before[part])];
    return [...new Set([...fields.keys(), ...old.keys()])]
      .map((field) => line(field ? `${part}.${field}` : part, fields.get(field), old.get(field)));
  }
  const [timers, oldTimers] = [now, before].map((one) => one.timers.join(", ") || undefined);
  const all = [...lines("state"), ...lines("disk"), ...(timers || oldTimers ? [line("timers", timers, oldTimers)] : [])];
  return html("div", { "data-node": name },
    html("h3", {}, name, now.is_killed && html("span", { class: "fails" }, "stopped for good")),
    all.length ? table([], all) : note("It holds nothing."));
}
