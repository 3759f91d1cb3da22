// A study: who was selected, how the winners transfer, and which verdicts each control breaks.

import { SIGNS, badge, card, header, html, legend, note, table } from "page/dom";
import { counted, grouped, spaced } from "page/words";

/** @param {CaseResult[]} trials */
const total = (trials) => trials.reduce((sum, trial) => sum + trial.work, 0);

/** Out of all the cases, since an entry may not have run on each.
 * @type {(trials: CaseResult[], cases: CaseResult[]) => string} */
const passes = (trials, cases) => (trials.length ? `${trials.filter(({ passed }) => passed).length} of ${cases.length}` : "–");

/** A sum over only some of the cases would look cheap beside the others.
 * @type {(trials: CaseResult[], cases: CaseResult[]) => string} */
const work = (trials, cases) => (trials.length && trials.length === cases.length ? grouped(total(trials)) : "–");

/** @param {Arm} arm */
const submitted = ({ slots, given_up }) => slots.filter(({ sequence }) => !given_up.includes(sequence));

/** @type {(trials: CaseResult[], reference: CaseResult[]) => string} */
function change(trials, reference) {
  if (!total(reference) || trials.length !== reference.length) return "–";
  const percent = 100 * (total(trials) / total(reference) - 1);
  return `${percent < 0 ? "−" : "+"}${Math.abs(percent).toFixed(1)}%`;
}

/**
 * @param {string} _title
 * @param {Study} study
 */
export function content(_title, study) {
  const outcome = study.phase !== "finished" ? "unknown" : study.passed ? "pass" : "fail";
  const submissions = study.arms.flatMap(submitted).length;
  // Controls are listed only once they have run.
  const controls = study.controls.length ? `, with ${counted(study.controls.length, "control")}` : "";
  const summary = `a study of ${counted(study.arms.length, "arm")} and ${counted(submissions, "submission")}${controls}`;
  return [
    header(study.name, badge(outcome, outcome === "unknown" ? study.phase : outcome), summary),
    selection(study),
    study.reference.transfer.length > 0 && transfer(study),
    study.controls.length > 0 && variants("controls", "Controls against verdicts", study.controls),
    study.comparisons.length > 0 && variants("comparisons", "Comparisons against verdicts", study.comparisons),
    checks(study),
  ];
}

/** @param {Study} study */
function selection({ arms, reference: { training } }) {
  /** @type {(arm: Arm, slot: Slot) => import("page/dom").Child} */
  const standing = ({ selected }, { sequence, eligible, reason, proved }) => {
    if (sequence === selected) return badge("pass", "selected");
    if (eligible) return "eligible";
    return html("span", { class: "fails" }, `${SIGNS.fail} ${reason ?? (proved === false ? "not proved" : "not eligible")}`);
  };
  const rows = arms.flatMap((arm) => submitted(arm).map((slot) => [
    arm.name, `${slot.sequence}. ${slot.id ?? "rejected"}`, standing(arm, slot), passes(slot.training, training),
    work(slot.training, training), change(slot.training, training), slot.id ? grouped(slot.program_bytes) : "–",
  ]));
  const head = ["arm", "submission", "standing", "cases passed", "training work", "against reference", "program bytes"];
  const first = training.length ? [["reference", "", "", passes(training, training), grouped(total(training)), "", ""]] : [];
  return card("selection", "Selection", first.length + rows.length > 0 && table(head, [...first, ...rows], [3, 4, 5, 6]),
    !rows.length && note("Nothing has been submitted yet."),
    note(arms.map(remarks).join(" ")));
}

/** @param {Arm} arm */
function remarks({ name, editable, given_up, transcript }) {
  const calls = transcript ? ` It made ${counted(transcript.calls, "call")}, for ${counted(transcript.runs, "run")}.` : "";
  return `${name} may edit ${editable.join(", ")}.${calls}${given_up.length ? ` It gave up ${counted(given_up.length, "slot")}.` : ""}`;
}

/** @param {Study} study */
function transfer({ arms, reference }) {
  const columns = [reference.transfer, ...arms.map((arm) => arm.transfer)];
  const entry = (/** @type {CaseResult | undefined} */ trial) =>
    trial ? html("span", { class: !trial.passed && "fails" }, `${grouped(trial.work)} ${SIGNS[trial.passed ? "pass" : "fail"]}`) : "–";
  const rows = reference.transfer.map(({ case: name }) => [name, ...columns.map((trials) => entry(trials.find((one) => one.case === name)))]);
  const sums = [
    ["cases passed", ...columns.map((trials) => passes(trials, reference.transfer))],
    ["total", ...columns.map((trials) => html("strong", {}, work(trials, reference.transfer)))],
    ["against reference", "", ...arms.map((arm) => change(arm.transfer, reference.transfer))],
  ];
  return card("transfer", "Each winner's work on the transfer cases",
    table(["case", "reference", ...arms.map(({ name }) => name)], [...rows, ...sums], columns.map((_, index) => index + 1)));
}

/** @type {(id: string, title: string, all: Variant[]) => HTMLElement} */
function variants(id, title, all) {
  const ids = [...new Set(all.flatMap(({ trials }) => trials.flatMap(({ checks }) => Object.keys(checks))))];
  const sign = (/** @type {Outcome} */ outcome) => html("span", { class: `sign ${outcome}`, title: outcome }, SIGNS[outcome]);
  const rows = all.flatMap(({ name, trials, as_declared }) => trials.map((trial, index) => [
    index ? "" : name, trial.case, ...ids.map((check) => trial.checks[check] && sign(trial.checks[check])), grouped(trial.work),
    !index && (as_declared ? "as declared" : badge("fail", "not as declared")),
  ]));
  return card(id, title, table(["", "case", ...ids.map(spaced), "work", ""], rows, [ids.length + 2]),
    legend([[sign("pass"), "holds"], [sign("fail"), "fails"], [sign("unknown"), "unknown"]]));
}

/** @param {Study} study */
function checks({ trajectories, probes, capacity }) {
  /** @type {[string, [string, boolean][]][]} */
  const groups = [
    ["Saved runs equal cold runs", Object.entries(trajectories)],
    ["Forgeries are refused", Object.entries(probes)],
    ["Within capacity", capacity.map((workload) => [workload.case, workload.passed])],
  ];
  const lists = groups.filter(([, held]) => held.length).map(([title, held]) =>
    html("div", {}, html("h3", {}, title), table([], held.map(([name, isHeld]) => [name, badge(isHeld ? "pass" : "fail")]), [1])));
  return lists.length > 0 && card("checks", "Other checks", html("div", { class: "thirds" }, lists));
}
