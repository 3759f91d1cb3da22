// A run in sentences, scrolled to the current tick.

import { fill, html, note } from "page/dom";
import { partition } from "page/track";

/** Only this many lines on each side of the tick are in the document. */
const REACH = 40;
const TROUBLES = ["fault", "failure", "failed", "exhausted", "refuse", "unusable", "interrupted"];

/**
 * @param {() => Moment[]} moments
 * @param {import("page/state").Cursor} cursor
 * @param {(name: string) => boolean} isSelectable
 */
export function log(moments, cursor, isSelectable) {
  const element = html("div", { class: "log" });

  /** @param {Moment} moment */
  function line({ at, who, event, detail }) {
    const when = at < cursor.tick ? "past" : at > cursor.tick ? "future" : "now";
    const click = () => cursor.go(at, isSelectable(who) ? who : cursor.selected);
    return html("button", { class: `${when} ${TROUBLES.includes(event) ? "trouble" : ""}`, tabindex: -1, click },
      html("span", { class: "when" }, String(at)), html("span", {}, html("strong", {}, who), ` ${detail}`));
  }

  function draw() {
    const all = moments();
    const now = partition(all.length, (index) => all[index].at < cursor.tick);
    const start = Math.max(0, now - REACH);
    const lines = all.slice(start, now + REACH).map(line);
    fill(element, lines.length ? lines : note("Nothing happens in these ticks."));
    element.scrollTop = (lines[now - start] ?? lines.at(-1))?.offsetTop - element.clientHeight / 4;
  }
  cursor.watch(draw);
  requestAnimationFrame(draw);
  return { element, draw };
}
