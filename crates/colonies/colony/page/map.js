// A colony at one tick: pawns, stacks, storage, and the holds between them.

import { strikePawn } from "page/colony/mail";
import { legend } from "page/dom";
import { sample } from "page/pen";
import { at } from "page/track";
import { letters } from "page/words";

/** @typedef {import("page/pen").Pen} Pen */

/** @type {Record<string, (pen: Pen) => void>} */
const AMENITIES = {
  F: (pen) => pen.circle(0.29).fill("card").stroke("dim").text("food", "dim", 0.18),
  B: (pen) => pen.square(0.27).fill("card").stroke("dim").text("bed", "dim", 0.18),
};

/** @type {(pen: Pen, quantity: number, capacity: number | null) => void} */
function pile(pen, quantity, capacity) {
  if (capacity === null) pen.square(0.27).fill(quantity ? "spark-soft" : "card").stroke("spark");
  else pen.path(-0.28, -0.26, -0.28, 0.26, 0.28, 0.26, 0.28, -0.26).fill(quantity ? "spark-soft" : "card").stroke("dim", 0.05);
  pen.text(quantity, "ink", 0.3);
}

/** @type {(pen: Pen, name: string, carrying: number) => void} */
function pawn(pen, name, carrying) {
  pen.circle(0.27).fill("cell").stroke("card").text(letters(name)[0] ?? "", "card", 0.3);
  if (carrying) pen.square(0.16, 0.26, -0.26).fill("spark-bright").text(carrying, "on-spark", 0.22, 0.26, -0.26);
}

/**
 * @param {Run<ColonyReplay>} run
 * @param {import("page/state").Cursor} cursor
 * @returns {import("page/board").Painter}
 */
export function colonyPainter({ replay }, cursor) {
  const amenities = replay.rows.flatMap((row, y) => [...row.matchAll(/[FB]/g)].map(({ 0: mark, index: x }) => ({ mark, x, y })));
  const things = () => spread(replay.pawns.flatMap(({ name, pose }) => {
    const now = at(pose, cursor.tick);
    const strike = (/** @type {Event} */ event) => strikePawn(event, cursor, name);
    return now ? [{ name, strike, tile: now.at.join(" "), x: now.at[0], y: now.at[1], carrying: now.carrying, isAlone: true }] : [];
  }));
  return {
    things,
    paint(pen) {
      const pawns = things();
      const taken = new Set(pawns.map(({ tile }) => tile));
      for (const { mark, x, y } of amenities) if (pen.at(x, y) && pen.isDetailed) AMENITIES[mark](pen);
      holds(pen, replay, cursor.tick);
      for (const { name, state } of replay.piles) {
        const now = at(state, cursor.tick);
        if (!now || !pen.at(...now.at)) continue;
        if (pen.isDetailed) pile(pen, now.quantity, now.capacity);
        else pen.speck(now.capacity === null ? "spark" : "spark-soft");
        if (!taken.has(now.at.join(" "))) pen.label(name);
      }
      for (const { name, x, y, carrying, isAlone } of pawns) {
        if (!pen.at(x, y)) continue;
        if (pen.isDetailed) pawn(pen, name, carrying);
        else pen.speck("cell");
        if (isAlone) pen.label(name);
        if (name === cursor.selected) pen.outline("pass");
      }
    },
  };
}

/**
 * Fans out the pawns that share a tile, so that none is hidden.
 * @template {{ tile: string, x: number, y: number, isAlone: boolean }} P
 * @param {P[]} pawns
 */
function spread(pawns) {
  /** @type {Map<string, P[]>} */
  const crowds = new Map();
  for (const one of pawns) crowds.get(one.tile)?.push(one) ?? crowds.set(one.tile, [one]);
  for (const crowd of [...crowds.values()].filter(({ length }) => length > 1)) {
    crowd.forEach((one, index) => {
      const aside = index / (crowd.length - 1) - 0.5;
      Object.assign(one, { x: one.x + aside * 0.5, y: one.y + aside * 0.3, isAlone: false });
    });
  }
  return pawns;
}

/** @type {(pen: Pen, replay: ColonyReplay, tick: number) => void} */
function holds(pen, { pawns, piles }, tick) {
  for (const { pose, holds } of pawns) {
    const from = at(pose, tick)?.at;
    for (const { stack, supply, cell, room } of at(holds, tick) ?? []) {
      for (const [index, amount] of [[stack, supply], [cell, room]]) {
        const to = at(piles[index].state, tick)?.at;
        if (!from || !to || !amount) continue;
        pen.at(...to);
        pen.path(0, 0, from[0] - to[0], from[1] - to[1]).stroke("matter", 0.04, true);
        pen.square(0.35).fill("floor").stroke("matter", 0.04, true);
      }
    }
  }
}

export const colonyLegend = () => legend([
  [sample((pen) => pawn(pen, "A", 0)), "pawn"],
  [sample((pen) => pile(pen, 5, null)), "stack"],
  [sample((pen) => pile(pen, 0, 9)), "storage"],
  [sample((pen) => pen.square(0.3).stroke("matter", 0.05, true)), "held for a pawn"],
  [sample(AMENITIES.F), "food"],
  [sample(AMENITIES.B), "bed"],
]);
