// "Break it" and "Shrink it": one search at a time, with its progress and its result.

import { badge, card, fill, html, note, wrappable } from "page/dom";
import { space, unknowns } from "page/exploration";
import { problem } from "page/lab/panels";
import { Latest, ask } from "page/lab/server";
import { counted, grouped } from "page/words";

const PROGRESS_INTERVAL_MS = 120;

export class Search {
  #searches = new Latest();
  #body = html("div", { id: "finding", class: "stack", role: "status" });
  #shrink = html("button", { title: "Keep only the faults that make it fail", click: () => this.#run("shrink") }, "Shrink it");
  element = card("search", "Search",
    html("div", { class: "actions" },
      html("button", { class: "primary", title: "Find the fewest faults that break it, or prove that none can", click: () => this.#run("break") }, "Break it"),
      this.#shrink),
    this.#body);

  /**
   * @param {() => Schedule} current
   * @param {(schedule: Schedule) => void} play Shows a schedule at the moment that matters.
   */
  constructor(current, play) {
    this.current = current;
    this.play = play;
    this.canShrink = false;
  }

  /** @param {boolean} can */
  set canShrink(can) {
    this.#shrink.disabled = !can;
  }

  /** What was found, or is being searched for, is about files that have changed. */
  outdate() {
    this.#searches.next();
    if (this.#body.hasChildNodes()) fill(this.#body, note("The input has changed since the last search."));
  }

  /** @param {"break" | "shrink"} task */
  async #run(task) {
    const [signal, job, schedule] = [this.#searches.next(), crypto.randomUUID(), this.current()];
    const stop = this.#watch(job, signal);
    const answer = await ask(task, { job, schedule }, signal);
    stop();
    if (!answer) return;
    if ("problems" in answer) return void fill(this.#body, answer.problems.map(problem));
    const best = "survey" in answer ? answer.schedules[0] : answer.schedule;
    fill(this.#body, "survey" in answer ? this.#broken(answer) : this.#shrunk(answer));
    // A reader who has gone on meanwhile keeps the run that they made.
    if (best && this.current() === schedule) this.play(best);
  }

  /**
   * Shows the progress of `job`, until the function that it gives is called.
   * @type {(job: string, signal: AbortSignal) => () => void}
   */
  #watch(job, signal) {
    const [bar, words] = [html("progress", { "aria-label": "Progress" }), note("Starting…")];
    const button = html("button", {}, "Cancel");
    button.addEventListener("click", () => (button.disabled = true));
    fill(this.#body, html("div", { class: "keep" }, bar, button), words);
    const timer = setInterval(async () => {
      const answer = await ask("progress", { job, cancel: button.disabled }, signal);
      if (!answer || "problems" in answer || !answer.progress) return;
      const { faults, done, total, visited } = answer.progress;
      if (total) bar.value = done / total;
      words.textContent = `Up to ${faults === "any" ? "any number of faults" : counted(faults, "fault")}; ${grouped(visited)} visited`;
    }, PROGRESS_INTERVAL_MS);
    return () => clearInterval(timer);
  }

  /** @param {Schedule} schedule */
  #link(schedule) {
    return html("button", { class: "jump", click: () => this.play(schedule) }, "play →");
  }

  /** @param {Broken} broken */
  #broken({ survey, schedules }) {
    const bound = survey.space.find(([name]) => name === "faults")?.[1];
    const faultsCovered = bound === "any number" ? "any number of faults" : `${bound} ${bound === "up to 1" ? "fault" : "faults"}`;
    const gist = survey.result === "proved" ? `no verdict fails under ${faultsCovered}${survey.proviso ? `, ${survey.proviso}` : ""}` : survey.summary;
    const found = survey.counterexamples.map(({ faults, fails }, index) =>
      html("li", {}, html("span", {}, html("strong", { class: "fails" }, wrappable(`fails ${fails.join(", ")}`)), " ", html("span", { class: "long" }, faults.join("; ") || "with no fault at all")),
        this.#link(schedules[index])));
    return [
      html("p", {}, badge(survey.outcome, survey.result), ` ${gist}`),
      ...(found.length ? [html("ol", { class: "found" }, found)] : unknowns(survey)),
      html("details", {}, html("summary", {}, "What was searched"), space(survey)),
    ];
  }

  /** @param {Shrunk} shrunk */
  #shrunk({ schedule, verdict, faults_before, faults, minimal }) {
    const gist = `From ${counted(faults_before, "fault")} to ${faults}, and ${verdict} still fails; ${minimal ? "none can be removed" : "fewer may do"}.`;
    return [html("p", {}, gist, this.#link(schedule))];
  }
}
