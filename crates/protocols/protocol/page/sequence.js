// A lane for each node and a row for each step, with an arrow from each send to its arrival or loss.

import { fill, html, legend, onWidth, pressable, svg } from "page/dom";
import { strikeMessage, strikeNode } from "page/protocol/faults";
import { clamp, shortened } from "page/words";

const ROW = 46;
const GUTTER = 36;
const LANE_MIN = 105;
const LETTER = 6.7;
/** A long run is drawn this many steps at a time. */
const WINDOW = 200;

/**
 * @param {ProtocolReplay} replay
 * @param {import("page/state").Cursor} cursor
 * @param {Hand | null} hand
 */
export function sequence({ lanes, rows, arrows }, cursor, hand) {
  const names = [...new Set([...lanes.map(({ name }) => name), ...arrows.map(({ src }) => src)])];
  const element = html("div", { class: "sequence", tabindex: 0 });
  const band = svg("rect", { class: "now", x: 0, width: "100%", height: ROW });
  let [start, lane] = [-1, 0];
  const origin = rows[0]?.at ?? 0;
  const x = (/** @type {string} */ name) => GUTTER + (names.indexOf(name) + 0.5) * lane;
  const y = (/** @type {number} */ at) => (at - origin - start + 0.5) * ROW;
  const fit = (/** @type {string} */ text, room = lane - 12) => shortened(text, Math.max(4, Math.floor(room / LETTER)));

  /**
   * Its line and its label, which is drawn over every line.
   * @param {ProtocolArrow} message
   * @param {number} end The last step drawn.
   */
  function arrow(message, end) {
    const { src, dest, body, late, sent, ended, fate, is_extra } = message;
    const [x1, y1, y2] = [x(src), y(sent), y(ended ?? end + 0.4) + (ended === sent ? ROW / 3 : 0)];
    const x2 = src === dest ? x1 + (fate === "arrived" ? 0 : lane / 4) : x1 + (x(dest) - x1) * (fate === "arrived" ? 1 : 0.6);
    const side = src === dest ? 1 : Math.sign(x1 - x2);
    const tip = fate === "arrived" ? x2 + 7 * side : x2;
    const path = src === dest ? `M${x1} ${y1}C${x1 + lane / 3} ${y1} ${x1 + lane / 3} ${y2} ${tip} ${y2}` : `M${x1} ${y1}L${tip} ${y2}`;
    const text = JSON.stringify(body);
    const remark = fate === "lost" ? "lost " : is_extra ? (late ? "copy " : "forged ") : late ? "late " : "";
    const room = src === dest ? lane - 20 : Math.max(Math.abs(x2 - x1), lane * 0.8) - 20;
    // One that is lost as it is sent has its sender's own words on the near side.
    const [way, rise] = ended === sent && src !== dest ? [-side, -4] : [side, 12];
    const line = svg("g", { class: `arrow ${fate} ${late || is_extra ? "late" : ""}` },
      svg("title", {}, `${remark}${text} from ${src} to ${dest}`),
      svg("path", { d: path, "marker-end": fate === "arrived" && "url(#head)" }),
      hand && ended !== sent && svg("path", { class: "reach", d: path, ...pressable(`${text} from ${src} to ${dest}`, (event) => strikeMessage(event, hand, message)) }),
      fate === "lost" && svg("path", { class: "cross", d: `M${x2 - 5} ${y2 - 5}l10 10m0 -10l-10 10` }));
    const place = { class: "body", x: x2 + 12 * way, y: y2 - rise, "text-anchor": way > 0 ? "start" : "end" };
    const label = svg("text", place, fit(remark + text, way === side ? room : lane * 0.9 - 12));
    return { line, label: ended !== null && label };
  }

  /** @param {ProtocolRow} row */
  function event({ at, kind, node, is_fault, is_failure, label, facts, sentence }) {
    const sign = { timer: "timer ", timeout: "timer ", crash: "↯ ", kill: "■ " }[kind] ?? "";
    const centre = node === null ? GUTTER + (names.length * lane) / 2 : x(node);
    const told = facts.map(([fact]) => `${is_failure ? "✕" : "◆"} ${fact}`).join(" ") || (is_failure ? "✕ fails" : "");
    return svg("g", { class: `step ${is_fault ? "fault" : ""}`, "data-step": at, click: () => cursor.go(at) },
      svg("title", {}, sentence),
      svg("text", { class: "number", x: GUTTER - 6, y: y(at) + 4 }, `${is_fault ? "! " : ""}${at}`),
      node === null && label !== "" && svg("path", { class: "divide", d: `M${GUTTER} ${y(at)}h${names.length * lane}` }),
      node !== null && svg("circle", { cx: centre, cy: y(at), r: 5 }),
      label !== "" && svg("text", { class: "label", x: centre, y: y(at) - 10 }, fit(sign + label, node === null ? 2 * lane : lane)),
      told !== "" && svg("text", { class: `fact ${is_failure ? "broke" : ""}`, x: centre, y: y(at) + 19 }, fit(told)));
  }

  /** Nothing can strike a node until all have started. @param {string} name */
  const reach = (name) => hand && pressable(`The node ${name}`, (event) => strikeNode(event, hand, name, Math.max(cursor.tick, lanes.length)));

  function draw() {
    const shown = rows.slice(start, start + WINDOW);
    const [first, last] = [origin + start, origin + start + shown.length - 1];
    const [width, height] = [GUTTER + names.length * lane, shown.length * ROW + 6];
    const end = (/** @type {string} */ name) =>
      Math.min(height, y(lanes.find((one) => one.name === name)?.holdings.find((one) => one.is_killed)?.at ?? Infinity));
    const drawn = arrows.filter(({ sent, ended }) => sent <= last && (ended ?? last) >= first).map((one) => arrow(one, last));
    fill(element,
      svg("svg", { class: "heads", width, height: 30 }, names.map((name) => svg("text", { x: x(name), y: 20, ...reach(name) }, fit(name)))),
      svg("svg", { width, height, role: hand ? "group" : "img", "aria-label": "Who sent what to whom, step by step" },
        svg("marker", { id: "head", viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto" },
          svg("path", { d: "M0 0L8 4L0 8z" })),
        band,
        names.map((name) => svg("path", { class: "lane", d: `M${x(name)} 0V${Math.max(0, end(name))}` })),
        shown.map(({ at, sentence }) => svg("rect", { class: "row", x: 0, y: y(at) - ROW / 2, width: "100%", height: ROW, click: () => cursor.go(at) }, svg("title", {}, sentence))),
        drawn.map(({ line }) => line),
        drawn.map(({ label }) => label),
        shown.map(event)));
  }

  function follow(isResized = false) {
    if (!lane) return;
    const place = cursor.tick - origin;
    const wanted = clamp((Math.floor(place / (WINDOW / 2) - 0.5) * WINDOW) / 2, 0, Math.max(0, rows.length - WINDOW));
    if (wanted !== start || isResized) {
      start = wanted;
      draw();
    }
    const top = y(cursor.tick) - ROW / 2;
    band.setAttribute("y", String(top));
    element.scrollTop = clamp(element.scrollTop, top + 3 * ROW - element.clientHeight, top - ROW);
  }
  onWidth(element, (width) => {
    lane = Math.max(LANE_MIN, Math.floor((width - GUTTER) / names.length));
    follow(true);
  });
  cursor.watch(follow);
  return element;
}

export function sequenceLegend() {
  const sample = (/** @type {string} */ kind) =>
    svg("svg", { width: 26, height: 10 }, svg("g", { class: `arrow ${kind}` }, svg("path", { d: kind === "lost" ? "M0 5h21m-4 -4l8 8m0 -8l-8 8" : "M0 5h26" })));
  return legend([
    [sample("arrived"), "arrives"], [sample("arrived late"), "late, a copy or forged"], [sample("lost"), "lost"],
    [sample("in_flight"), "still in flight"], [html("b", {}, "◆"), "a fact"], [html("b", {}, "!"), "a fault"],
  ]);
}
