// The schedules that the reader has made, for undo. The tab keeps them, so a reload loses nothing.

const KEPT_MAX = 200;

export class History {
  /** @type {Schedule[]} */
  #all;
  #place = 0;

  /** @param {Schedule} first */
  constructor(first) {
    [this.#all, this.#place] = JSON.parse(sessionStorage.getItem(location.search) ?? "null") ?? [[first], 0];
    addEventListener("pagehide", () => sessionStorage.setItem(location.search, JSON.stringify([this.#all, this.#place])));
  }

  get current() {
    return this.#all[this.#place];
  }

  /** @param {number} by -1 for what an undo would give, and 1 for a redo. @returns {Schedule | undefined} */
  peek(by) {
    return this.#all[this.#place + by];
  }

  /** @param {number} by */
  move(by) {
    if (this.peek(by)) this.#place += by;
  }

  /** @param {Schedule} schedule */
  push(schedule) {
    if (schedule.join() === this.current.join()) return;
    this.#all = [...this.#all.slice(0, this.#place + 1), schedule].slice(-KEPT_MAX);
    this.#place = this.#all.length - 1;
  }

  /** Forgets `schedule`, if it was the last to be pushed, and says whether it did. @param {Schedule} schedule */
  retract(schedule) {
    if (this.#all.at(-1) !== schedule || this.#place === 0) return false;
    this.#all.pop();
    this.#place = this.#all.length - 1;
    return true;
  }
}
