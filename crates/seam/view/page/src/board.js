// A map on a canvas, with zoom, drag and click. Habitats and colonies paint their own things on it.

import { ARROWS, badge, html, onWidth } from "page/dom";
import { Pen } from "page/pen";
import { clamp, runName } from "page/words";

const TILE_MAX = 84;
const HEIGHT_MAX = 440;
const HEIGHT_MIN = 120;
const GRID_TILE_MIN = 12;
/** A press that moves further than this many pixels is a drag. */
const SLOP = 4;
/** How many pixels from a thing a click still finds it, where tiles are tiny. */
const REACH = 12;
/** How many pixels an arrow key pans. */
const PAN = 60;

/** The tile at the middle of the view. It outlasts a replay, as the place does. */
const lens = { zoom: 1, x: 0, y: 0 };

/** @typedef {import("page/state").Cursor} Cursor */
/**
 * One with no name cannot be selected. `strike` opens the lab's menu on it.
 * @typedef {{ name?: string, x: number, y: number, strike?: (event: Event) => void }} Thing
 */
/**
 * @typedef {object} Painter
 * @property {(pen: Pen) => void} paint
 * @property {() => Thing[]} things What can be selected, the topmost first.
 */

/**
 * One map for each run. They zoom and move together.
 * @template {HabitatReplay | ColonyReplay} F
 * @param {Run<F>[]} runs
 * @param {Cursor} cursor
 * @param {(run: Run<F>) => Painter} painter
 */
export function boards(runs, cursor, painter) {
  const { rows } = runs[0].replay;
  const middle = { zoom: 1, x: rows[0].length / 2, y: rows.length / 2 };
  if (lens.zoom === 1 || lens.x > rows[0].length || lens.y > rows.length) Object.assign(lens, middle);
  const ground = new Ground(rows);
  const redraw = () => all.forEach((board) => board.draw());
  const all = runs.map((run) => new Board(ground, cursor, painter(run), redraw, run === runs.at(-1)));
  cursor.watch(redraw);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw, { signal: cursor.signal });

  const zoom = (/** @type {number} */ factor) => {
    const chosen = all[all.length - 1].painter.things().find(({ name }) => name === cursor.selected);
    if (chosen && lens.zoom === 1) Object.assign(lens, { x: chosen.x + 0.5, y: chosen.y + 0.5 });
    lens.zoom = clamp(lens.zoom * factor, 1, Math.max(2, ground.width / 4, ground.height / 4));
    if (lens.zoom === 1) Object.assign(lens, middle);
    redraw();
  };
  return [
    html("div", { class: "tools" },
      html("button", { "aria-label": "Zoom out", click: () => zoom(1 / 2) }, "−"),
      html("button", { "aria-label": "Zoom in", click: () => zoom(2) }, "+")),
    pair(runs, all.map((board) => board.element)),
  ];
}

/**
 * One element for each run, side by side and named if there are two.
 * @param {Run[]} runs
 * @param {Element[]} elements
 */
export const pair = (runs, elements) =>
  html("div", { class: "pair" }, elements.map((element, index) =>
    html("div", {}, runs.length > 1 && html("h3", {}, runName(index), badge(runs[index].outcome)), element)));

/** The walls, at one pixel to a tile, so that the largest map costs one copy to draw. */
class Ground {
  #image = html("canvas");
  #colour = "";

  /** @param {string[]} rows */
  constructor(rows) {
    this.width = this.#image.width = rows[0].length;
    this.height = this.#image.height = rows.length;
    const pixels = new ImageData(this.width, this.height);
    rows.forEach((row, y) => {
      for (let x = 0; x < row.length; x++) if (row[x] === "#") pixels.data[4 * (y * row.length + x) + 3] = 255;
    });
    this.#image.getContext("2d")?.putImageData(pixels, 0, 0);
  }

