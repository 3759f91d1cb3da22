// A run in sentences, scrolled to the current tick.

import { fill, html, note } from "page/dom";
import { partition } from "page/track";
import { counted } from "page/words";

/** Only this many lines on each side of the tick are in the document, until more are asked for. */
const REACH = 40;
const MORE = 500;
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

  /** @type {(start: number, end: number) => HTMLElement[]} The lines of the moments between these. */
  function show(start, end) {
    const all = moments();
    const lines = all.slice(start, end).map(line);
    /** @type {(count: number, word: string, start: number, end: number, first: number) => HTMLElement | false} */
    const more = (count, word, from, to, first) => count > 0 && html("button", { class: "more", click() {
      const revealed = show(from, to)[first - from];
      revealed.focus({ preventScroll: true });
      element.scrollTop = revealed.offsetTop - element.clientHeight / 2;
    } }, `${counted(count, `${word} event`)}…`);
    fill(element,
      more(start, "earlier", Math.max(0, start - MORE), end, start - 1),
      lines.length ? lines : note("Nothing happens in these ticks."),
      more(all.length - end, "later", start, end + MORE, end));
    return lines;
  }

  function draw() {
    const all = moments();
    const now = partition(all.length, (index) => all[index].at < cursor.tick);
    const start = Math.max(0, now - REACH);
    const lines = show(start, now + REACH);
    if (element.isConnected) element.scrollTop = (lines[now - start] ?? lines.at(-1))?.offsetTop - element.clientHeight / 4;
  }
  cursor.watch(draw);
  requestAnimationFrame(draw);
  return { element, draw };
}
