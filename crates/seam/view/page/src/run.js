// One run: its verdicts first, then its faults, then its model's own replay.

import { badge, card, html } from "page/dom";
import * as model from "page/model";
import { Cursor } from "page/state";
import { instant } from "page/words";

const FAULTS_LISTED_MAX = 12;

/**
 * @typedef {object} Player
 * @property {HTMLElement} element
 * @property {(at: number | undefined, names: string[]) => void} jump Shows a witness.
 */

/**
 * @param {Run} run
 * @param {Run | null} faultFree
 * @param {AbortSignal} signal
 */
export function runCards(run, faultFree, signal) {
  const runs = faultFree ? [faultFree, run] : [run];
  const cursor = new Cursor(runs.map(({ replay }) => replay), signal);
  const { element, jump } = model.player(runs, cursor);

  /**
   * @param {number | undefined} at
   * @param {string[]} names
   */
  function witness(at, names) {
    if (at !== undefined && (at < cursor.first || at > cursor.last)) {
      return html("span", { class: "note" }, `${instant(run.replay, at)}, not on this page`);
    }
    const click = () => {
      jump(at, names);
      element.scrollIntoView();
    };
    const where = at !== undefined ? instant(run.replay, at) : run.replay.unit === "nanosecond" ? "timeline" : "the end";
    return html("button", { class: "jump", click }, `${where} →`);
  }

  const verdicts = run.verdicts.map((verdict) =>
    html("li", { "data-verdict": verdict.id },
      badge(verdict.result), html("strong", {}, verdict.id), html("span", { class: "why" }, verdict.explanation),
      witness(verdict.at, verdict.witness ?? [])));
  return [
    card("verdicts", "Verdicts", html("ul", { class: "verdicts" }, verdicts)),
    run.replay.faults.length > 0 && faults(run, faultFree, witness),
    element,
  ];
}

/**
 * @param {Run} run
 * @param {Run | null} faultFree
 * @param {(at: number, names: string[]) => HTMLElement} witness
 */
function faults({ replay, parting }, faultFree, witness) {
  const more = replay.faults.length - FAULTS_LISTED_MAX;
  const listed = replay.faults.slice(0, FAULTS_LISTED_MAX).map((fault) => html("li", {}, fault));
  const difference = parting
    ? [html("span", {}, html("strong", {}, "First difference: "), parting.sentence), witness(parting.at, [parting.who])]
    : ["Nobody does anything differently because of them, in the part shown."];
  return card("faults", "Faults",
    html("ul", { class: "faults" }, listed, more > 0 && html("li", {}, `and ${more} more`)),
    faultFree && html("p", { id: "parting" }, difference));
}

/**
 * @param {Run} run
 * @param {string} title
 */
export function receiptLink({ receipt }, title) {
  const download = `${title.replace(/\.[^.]*$/, "")}.receipt`;
  const href = `data:application/octet-stream;base64,${receipt}`;
  return receipt && html("a", { class: "button", download, href, title: "Check it with crewlab verify" }, "↓ Receipt");
}
