// The lab's own cards: problems, verdicts, the schedule, and taking it away.

import { badge, card, html, note, wrappable } from "page/dom";
import { receiptLink } from "page/run";
import { sides } from "page/words";

const FAULTS_LISTED_MAX = 50;

/** @param {Problem} problem */
export function problem({ code, severity, message, hint, file, path, line, column, excerpt, notes }) {
  const place = [file, line, column].filter(Boolean).join(":");
  return html("div", { class: `problem ${severity}`, "data-code": code },
    html("p", {}, html("strong", {}, `${severity}: `), path && `${path}: `, message),
    place && html("p", { class: "note" }, place),
    excerpt && html("pre", {}, html("span", { class: "note" }, `${line} | `), excerpt[0], html("mark", {}, excerpt[1] || " "), excerpt[2]),
    notes && html("pre", {}, notes.join("\n")),
    hint && html("p", {}, html("strong", {}, "help: "), hint));
}

/**
 * @param {Shown} shown
 * @param {Run | undefined} unsaved The run that was shown before the last save.
 * @param {import("page/run").Playback} playback
 */
export function verdicts({ run, beside }, unsaved, playback) {
  /** @type {(other: Run | null | undefined, id: string) => Outcome | undefined} */
  const resultIn = (other, id) => other?.verdicts.find((verdict) => verdict.id === id)?.result;
  const order = ["fail", "unknown", "pass"];
  const items = run.verdicts.toSorted((one, other) => order.indexOf(one.result) - order.indexOf(other.result))
    .map(({ id, result, explanation, at, witness }) => {
      const [other, earlier] = [resultIn(beside, id), resultIn(unsaved, id)];
      return html("li", { "data-verdict": id, title: explanation },
        badge(result), html("strong", {}, wrappable(id)), (result !== "pass" || at !== undefined) && playback.witness(at, witness ?? []),
        result !== "pass" && html("span", { class: "why" }, explanation),
        other && other !== result && html("span", { class: "was" }, `${other} ${sides[0]}`),
        earlier && earlier !== result && html("span", { class: "was" }, `${earlier} before the save`));
    });
  return card("verdicts", "Verdicts", html("ul", { class: "judged" }, items));
}

/**
 * @param {Schedule} wanted
 * @param {Shown | null} shown Nothing, if `wanted` could not be played.
 * @param {(schedule: Schedule) => void} replace
 */
export function faults(wanted, shown, replace) {
  const sentences = shown?.run.replay.faults ?? wanted;
  const remove = (/** @type {number} */ index) =>
    html("button", { class: "jump", "aria-label": `Remove fault ${index + 1}`, click: () => replace(wanted.toSpliced(index, 1)) }, "✕");
  // A step of a whole run cannot be taken out alone.
  const items = sentences.slice(0, FAULTS_LISTED_MAX).map((sentence, index) => html("li", {}, html("span", {}, sentence), !shown?.lists_steps && remove(index)));
  const isRefitted = shown && shown.schedule.length !== wanted.length;
  return [
    items.length ? html("ul", { class: "faults" }, items) : note("None yet. Click a message to lose, delay or double it, or whoever should crash."),
    sentences.length > items.length && note(`And ${sentences.length - items.length} more.`),
    isRefitted && note(`Only ${shown.schedule.length} of the schedule's ${wanted.length} steps can be taken now. The others are left out.`),
  ];
}

/**
 * @param {LabStart} start
 * @param {Shown} shown
 */
export function takeAway({ title, command }, { schedule, run }) {
  const file = schedule.length ? `[\n  ${schedule.join(",\n  ")}\n]\n` : "[]\n";
  const quoted = `'[${schedule.join(",").replaceAll("'", "'\\''")}]'`;
  const replay = schedule.length ? `printf %s ${quoted} | ${command} --schedule -` : command;

  /** @type {(label: string, name: string, text: string) => HTMLElement} */
  function row(label, name, text) {
    const said = html("span", { class: "note", role: "status" });
    const click = () => navigator.clipboard.writeText(text).then(() => "Copied", () => "The browser refused").then((word) => (said.textContent = word));
    return html("div", { class: "keep" }, html("span", {}, label), said,
      html("button", { "aria-label": `Copy the ${label.toLowerCase()}`, click }, "Copy"),
      html("a", { class: "button", "aria-label": `Download the ${label.toLowerCase()}`, download: name, href: `data:text/plain;charset=utf-8,${encodeURIComponent(text)}` }, "↓"));
  }
  return card("keep", "Take it with you", html("div", { class: "actions" }, receiptLink(run, title)),
    row("Schedule", "schedule.json", file), row("Command", "replay.sh", `${replay}\n`), html("pre", { id: "command", class: "long" }, replay));
}
