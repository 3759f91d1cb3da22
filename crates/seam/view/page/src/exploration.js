// What a search for faults found, and a replay of each counterexample.

import { badge, card, fill, header, html, note, table } from "page/dom";
import { faultMap } from "page/faultmap";
import { receiptLink, runCards } from "page/run";
import { recall, remember } from "page/state";

/** @param {Page & { kind: "exploration" }} page */
export function explorationPage({ title, survey, fault_free, runs }) {
  const stage = html("div", { id: "counterexample", class: "stack" });
  let shown = -1;
  let mounted = new AbortController();

  /** @param {number} index */
  function show(index) {
    if (index === shown) return;
    shown = index;
    mounted.abort();
    mounted = new AbortController();
    const run = runs[index] ?? fault_free;
    buttons.forEach((button, at) => (button.ariaPressed = String(at === index)));
    fill(stage,
      html("div", { class: "heading" }, html("h2", {}, runs.length ? `Counterexample ${index + 1}` : "The run with no faults"), receiptLink(run, title)),
      runCards(run, run.replay.faults.length && !survey.is_of_states ? fault_free : null, mounted.signal));
  }

  /** @param {number} index */
  function choose(index) {
    const { replay, parting } = runs[index];
    remember({ run: index + 1, select: null, tick: replay.unit === "nanosecond" ? null : (parting?.at ?? null) });
    show(index);
    stage.scrollIntoView();
  }

  const buttons = runs.map((_, index) => html("button", { class: "jump", click: () => choose(index) }, "replay →"));
  const found = survey.counterexamples.map(({ faults, fails }, index) =>
    html("li", {}, html("span", {}, faults.join("; ") || "no fault at all", " ", html("strong", { class: "fails" }, `fails ${fails.join(", ")}`)),
      buttons[index]));
  const follow = () => show(runs[Number(recall("run")) - 1] ? Number(recall("run")) - 1 : 0);
  addEventListener("hashchange", follow);
  follow();

  const tallies = survey.verdicts.map(({ id, result, counts }) => [id, badge(result), ...(survey.is_of_states ? [] : counts)]);
  const columns = ["verdict", "result", ...(survey.is_of_states ? [] : ["pass", "fail", "unknown"])];
  return [
    header(title, badge(survey.outcome, survey.result), survey.summary),
    html("div", { class: "pair" },
      card("tallies", "Verdicts over all schedules", table(columns, tallies, [2, 3, 4])),
      card("space", "What was searched", table([], survey.space.map(([name, value]) => [name, html("div", { class: "long" }, value)])))),
    survey.map && faultMap(survey.map),
    found.length > 0 && card("found", "Counterexamples", html("ol", { class: "found" }, found),
      runs.length < found.length && note("The page has no room to replay them all. A shorter --ticks range makes room.")),
    stage,
  ];
}
