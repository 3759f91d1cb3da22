// What a search for faults found, and a replay of each counterexample.

import { badge, card, fill, header, html, note, table } from "page/dom";
import { faultMap } from "page/faultmap";
import { Playback, receiptLink } from "page/run";
import { recall, remember } from "page/state";

/** Stands for the run with no faults, where an index into the runs is wanted. */
const FAULT_FREE = -1;

/** @param {Page & { kind: "exploration" }} page */
export function explorationPage({ title, survey, map, fault_free, runs }) {
  const stage = html("div", { id: "counterexample", class: "stack" });
  const { counterexamples } = survey;
  let shown = NaN;
  let mounted = new AbortController();

  /** @param {number} index */
  function show(index) {
    shown = index;
    mounted.abort();
    mounted = new AbortController();
    const run = runs[index] ?? fault_free;
    const playback = new Playback(run, run.parting === undefined ? null : fault_free, mounted.signal);
    const heading = index === FAULT_FREE ? "The run with no faults" : counterexamples[index] ? `Counterexample ${index + 1}` : "One fault of the map";
    buttons.forEach((button, at) => (button.ariaPressed = String(at === index)));
    fill(stage, html("div", { class: "heading" }, html("h2", {}, heading), receiptLink(run, title)), playback.cards());
    if (recall("tick") === null && recall("select") === null && index !== FAULT_FREE) playback.showCrux();
  }

  /**
   * @param {number} index
   * @param {number | null} tick
   */
  function choose(index, tick = null) {
    remember({ run: index + 1, select: null, tick });
    show(index);
    stage.scrollIntoView();
  }

  function follow() {
    const asked = Number(recall("run") ?? NaN) - 1;
    const index = asked === FAULT_FREE || runs[asked] ? asked : counterexamples.length ? 0 : FAULT_FREE;
    if (index !== shown) show(index);
  }

  const buttons = runs.slice(0, counterexamples.length).map((_, index) => html("button", { class: "jump", click: () => choose(index) }, "replay →"));
  const found = counterexamples.map(({ faults, fails }, index) =>
    html("li", {}, html("span", {}, faults.join("; ") || "no fault at all", " ", html("strong", { class: "fails" }, `fails ${fails.join(", ")}`)),
      buttons[index]));
  addEventListener("hashchange", follow);
  follow();

  const proviso = survey.proviso ? `, ${survey.proviso}` : "";
  return [
    header(title, badge(survey.outcome, survey.result), survey.summary + proviso),
    html("div", { class: "pair" }, card("tallies", "Verdicts over all schedules", tallies(survey)), card("space", "What was searched", space(survey))),
    map && faultMap(map, (run, tick) => (run === null ? choose(FAULT_FREE, tick) : choose(run))),
    found.length > 0 && card("found", "Counterexamples", html("ol", { class: "found" }, found),
      runs.length < found.length && note("The page has no room to replay them all. A shorter --ticks range makes room.")),
    stage,
  ];
}

/** @param {Survey} survey */
export const space = (survey) =>
  table([], [["input", survey.about], ...survey.space].map(([name, value]) => [name, html("div", { class: "long" }, value)]));

/** Why each verdict that is unknown is so. @param {Survey} survey */
export function unknowns({ verdicts }) {
  const reasons = [...new Set(verdicts.flatMap(({ why }) => why ?? []))];
  return reasons.map((reason) => html("p", { class: "note unknowns" },
    html("strong", {}, `Unknown (${verdicts.filter(({ why }) => why === reason).map(({ id }) => id).join(", ")}): `), `${reason}.`));
}

/** @param {Survey} survey */
function tallies(survey) {
  const isCounted = !survey.is_of_states;
  const rows = survey.verdicts.map(({ id, result, counts }) => [id, badge(result), ...(isCounted ? counts : [])]);
  return [
    table(["verdict", "result", ...(isCounted ? ["pass", "fail", "unknown"] : [])], rows, [2, 3, 4]),
    isCounted && note("The numbers count schedules. One leaves a verdict unknown if its run ends with that neither kept nor broken."),
    ...unknowns(survey),
  ];
}
