// One run: its verdicts first, then its faults, then its model's own replay.

import { badge, card, html } from "page/dom";
import * as model from "page/model";
import { Cursor } from "page/state";
import { instant, runName } from "page/words";

const FAULTS_LISTED_MAX = 12;

/**
 * @typedef {object} Player
 * @property {HTMLElement} element
 * @property {(at: number | undefined, names: string[]) => void} jump Shows a witness.
 */

/** A run in its model's player, beside another if there is one. */
export class Playback {
  /**
   * @param {Run} run
   * @param {Run | null} other
   * @param {AbortSignal} signal
   * @param {Hand | null} hand
   */
  constructor(run, other, signal, hand = null) {
    const runs = other ? [other, run] : [run];
    this.run = run;
    this.cursor = new Cursor(runs.map(({ replay }) => replay), signal, hand);
    this.player = model.player(runs, this.cursor);
  }

  /** Goes to the moment that matters: the first difference, or else the failure. */
  showCrux() {
    const { parting, verdicts } = this.run;
    const failed = verdicts.find(({ result }) => result === "fail");
    if (parting) this.player.jump(parting.at, [parting.who]);
    else if (failed) this.player.jump(failed.at, failed.witness ?? []);
  }

  /**
   * A link to an instant, or to the end.
   * @param {number | undefined} at
   * @param {string[]} names
   */
  witness(at, names) {
    const { run: { replay }, cursor, player } = this;
    if (at !== undefined && (at < cursor.first || at > cursor.last)) {
      return html("span", { class: "note" }, `${instant(replay, at)}, not on this page`);
    }
    const click = () => {
      player.jump(at, names);
      player.element.scrollIntoView();
    };
    const where = at !== undefined ? instant(replay, at) : replay.unit === "nanosecond" ? "timeline" : "the end";
    return html("button", { class: "jump", click }, `${where} →`);
  }

  /** Nothing, unless the run was compared with another. */
  difference() {
    const { replay, parting } = this.run;
    if (parting === undefined) return null;
    if (parting === null) return html("p", { id: "parting" }, "Nobody does anything differently, up to the end of the part shown.");
    const { at, who, own, other } = parting;
    const sentence = own && other
      ? `${who} ${own}. ${runName(0)}, it ${other}.`
      : `at ${instant(replay, at)}, ${who} ${own ?? other}. ${runName(own ? 0 : 1)}, that does not happen then.`;
    return html("p", { id: "parting" }, html("span", {}, html("strong", {}, "First difference: "), sentence), this.witness(at, [who]));
  }

  cards() {
    const { verdicts, replay: { faults } } = this.run;
    const judged = verdicts.map((verdict) =>
      html("li", { "data-verdict": verdict.id },
        badge(verdict.result), html("strong", {}, verdict.id), html("span", { class: "why" }, verdict.explanation),
        this.witness(verdict.at, verdict.witness ?? [])));
    const more = faults.length - FAULTS_LISTED_MAX;
    const listed = faults.slice(0, FAULTS_LISTED_MAX).map((fault) => html("li", {}, fault));
    return [
      card("verdicts", "Verdicts", html("ul", { class: "verdicts" }, judged)),
      faults.length > 0 && card("faults", "Faults",
        html("ul", { class: "faults" }, listed, more > 0 && html("li", {}, `and ${more} more`)), this.difference()),
      this.player.element,
    ];
  }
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
