// The reader's hand: what a model's page calls to let them change the run that is shown.

import { card, fill, html, note } from "page/dom";
import { deedItem, openMenu, spotOf } from "page/lab/menu";
import { Latest, ask } from "page/lab/server";
import { grouped } from "page/words";

/** While a run plays, nobody is choosing. */
const SETTLE_MS = 40;
const LISTED_MAX = 200;

/**
 * @param {Shown} shown
 * @param {(fault: object) => void} add Adds a fault to the schedule.
 * @param {(schedule: Schedule, tick: number | null) => void} replace Plays another schedule, from that tick.
 * @returns {Hand}
 */
export function handFor({ schedule, lists_steps }, add, replace) {
  const menus = new Latest();

  /** @type {(before: Schedule, at: number, choice: OpenChoice, label?: string) => HTMLElement} */
  const button = (before, at, { entry, sentence, is_fault }, label = sentence) =>
    html("button", { class: is_fault && "fault", click: () => replace([...before, entry], lists_steps ? at + 1 : null) }, label);

  return {
    offer(event, title, deeds) {
      openMenu(spotOf(event), title, deeds.map((deed) => deedItem(deed, add)));
    },

    async branch(event, title, at, labelOf) {
      const spot = spotOf(event);
      const answer = await ask("choices", { schedule, at }, menus.next());
      if (!answer) return;
      if ("problems" in answer) return openMenu(spot, title, [note(answer.problems[0].message)]);
      const items = answer.open.flatMap((choice) => {
        const label = labelOf(JSON.parse(choice.entry));
        return label ? [button(answer.before, at, choice, label)] : [];
      });
      openMenu(spot, title, items.length ? items : [note("Nothing can happen to it at that step.")]);
    },

    choices(cursor) {
      const [list, questions] = [html("div", { class: "choices" }), new Latest()];
      let [timer, asked] = [0, NaN];

      /** @type {(at: number, signal: AbortSignal) => Promise<void>} */
      async function load(at, signal) {
        const answer = await ask("choices", { schedule, at }, AbortSignal.any([signal, cursor.signal]));
        if (!answer) return;
        list.inert = false;
        if ("problems" in answer) return void fill(list, note(answer.problems[0].message));
        const { before, open } = answer;
        const [free, faults] = [false, true].map((wanted) => open.filter(({ is_fault }) => is_fault === wanted));
        fill(list, open.length === 0 && note("Nothing more can happen here."),
          free.slice(0, LISTED_MAX).map((choice) => button(before, at, choice)),
          faults.length > 0 && html("h3", {}, "Faults"), faults.slice(0, LISTED_MAX).map((choice) => button(before, at, choice)),
          Math.max(free.length, faults.length) > LISTED_MAX && note(`Of ${grouped(open.length)}, only the first ${LISTED_MAX} of each sort are listed.`));
      }
      cursor.watch(() => {
        if (cursor.tick === asked) return;
        asked = cursor.tick;
        list.inert = true;
        clearTimeout(timer);
        timer = setTimeout(load, SETTLE_MS, asked, questions.next());
      });
      return card("choices", lists_steps ? "Choose the next step" : "Add a fault", list);
    },
  };
}
