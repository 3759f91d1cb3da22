// The lab: a run that the reader can reach into, drawn anew at every click and every save.

import { badge, card, fill, header, html, note, picker } from "page/dom";
import { handFor } from "page/lab/choices";
import { History } from "page/lab/history";
import { closeMenu } from "page/lab/menu";
import { faults, problem, takeAway, verdicts } from "page/lab/panels";
import { Search } from "page/lab/search";
import { Latest, ask } from "page/lab/server";
import { Playback } from "page/run";
import { remember } from "page/state";
import { unpack } from "page/unpack";
import { nameSides } from "page/words";

/** @typedef {"crux" | number | null} Goal Where the cursor goes once a run has come; null keeps its place. */

/** @type {LabStart} */
const start = await unpack();
const history = new History(start.schedule);
const [runs, playbacks] = [new Latest(), new Latest()];
/** @type {Shown | null} The last good run. */
let shown = null;
/** @type {Run | undefined} */
let unsaved;

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const [top, judged, listed, kept, stage] = ["top", "judged", "listed", "kept", "stage"].map((id) => html("div", { id }));
stage.tabIndex = -1;
const problems = html("div", { id: "problems", role: "alert" });
/** What a search found has nothing to do with the run before it, so it is shown beside no faults. */
const found = new WeakSet();
const search = new Search(() => history.current, (schedule) => {
  found.add(schedule);
  edit(schedule, "crux");
});
const beside = picker("Show it beside", ["beside the run before", "beside no faults", "alone"], () => refresh());
const [undo, redo] = [-1, 1].map((by) => html("button", { title: by < 0 ? "Ctrl-Z" : "Ctrl-Shift-Z", click: () => travel(by) }, by < 0 ? "Undo" : "Redo"));
const clear = html("button", { click: () => edit([]) }, "Clear");
const again = html("button", { title: "Open the input again, as a save does", click: () => ask("again", {}) }, "Run again");

/**
 * @param {Schedule} schedule
 * @param {Goal} goal
 */
function edit(schedule, goal = null) {
  history.push(schedule);
  refresh(goal, schedule);
}

/** @param {number} by */
function travel(by) {
  history.move(by);
  refresh();
}

/**
 * Asks for the run of the present schedule.
 * @param {Goal} goal
 * @param {Schedule} [fresh] A schedule that was just made, and is taken back if it is refused.
 * @param {Problem[]} earlier Those that stay on show.
 */
async function refresh(goal = null, fresh = undefined, earlier = []) {
  const schedule = history.current;
  const other = [(!found.has(schedule) && history.peek(-1)) || [], [], schedule][beside.selectedIndex];
  closeMenu();
  main.ariaBusy = "true";
  [undo.disabled, redo.disabled, clear.disabled] = [!history.peek(-1), !history.peek(1), !schedule.length];
  const answer = await ask("run", { schedule, beside: other.join() === schedule.join() ? null : other }, runs.next());
  if (!answer) return;
  if (!("problems" in answer)) {
    if (answer.script !== start.script) return location.reload();
    nameSides(other.length === 0 && !answer.lists_steps);
    draw(answer, goal);
    complain([...earlier, ...answer.warnings], false);
  } else if (answer.is_of_run && fresh && history.retract(fresh)) {
    return refresh(null, undefined, answer.problems);
  } else {
    complain(answer.problems, true);
    if (answer.is_of_run) fill(listed, faults(schedule, null, edit));
  }
  main.ariaBusy = null;
}

/**
 * @param {Problem[]} all
 * @param {boolean} isStale Whether they keep the run from being what the files and the schedule give.
 */
function complain(all, isStale) {
  fill(problems, all.map(problem), isStale && shown && note("Under this is the last good run."));
  main.classList.toggle("stale", isStale);
  if (isStale) search.canShrink = false;
}

/**
 * @param {Shown} next
 * @param {Goal} goal
 */
function draw(next, goal) {
  unsaved = shown && shown.version !== next.version ? shown.run : undefined;
  shown = next;
  const { run } = next;
  run.parting = next.parting;
  if (typeof goal === "number") remember({ tick: goal });
  const hand = handFor(next, (fault) => edit([...history.current, JSON.stringify(fault)]), edit);
  const playback = new Playback(run, next.beside, playbacks.next(), hand);
  // The new player is short until it has been drawn, which would scroll the page.
  stage.style.minHeight = `${stage.offsetHeight}px`;
  requestAnimationFrame(() => (stage.style.minHeight = ""));
  const hadFocus = stage.contains(document.activeElement);
  fill(stage, playback.player.element);
  if (hadFocus) stage.focus({ preventScroll: true });
  const said = run.summary.split(/[,;] /);
  const about = next.about.split(", ").filter((part) => !said.includes(part)).join(", ");
  fill(top, header(start.title, badge(run.outcome), about ? `${run.summary} · ${about}` : run.summary, again));
  fill(judged, verdicts(next, unsaved, playback));
  fill(listed, faults(history.current, next, edit), playback.difference());
  fill(kept, takeAway(start, next));
  search.canShrink = run.outcome === "fail" && run.replay.faults.length > 0;
  if (goal === "crux") playback.showCrux();
}

addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z" || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  travel(event.shiftKey ? 1 : -1);
});

main.classList.add("lab");
fill(top, header(start.title, null, "", again));
fill(main, top, problems,
  html("aside", {}, search.element, card("faults", "Faults", html("div", { class: "actions" }, undo, redo, clear), listed, beside), judged, kept), stage);

for (let version = 0; ;) {
  const answer = await ask("saves", { version });
  if (!answer || "problems" in answer) {
    complain(answer?.problems ?? [], true);
    break;
  }
  ({ version } = answer);
  search.outdate();
  refresh();
}
