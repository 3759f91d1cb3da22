// The selected cell or station: what it holds, remembers and hears, and the rule that fired.

import { card, fill, html, note, picker, table } from "page/dom";
import { strikeCell } from "page/habitat/faults";
import { between } from "page/habitat/messages";
import { at } from "page/track";
import { sides, spaced } from "page/words";

/**
 * @param {HabitatReplay[]} replays
 * @param {import("page/state").Cursor} cursor
 */
export function inspector(replays, cursor) {
  const { cells, stations } = replays[0];
  const names = [...cells, ...stations].map(({ name }) => name);
  const choice = picker("Cell or station", names, (index) => cursor.select(names[index]));
  const body = html("div");
  const head = replays.length > 1 ? ["", ...sides] : [];
  const crash = cursor.hand && html("button", { click: (/** @type {Event} */ event) => strikeCell(event, cursor, choice.value) }, "Crash…");
  cursor.watch(() => {
    const index = Math.max(0, names.indexOf(cursor.selected ?? ""));
    const columns = replays.map((replay) => facts(replay, index, cursor.tick));
    const rows = columns[0].map(([name], row) => {
      const values = columns.map((column) => column[row][1]);
      return [name, ...values.map((value, run) => {
        const before = columns[run][row][2] ?? value;
        return html("span", {}, before !== value && html("span", { class: "note", "data-before": name }, `${before} → `),
          html(value === values[0] ? "span" : "mark", { "data-fact": name }, value));
      })];
    });
    choice.selectedIndex = index;
    if (crash) crash.disabled = index >= cells.length;
    fill(body, table(head, rows), index < cells.length && program(replays, index, cursor.tick));
  });
  return card("inspector", "Selected", html("div", { class: "actions" }, crash, choice), body,
    note("What the turn changed reads “before → after”. Rules fire on the values before."));
}

/**
 * The name of each, its value at the end of the tick, and any that it had as the turn began.
 * @type {(replay: HabitatReplay, index: number, tick: number) => (string | undefined)[][]}
 */
function facts(replay, index, tick) {
  const cell = replay.cells[index];
  if (!cell) {
    const { kind, x, y, reading } = replay.stations[index - replay.cells.length];
    return [["at", `(${x}, ${y})`], [kind, at(reading, tick)?.text ?? ""]];
  }
  const [memory, turn, before] = [at(cell.memory, tick), at(cell.turn, tick), at(cell.before, tick)];
  const ticks = before ? [tick, tick - 1] : [tick];
  const whereabouts = ticks.map((one) => at(cell.place, one))
    .map((place) => (place ? `(${place[0]}, ${place[1]})${cell.mobile ? `, facing ${place[2]}` : ""}` : "not born yet"));
  const burdens = ticks.map((one) => at(cell.load, one))
    .map((load) => [load?.spark && `spark ${load.spark.id} (bit ${Number(load.spark.bit)})`, load?.material && "material"].filter(Boolean).join(", ") || "nothing");
  const rule = turn && (turn.rule === null ? "no rule" : `rule ${turn.rule + 1}`);
  // A slot that has no name of its own and that no rule mentions is only clutter.
  const isUsed = (/** @type {number} */ slot) =>
    cell.slots[slot] !== `m${slot}` || cell.rules.some((text) => text.includes(`m${slot}`));
  return [
    ["at", ...whereabouts],
    ...(cell.is_built ? [["built by", replay.children.find(({ name }) => name === cell.name)?.parent ?? "nobody yet"]] : []),
    ["carries", ...burdens],
    ["fired", turn?.failure ? `${rule}, failed: ${spaced(turn.failure)}` : (rule ?? "no turn")],
    ["inbox", inbox(replay, index, tick)],
    ...cell.slots.flatMap((slot, at) => (isUsed(at) ? [[slot, memory?.[at] ?? "–", before?.memory[at]]] : [])),
  ];
}

/** @type {(replay: HabitatReplay, index: number, tick: number) => string} */
function inbox({ links }, index, tick) {
  const messages = links.filter(({ to }) => to === index).flatMap((link) => between(link, tick, tick));
  const arrived = messages.filter(({ due, isLost }) => due === tick && !isLost);
  return arrived.map(({ link, bit, fate }) => `${bit} from ${link.port} (${fate})`).join(", ") || "empty";
}

/** @type {(replays: HabitatReplay[], index: number, tick: number) => HTMLElement} */
function program(replays, index, tick) {
  const own = replays[replays.length - 1];
  const [fired, usual] = [own, replays[0]].map(({ cells }) => at(cells[index].turn, tick)?.rule);
  const { name, rules, before } = own.cells[index];
  const reasons = at(before, tick)?.reasons ?? [];
  const edits = own.children.find((child) => child.name === name)?.edits.filter((edit) => edit.tick <= tick) ?? [];
  return html("ol", { class: "rules", "aria-label": "Program" }, rules.map((declared, rule) => {
    const changes = edits.filter((edit) => edit.rule === rule);
    return html("li", { class: rule === fired ? "fired" : rule === usual && "usual" }, html("code", {}, changes.at(-1)?.text ?? declared),
      changes.length > 0 && html("small", { class: "edited" }, `✎ was ${changes[0].from}`),
      rule === fired ? html("small", {}, "◀ fired") : rule === usual && html("small", {}, `◁ fires ${sides[0]}`),
      rule < reasons.length && html("span", { class: "because" }, `no: ${reasons[rule]}`));
  }));
}
