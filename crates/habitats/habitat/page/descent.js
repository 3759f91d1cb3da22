// Who built each child, and what was changed in it before its birth.

import { card, fill, html, note } from "page/dom";
import { grouped, runName } from "page/words";

/** With more children than this, only the selected cell and its own are listed. */
const CHILDREN_MAX = 12;

/**
 * @param {HabitatReplay[]} replays
 * @param {import("page/state").Cursor} cursor
 */
export function descent(replays, cursor) {
  const body = html("div", { class: "pair" });
  cursor.watch(() => fill(body, replays.map(({ children }, run) => {
    const isKin = (/** @type {BuiltChild} */ { name, parent }) => cursor.selected === name || cursor.selected === parent;
    const shown = children.length > CHILDREN_MAX ? children.filter(isKin).slice(0, CHILDREN_MAX) : children;
    return html("div", {},
      replays.length > 1 && html("h3", {}, runName(run)),
      html("ul", { class: "descent" }, shown.map((child) => life(child, children, cursor))),
      children.length === 0 && note("Nothing is built."),
      shown.length < children.length && note(`${shown.length} of ${grouped(children.length)} children. Select a builder or a child to see its own.`));
  })));
  return card("descent", "Descent", body);
}

/** @type {(child: BuiltChild, children: BuiltChild[], cursor: import("page/state").Cursor) => HTMLElement} */
function life(child, children, cursor) {
  /** @type {(tick: number, text: string) => HTMLElement} */
  const step = (tick, text) => html("li", { class: tick > cursor.tick && "future" },
    html("button", { class: "jump", click: () => cursor.go(tick, child.name) }, `tick ${tick}`), text);
  return html("li", { "data-child": child.name },
    html("p", {}, `${ancestors(child.name, children).join(" → ")} → `, html("strong", {}, child.name)),
    html("ol", {},
      child.edits.map(({ tick, rule, from, to, slot }) => step(tick, `rule ${rule + 1}: ${from} becomes ${to}, read from ${slot}`)),
      child.born === null ? html("li", { class: "future" }, "not born") : step(child.born, child.edits.length ? "born, as edited" : "born, as declared")));
}

/**
 * Those from whom a cell descends, the eldest first.
 * @type {(name: string, children: BuiltChild[]) => string[]}
 */
function ancestors(name, children) {
  const parents = new Map(children.map((child) => [child.name, child.parent]));
  const line = [];
  for (let elder = parents.get(name); elder !== undefined; elder = parents.get(elder)) line.push(elder);
  return line.reverse();
}
