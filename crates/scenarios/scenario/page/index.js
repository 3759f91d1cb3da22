// A scenario's replay: its timeline, and what one decision knew and did not know.

import { pair } from "page/board";
import { badge, card, fill, html, note, picker, table } from "page/dom";
import { timeline, timelineLegend } from "page/scenario/timeline";
import { seconds } from "page/words";

/**
 * @param {Run<ScenarioReplay>[]} runs
 * @param {import("page/state").Cursor} cursor
 * @returns {import("page/run").Player}
 */
export function player(runs, cursor) {
  const { replay: { decisions }, parting = null } = runs[runs.length - 1];
  cursor.selected ??= (decisions.find(({ is_wrong }) => is_wrong) ?? decisions[0])?.id ?? null;
  const choice = picker("Decision", decisions.map(({ actor, rule, at }) => `${seconds(at)} · ${actor} · ${rule}`),
    (index) => cursor.select(decisions[index].id));
  const body = html("div");
  if (decisions.length) {
    cursor.watch(() => {
      const index = (choice.selectedIndex = Math.max(0, decisions.findIndex(({ id }) => id === cursor.selected)));
      const { when, role, window_start, at } = decisions[index];
      fill(body, html("p", {}, html("code", {}, when)),
        note(`Decided at ${seconds(at)}, on what ${role} had received. Its window opens at ${seconds(window_start)}.`),
        pair(runs, runs.map(({ replay }) => account(replay.decisions[index]))));
    });
  }

  const element = html("div", { class: "replay" },
    card("timeline", "Timeline", pair(runs, runs.map((run) => timeline(run.replay, cursor, parting, run === runs.at(-1) ? cursor.hand : null))), timelineLegend()),
    decisions.length > 0 && card("decision", "Decision", html("div", { class: "tools" }, choice), body));

  /** @type {import("page/run").Player["jump"]} */
  function jump(at, names) {
    const later = decisions.filter((one) => one.at >= (at ?? 0));
    const isNamed = (/** @type {Choice} */ one) => [one.id, one.rule, one.role].some((name) => names.includes(name));
    const found = later.find(isNamed) ?? later.find(({ is_wrong }) => is_wrong) ?? later[0];
    if (found) cursor.select(found.id);
  }
  return { element, jump };
}

/** @param {Choice} choice */
function account({ actor, option, true_option, is_wrong, blame, evidence, evidence_left_out }) {
  const outcome = option === null ? badge("unknown", "no answer") : badge(is_wrong ? "fail" : "pass", is_wrong ? "wrong" : "right");
  const rows = evidence.map((event) => [
    html(event.is_blamed ? "mark" : "span", { title: event.text }, event.id), seconds(event.at),
    event.received === null ? "never" : seconds(event.received), knowledge(event),
  ]);
  return html("div", { class: "account" },
    html("p", {}, outcome, ` ${actor} chose `, html("strong", {}, option ?? "nothing"),
      ...(is_wrong ? ["; the truth calls for ", html("strong", {}, true_option)] : []), "."),
    blame.length > 0 && html("ul", { class: "faults" }, blame.map((clause) => html("li", {}, clause))),
    rows.length ? table(["event", "happened", "arrived", "when it decided"], rows, [1, 2]) : note("Nothing that its rule reads had happened."),
    evidence_left_out > 0 && note(`${evidence_left_out} earlier events are left out.`));
}

/** @param {Evidence} event */
function knowledge({ is_known, is_visible, received }) {
  if (is_known) return "known";
  const why = !is_visible ? "hidden from its role" : received === null ? "lost" : "on its way";
  return html("strong", { class: "unknown-event" }, `not known: ${why}`);
}