  /** @param {Pen} pen */
  paint(pen) {
    const { context, size, left, top } = pen;
    const walls = /** @type {CanvasRenderingContext2D} */ (this.#image.getContext("2d"));
    if (this.#colour !== pen.colour("wall")) {
      walls.globalCompositeOperation = "source-in";
      walls.fillStyle = this.#colour = pen.colour("wall");
      walls.fillRect(0, 0, this.width, this.height);
    }
    context.fillStyle = pen.colour("floor");
    context.fillRect(left, top, this.width * size, this.height * size);
    context.imageSmoothingEnabled = size < 1;
    context.drawImage(this.#image, left, top, this.width * size, this.height * size);
    if (size < GRID_TILE_MIN) return;
    context.fillStyle = pen.colour("card");
    for (let x = left % size; x < pen.width; x += size) context.fillRect(x - 0.5, 0, 1, pen.height);
    for (let y = top % size; y < pen.height; y += size) context.fillRect(0, y - 0.5, pen.width, 1);
  }
}

class Board {
  canvas = html("canvas", { role: "img", tabindex: 0, "aria-label": "The map at this tick. When it is zoomed, the arrow keys pan it." });
  element = html("div", { class: "board" }, this.canvas);
  /** @type {Pen | null} */
  #pen = null;

  /**
   * @param {Ground} ground
   * @param {Cursor} cursor
   * @param {Painter} painter
   * @param {() => void} redraw
   * @param {boolean} isOwn Whether it is of the run that the lab changes.
   */
  constructor(ground, cursor, painter, redraw, isOwn) {
    this.ground = ground;
    this.painter = painter;
    onWidth(this.element, (width) => {
      const height = clamp(ground.height * Math.min(TILE_MAX, width / ground.width), HEIGHT_MIN, HEIGHT_MAX);
      this.#pen = new Pen(this.canvas, width, Math.round(height));
      this.draw();
    });

    /** @type {(dx: number, dy: number) => void} */
    const pan = (dx, dy) => {
      if (lens.zoom === 1 || !this.#pen) return;
      lens.x = clamp(lens.x + dx / this.#pen.size, 0, ground.width);
      lens.y = clamp(lens.y + dy / this.#pen.size, 0, ground.height);
      redraw();
    };
    this.canvas.addEventListener("keydown", (event) => {
      if (lens.zoom === 1 || !Object.hasOwn(ARROWS, event.key)) return;
      event.preventDefault();
      pan(PAN * ARROWS[event.key][0], PAN * ARROWS[event.key][1]);
    });
    let dragged = 0;
    this.canvas.addEventListener("pointerdown", () => (dragged = 0));
    this.canvas.addEventListener("pointermove", (event) => {
      if (!event.buttons) return void (this.canvas.title = this.#find(event)?.name ?? "");
      dragged += Math.hypot(event.movementX, event.movementY);
      pan(-event.movementX, -event.movementY);
    });
    this.canvas.addEventListener("click", (event) => {
      const thing = dragged <= SLOP ? this.#find(event) : undefined;
      if (thing?.name) cursor.select(thing.name);
      if (isOwn) thing?.strike?.(event);
    });
  }

  /** @param {MouseEvent} event */
  #find({ offsetX, offsetY }) {
    const pen = this.#pen;
    if (!pen) return undefined;
    let [nearest, least] = [/** @type {Thing | undefined} */ (undefined), Math.max(REACH, pen.size * 0.6)];
    for (const thing of this.painter.things()) {
      const distance = Math.hypot(pen.left + (thing.x + 0.5) * pen.size - offsetX, pen.top + (thing.y + 0.5) * pen.size - offsetY);
      if (distance < least) [nearest, least] = [thing, distance];
    }
    return nearest;
  }

  draw() {
    const { ground } = this;
    const pen = this.#pen;
    if (!pen) return;
    const size = lens.zoom * Math.min(TILE_MAX, pen.width / ground.width, pen.height / ground.height);
    this.canvas.classList.toggle("zoomed", lens.zoom > 1);
    pen.begin(size, pen.width / 2 - lens.x * size, pen.height / 2 - lens.y * size);
    ground.paint(pen);
    this.painter.paint(pen);
  }
}
