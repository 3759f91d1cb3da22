// Where the reader is. It is kept in the URL, so a link opens on the same moment.

import { clamp } from "page/words";

/** Browsers refuse a page that rewrites its URL in every frame. */
const URL_DELAY_MS = 120;

const read = () => new URLSearchParams(location.hash.slice(1));
let wanted = read();
let timer = 0;
addEventListener("hashchange", () => {
  clearTimeout(timer);
  wanted = read();
});

/** @param {string} key */
export const recall = (key) => wanted.get(key);

/** @param {Record<string, string | number | null>} entries */
export function remember(entries) {
  for (const [key, value] of Object.entries(entries)) {
    if (value === null) wanted.delete(key);
    else wanted.set(key, String(value));
  }
  clearTimeout(timer);
  timer = setTimeout(() => history.replaceState(null, "", `#${wanted}`), URL_DELAY_MS);
}

/** The tick and the selection that every part of one replay follows. */
export class Cursor {
  tick = 0;
  /** @type {string | null} The name of a cell, station, pawn or decision. */
  selected = null;
  /** @type {(() => void)[]} */
  #watchers = [];

  /**
   * @param {Replay[]} replays
   * @param {AbortSignal} signal Ends its listeners, when another replay takes its place.
   * @param {Hand | null} hand Only the lab has one.
   */
  constructor(replays, signal, hand) {
    this.hand = hand;
    this.first = Math.min(...replays.map((replay) => replay.first));
    this.last = Math.max(...replays.map((replay) => replay.last));
    this.signal = signal;
    const follow = () => this.#move(Number(recall("tick")) || 0, recall("select"));
    addEventListener("hashchange", follow, { signal });
    follow();
  }

  /**
   * @param {number} tick
   * @param {string | null} selected
   */
  #move(tick, selected) {
    this.tick = clamp(Math.round(tick), this.first, this.last);
    this.selected = selected;
    for (const watcher of this.#watchers) watcher();
  }

  /**
   * @param {number} tick
   * @param {string | null} selected
   */
  go(tick, selected = this.selected) {
    this.#move(tick, selected);
    remember({ tick: this.tick, select: selected });
  }

  /** @param {string} name */
  select(name) {
    this.#move(this.tick, name);
    remember({ select: name });
  }

  /** @param {() => void} watcher Called now, and after every move. */
  watch(watcher) {
    this.#watchers.push(watcher);
    watcher();
  }
}
