// A habitat's replay.

import { boards } from "page/board";
import { card, html, note } from "page/dom";
import { descent } from "page/habitat/descent";
import { inspector } from "page/habitat/inspector";
import { habitatPainter } from "page/habitat/map";
import { sequence } from "page/habitat/sequence";
import { mapLegend } from "page/habitat/shapes";
import { work } from "page/habitat/work";
import { log } from "page/log";
import { transport } from "page/transport";
import { grouped, sides } from "page/words";

/**
 * @param {Run<HabitatReplay>[]} runs
 * @param {import("page/state").Cursor} cursor
 * @returns {import("page/run").Player}
 */
export function player(runs, cursor) {
  const run = runs[runs.length - 1];
  const replays = runs.map(({ replay }) => replay);
  const { cells, stations, links, log: moments, log_cut } = run.replay;
  const names = new Set([...cells, ...stations].map(({ name }) => name));
  cursor.selected ??= run.parting?.who ?? cells[0]?.name ?? null;

  const element = html("div", { class: "replay" },
    transport(cursor, run),
    html("div", { class: "stage" },
      html("div", {},
        card("map", "Map", boards(runs, cursor, (one) => habitatPainter(one, cursor, run.parting ?? null)), mapLegend(run.replay)),
        replays.some(({ children }) => children.length > 0) && descent(replays, cursor),
        links.length > 0 && sequence(runs, cursor)),
      html("div", {},
        inspector(replays, cursor),
        card("log", runs.length > 1 ? `Events, ${sides[1]}` : "Events",
          log(() => moments, cursor, (name) => names.has(name)).element,
          log_cut !== null && note(`A page holds ${grouped(moments.length)} events, which end in tick ${log_cut}. For later ones, give --ticks ${log_cut}..`)))),
    work(replays, cursor));
  return { element, jump: (at, witnesses) => cursor.go(at ?? cursor.last, witnesses.find((name) => names.has(name))) };
}
