// A colony's replay: the map beside the negotiation.

import { boards } from "page/board";
import { mailCard, strikePawn } from "page/colony/mail";
import { colonyLegend, colonyPainter } from "page/colony/map";
import { card, fill, html, note, picker, table } from "page/dom";
import { log } from "page/log";
import { at } from "page/track";
import { transport } from "page/transport";
import { sides } from "page/words";

/** Of a larger colony, the table shows this many, from the selected pawn on. */
const PAWNS_LISTED_MAX = 12;

/** @typedef {import("page/state").Cursor} Cursor */

/**
 * @param {Run<ColonyReplay>[]} runs
 * @param {Cursor} cursor
 * @returns {import("page/run").Player}
 */
export function player(runs, cursor) {
  const run = runs[runs.length - 1];
  const { replay } = run;
  const suffix = runs.length > 1 ? `, ${sides[1]}` : "";
  const names = replay.pawns.map(({ name }) => name);
  const talk = replay.log.filter(({ event }) => !replay.details.includes(event));
  const everything = html("input", { type: "checkbox", change: () => negotiation.draw() });
  const negotiation = log(() => (everything.checked ? replay.log : talk), cursor, (name) => names.includes(name));

  const element = html("div", { class: "replay" },
    transport(cursor, run),
    html("div", { class: "stage" },
      html("div", {},
        card("map", "Map", boards(runs, cursor, (one) => colonyPainter(one, cursor)), colonyLegend()),
        cursor.hand && mailCard(replay, cursor, cursor.hand),
        card("pawns", `Pawns${suffix}`, roster(replay, names, cursor))),
      html("div", {},
        card("negotiation", `Negotiation${suffix}`, negotiation.element,
          html("label", { class: "note" }, everything, " Show holds and dispatches too")))));
  return { element, jump: (at, witnesses) => cursor.go(at ?? cursor.last, witnesses.find((name) => names.includes(name))) };
}

/** @type {(replay: ColonyReplay, names: string[], cursor: Cursor) => HTMLElement[]} */
function roster({ pawns, piles }, names, cursor) {
  const body = html("div");
  const choice = picker("Pawn", names, (index) => cursor.select(names[index]));

  /** @param {Pawn} pawn */
  function row({ name, pose, needs, agreement, holds }) {
    const [now, [food, rest] = [0, 0]] = [at(pose, cursor.tick), at(needs, cursor.tick)];
    const held = (at(holds, cursor.tick) ?? []).map(({ stack, supply, cell, room, expires }) =>
      `${supply ? `${supply} of ${piles[stack].name}, ` : ""}room for ${room} in ${piles[cell].name}, until tick ${expires}`);
    return [
      html(name === cursor.selected ? "mark" : "span", {}, name),
      `${now?.doing}${now?.carrying ? ` ${now.carrying}` : ""}`, String(food), String(rest),
      at(agreement, cursor.tick) ?? "–", held.join("; ") || "–",
    ];
  }

  cursor.watch(() => {
    choice.selectedIndex = Math.max(0, names.indexOf(cursor.selected ?? ""));
    const start = Math.max(0, Math.min(choice.selectedIndex, pawns.length - PAWNS_LISTED_MAX));
    const rows = pawns.slice(start, start + PAWNS_LISTED_MAX).map(row);
    fill(body, table(["pawn", "doing", "food", "rest", "agreement", "holds"], rows, [2, 3]),
      rows.length < pawns.length && note(`${rows.length} of ${pawns.length}. Select another to see it.`));
  });
  const withdraw = cursor.hand && html("button", { click: (/** @type {Event} */ event) => strikePawn(event, cursor, names[choice.selectedIndex]) }, "Withdraw…");
  return [html("div", { class: "actions" }, withdraw, choice), body];
}
