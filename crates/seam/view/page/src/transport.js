// Play, pause, step, scrub and speed, by mouse and by keyboard.

import { html, picker, svg } from "page/dom";
import { clamp } from "page/words";

/** In ticks per second. */
const SPEEDS = [1, 2, 4, 8, 16, 60, 240];
const SPEED_AT_FIRST = 2;
const STRIDE = 10;
const ICONS = {
  start: "M3 3h2v10H3zM13 3v10L6 8z",
  back: "M10 2l1.5 1.5L7 8l4.5 4.5L10 14 4 8z",
  play: "M4 2l10 6-10 6z",
  pause: "M3 2h4v12H3zM9 2h4v12H9z",
  forward: "M6 2L4.5 3.5 9 8l-4.5 4.5L6 14l6-6z",
  end: "M11 3h2v10h-2zM3 3v10l7-5z",
};

/** @type {Element | null} A control that has the focus only because it was clicked does not get Space. */
let clicked = null;
addEventListener("pointerdown", ({ target }) => (clicked = target instanceof Element ? target.closest("button, select, summary") : null));
/** It outlasts a replay, as the place does. */
let chosenSpeed = SPEED_AT_FIRST;

/** @param {keyof typeof ICONS} name */
const icon = (name) => svg("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));

/** @typedef {import("page/state").Cursor} Cursor */

/**
 * @param {Cursor} cursor
 * @param {Run} run Its highlights, failures and first difference are marked on the scrubber.
 */
export function transport(cursor, run) {
  const { first, last } = cursor;
  const speed = picker("Speed", SPEEDS.map((rate) => `${rate} / s`), (index) => (chosenSpeed = index));
  speed.selectedIndex = chosenSpeed;
  speed.title = "Ticks per second (+ and −)";
  const play = html("button", { class: "play", title: "Play or pause (space)", click: () => player.toggle() });
  const player = new Player(cursor, () => SPEEDS[speed.selectedIndex], (isPlaying) => {
    play.replaceChildren(icon(isPlaying ? "pause" : "play"));
    play.ariaLabel = isPlaying ? "Pause" : "Play";
  });
  const seek = (/** @type {number} */ tick) => {
    player.pause();
    cursor.go(tick);
  };
  /** @type {(name: keyof typeof ICONS, label: string, key: string, tick: () => number) => HTMLElement} */
  const button = (name, label, key, tick) =>
    html("button", { "aria-label": label, title: `${label} (${key})`, click: () => seek(tick()) }, icon(name));
  const slider = html("input", { type: "range", min: first, max: last, "aria-label": "Tick" });
  slider.addEventListener("input", () => seek(slider.valueAsNumber));
  const readout = html("output", { id: "tick", "aria-live": "off", style: `min-width: ${2 * String(last).length + 8}ch` });
  cursor.watch(() => {
    slider.valueAsNumber = cursor.tick;
    readout.textContent = `${run.replay.unit} ${cursor.tick} / ${last}`;
  });

  const hasten = (/** @type {number} */ by) => {
    speed.selectedIndex = chosenSpeed = clamp(speed.selectedIndex + by, 0, SPEEDS.length - 1);
  };
  listen(cursor.signal, {
    " ": () => player.toggle(),
    ArrowLeft: (stride) => seek(cursor.tick - stride),
    ArrowRight: (stride) => seek(cursor.tick + stride),
    Home: () => seek(first),
    End: () => seek(last),
    "+": () => hasten(1),
    "=": () => hasten(1),
    "-": () => hasten(-1),
  });
  return html("div", { class: "transport", role: "group", "aria-label": "Playback" },
    html("div", { class: "buttons" },
      button("start", "To the start", "Home", () => first),
      button("back", "Step back", "←", () => cursor.tick - 1),
      play,
      button("forward", "Step forward", "→", () => cursor.tick + 1),
      button("end", "To the end", "End", () => last)),
    html("div", { class: "scrubber" }, slider, marks(cursor, run)), readout, speed);
}

/**
 * @param {AbortSignal} signal
 * @param {Record<string, (stride: number) => void>} keys
 */
function listen(signal, keys) {
  /** @param {KeyboardEvent} event */
  function isOurs({ key, target, ctrlKey, metaKey, altKey }) {
    if (key === "Tab") clicked = null;
    if (ctrlKey || metaKey || altKey || !Object.hasOwn(keys, key) || !(target instanceof Element) || target.closest("[popover]")) return false;
    if (key !== " ") return !target.matches("select");
    return target === clicked || target.matches(".transport *, :not(select, button, summary, [type=checkbox])");
  }
  addEventListener("keydown", (event) => {
    if (event.defaultPrevented || !isOurs(event)) return;
    event.preventDefault();
    keys[event.key](event.shiftKey ? STRIDE : 1);
  }, { signal });
  // Some browsers press a button as Space comes up.
  addEventListener("keyup", (event) => isOurs(event) && event.preventDefault(), { signal });
}

/**
 * @param {Cursor} cursor
 * @param {Run} run
 */
function marks({ first, last }, { highlights, verdicts, parting }) {
  /** @type {(at: number | undefined, sign: string, kind: string, title: string) => HTMLElement | false} */
  const mark = (at, sign, kind, title) => at !== undefined && at >= first && at <= last &&
    html("span", { class: kind, title, style: `left: ${(100 * (at - first)) / (last - first || 1)}%` }, sign);
  return html("div", { class: "marks", "aria-hidden": "true" },
    highlights.map(({ at, who, detail }) => mark(at, "•", "", `${who} ${detail}`)),
    mark(parting?.at, "≠", "fail", "The first difference"),
    verdicts.map(({ at, id, result }) => result === "fail" && mark(at, "✕", "fail", `${id} fails`)));
}

class Player {
  #frame = 0;

  /**
   * @param {Cursor} cursor
   * @param {() => number} rate
   * @param {(isPlaying: boolean) => void} show
   */
  constructor(cursor, rate, show) {
    this.cursor = cursor;
    this.rate = rate;
    this.show = show;
    cursor.signal.addEventListener("abort", () => this.pause());
    show(false);
  }

  pause() {
    cancelAnimationFrame(this.#frame);
    if (this.#frame) this.show(false);
    this.#frame = 0;
  }

  toggle() {
    if (this.#frame) return this.pause();
    const { cursor } = this;
    if (cursor.tick === cursor.last) cursor.go(cursor.first);
    let [before, owed] = [performance.now(), 0];
    const advance = (/** @type {number} */ now) => {
      // A hidden tab gets no frames, and should not skip ahead on its return.
      owed += (clamp(now - before, 0, 250) * this.rate()) / 1000;
      before = now;
      if (owed >= 1) cursor.go(cursor.tick + Math.floor(owed));
      owed %= 1;
      this.#frame = requestAnimationFrame(advance);
      if (cursor.tick === cursor.last) this.pause();
    };
    this.#frame = requestAnimationFrame(advance);
    this.show(true);
  }
}
