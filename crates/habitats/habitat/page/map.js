// A habitat at one tick.

import { strikeCell, strikeMessage } from "page/habitat/faults";
import { between } from "page/habitat/messages";
import { STATIONS, cell, signal } from "page/habitat/shapes";
import { at } from "page/track";

/** @typedef {import("page/pen").Pen} Pen */
/** @typedef {{ name: string, x: number, y: number } | undefined} Spot Nothing, for a cell not yet born. */

/** Messages keep to the right of their link, in tiles, so that those going opposite ways pass. */
const KEEP_RIGHT = 0.13;
/** A message whose middle is this far below that of a tile would cover its name. */
const NAME_BAND = [0.135, 0.66];

/**
 * @param {Run<HabitatReplay>} run
 * @param {import("page/state").Cursor} cursor
 * @param {Parting | null} parting
 * @returns {import("page/board").Painter}
 */
export function habitatPainter({ replay }, cursor, parting) {
  /** Indexed as links index their ends. @type {() => Spot[]} */
  const spots = () => [
    ...replay.cells.map(({ name, place }) => {
      const where = at(place, cursor.tick);
      return where && { name, x: where[0], y: where[1] };
    }),
    ...replay.stations,
  ];
  let isNamed = false;
  return {
    things() {
      const all = spots();
      const flying = cursor.hand ? flights(replay, cursor.tick, all, isNamed) : [];
      return [
        ...all.flatMap((spot, index) => (spot ? { ...spot, strike: (/** @type {Event} */ event) => index < replay.cells.length && strikeCell(event, cursor, spot.name) } : [])),
        ...flying.map(({ x, y, message }) => ({ x, y, strike: (/** @type {Event} */ event) => strikeMessage(event, cursor, message) })),
      ];
    },
    paint(pen) {
      const all = spots();
      ({ isNamed } = pen);
      if (pen.isDetailed) links(pen, replay, cursor.tick, all);
      things(pen, replay, cursor.tick, all);
      messages(pen, replay, cursor.tick, all);
      for (const { a, b } of at(replay.closed, cursor.tick) ?? []) {
        const [dx, dy] = [Math.abs(a.y - b.y) * 0.45, Math.abs(a.x - b.x) * 0.45];
        if (pen.at((a.x + b.x) / 2, (a.y + b.y) / 2)) pen.path(-dx, -dy, dx, dy).stroke("fail", 0.1);
      }
      const isOn = (/** @type {string | null} */ name) => {
        const spot = all.find((one) => one?.name === name);
        return spot && pen.at(spot.x, spot.y);
      };
      if (isOn(cursor.selected)) pen.outline("pass");
      if (parting?.at === cursor.tick && isOn(parting.who)) pen.outline("fail", true);
    },
  };
}

/** @type {(pen: Pen, replay: HabitatReplay, tick: number, spots: Spot[]) => void} */
function links(pen, replay, tick, spots) {
  for (const link of replay.links) {
    const [from, to] = [spots[link.from], spots[link.to]];
    if (!from || !to || Math.hypot(to.x - from.x, to.y - from.y) > 1 || !pen.at(from.x, from.y)) continue;
    pen.path(0, 0, to.x - from.x, to.y - from.y).stroke("wire", 0.04, !at(link.enabled, tick));
  }
}

/** @type {(pen: Pen, replay: HabitatReplay, tick: number, spots: Spot[]) => void} */
function things(pen, replay, tick, spots) {
  const cells = pen.isDetailed ? spots.slice(0, replay.cells.length) : [];
  const taken = new Set(cells.map((spot) => `${spot?.x} ${spot?.y}`));
  for (const { kind, name, x, y, bit, reading } of replay.stations) {
    const now = pen.at(x, y) && at(reading, tick);
    if (!now) continue;
    if (!pen.isDetailed) {
      pen.speck(kind === "beacon" && now.off ? "fail" : "spark-soft", 1);
      continue;
    }
    STATIONS[kind](pen, now, bit);
    if (!taken.has(`${x} ${y}`)) pen.label(name);
    taken.add(`${x} ${y}`);
  }
  for (const { name, mobile, place, load } of replay.cells) {
    const where = at(place, tick);
    if (!where || !pen.at(where[0], where[1])) continue;
    if (pen.isDetailed) {
      cell(pen, mobile, where[2], at(load, tick));
      pen.label(name);
    } else {
      pen.speck("cell");
      if (at(load, tick)?.spark) pen.speck("spark-bright", 0.45);
    }
  }
}

/** @type {(pen: Pen, replay: HabitatReplay, tick: number, spots: Spot[]) => void} */
function messages(pen, replay, tick, spots) {
  for (const { x, y, isLostNow, message: { bit, isStruck } } of flights(replay, tick, spots, pen.isNamed)) {
    if (!pen.at(x, y)) continue;
    if (!pen.isDetailed) pen.speck(isLostNow ? "fail" : "pass", 0.35);
    else if (isLostNow) pen.cross(isStruck ? 0.12 : 0.08, isStruck ? "fail" : "dim");
    else signal(pen, bit, isStruck);
  }
}

/**
 * Where each message is that is under way at `tick`, or is lost in it.
 * @param {HabitatReplay} replay
 * @param {number} tick
 * @param {Spot[]} spots
 * @param {boolean} isNamed Whether the map has names for them to keep clear of.
 */
function flights(replay, tick, spots, isNamed) {
  return replay.links.flatMap((link) => {
    const [from, to] = [spots[link.from], spots[link.to]];
    if (!from || !to) return [];
    const [dx, dy] = [to.x - from.x, to.y - from.y];
    const aside = KEEP_RIGHT / (Math.hypot(dx, dy) || 1);
    return between(link, tick, tick).flatMap((message) => {
      const { sent, due, end, isLost, isAdrift } = message;
      const isLostNow = isLost && !isAdrift && tick === end;
      if (tick >= end && !isLostNow) return [];
      const share = isLostNow ? 0.5 : 0.3 + (0.4 * (tick - sent + 0.5)) / (due - sent);
      const [x, y] = [from.x + dx * share - dy * aside, from.y + dy * share + dx * aside];
      const isInBand = isNamed && y % 1 > NAME_BAND[0] && y % 1 < NAME_BAND[1];
      // Below the name it has no room to advance, so it moves outwards.
      const spot = isInBand ? { x: x - 4 * dy * aside * (share - 0.3), y: Math.floor(y) + NAME_BAND[1] } : { x, y };
      return [{ ...spot, isLostNow, message }];
    });
  });
}
