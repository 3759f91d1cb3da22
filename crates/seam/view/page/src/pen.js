// Drawing on a canvas in tiles, with the colours of the style sheet.

import { html } from "page/dom";
import { shortened } from "page/words";

/** Below this many pixels to a tile, things have no names, and then no digits. */
const NAMED_TILE_MIN = 38;
const DETAILED_TILE_MIN = 20;
const KEY_SIZE = 28;

export class Pen {
  /** Pixels to a tile, and where the map's corner is. */
  size = 1;
  left = 0;
  top = 0;
  /** The pixel that shapes are centred on. */
  #x = 0;
  #y = 0;
  /** @type {Map<string, string>} Kept for one picture, since the colour scheme may change. */
  #colours = new Map();

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {number} width
   * @param {number} height
   */
  constructor(canvas, width, height) {
    this.width = width;
    this.height = height;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.context.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(this.context, { textAlign: "center", textBaseline: "middle", lineCap: "round", lineJoin: "round" });
  }

  /** @type {(size: number, left: number, top: number) => void} */
  begin(size, left, top) {
    Object.assign(this, { size, left, top });
    this.#colours.clear();
    this.context.clearRect(0, 0, this.width, this.height);
  }

  get isDetailed() {
    return this.size >= DETAILED_TILE_MIN;
  }

  get isNamed() {
    return this.size >= NAMED_TILE_MIN;
  }

  /** @param {string} name A custom property of the style sheet, without its dashes. */
  colour(name) {
    if (!this.#colours.has(name)) this.#colours.set(name, getComputedStyle(document.body).getPropertyValue(`--${name}`));
    return this.#colours.get(name) ?? "";
  }

  /**
   * Centres the shapes that follow on a tile, and says whether that is in view.
   * @type {(x: number, y: number) => boolean}
   */
  at(x, y) {
    const { size } = this;
    this.#x = this.left + (x + 0.5) * size;
    this.#y = this.top + (y + 0.5) * size;
    return this.#x > -size && this.#y > -size && this.#x < this.width + size && this.#y < this.height + size;
  }

  /** The whole of a thing, where tiles are too small for its shape. @param {string} colour */
  speck(colour, scale = 0.8) {
    const side = Math.max(2, this.size * scale);
    this.context.fillStyle = this.colour(colour);
    this.context.fillRect(this.#x - side / 2, this.#y - side / 2, side, side);
  }

  /** An arc clockwise from the top, or a whole circle. @param {number} radius */
  circle(radius, dx = 0, dy = 0, share = 1) {
    const { context, size } = this;
    context.beginPath();
    context.arc(this.#x + dx * size, this.#y + dy * size, radius * size, -Math.PI / 2, (2 * share - 0.5) * Math.PI);
    return this;
  }

  /** @param {number} half */
  square(half, dx = 0, dy = 0) {
    const { context, size } = this;
    context.beginPath();
    context.roundRect(this.#x + (dx - half) * size, this.#y + (dy - half) * size, 2 * half * size, 2 * half * size, half * size * 0.3);
    return this;
  }

  /** @param {number[]} points Pairs of x and y. */
  path(...points) {
    this.context.beginPath();
    for (let at = 0; at < points.length; at += 2) {
      this.context.lineTo(this.#x + points[at] * this.size, this.#y + points[at + 1] * this.size);
    }
    return this;
  }

  /** @param {string} colour */
  fill(colour) {
    this.context.fillStyle = this.colour(colour);
    this.context.fill();
    return this;
  }

  /** @param {string} colour */
  stroke(colour, width = 0.035, isDashed = false) {
    const { context } = this;
    context.strokeStyle = this.colour(colour);
    context.lineWidth = Math.max(1, width * this.size);
    context.setLineDash(isDashed ? [context.lineWidth * 1.5, context.lineWidth * 2.5] : []);
    context.stroke();
    return this;
  }

  /** @type {(half: number, colour: string) => void} */
  cross(half, colour) {
    this.path(-half, -half, half, half, 0, 0, -half, half, half, -half).stroke("card", 0.13).stroke(colour, 0.07);
  }

  /** @type {(text: string | number, colour: string, scale?: number, dx?: number, dy?: number) => void} */
  text(text, colour, scale = 0.26, dx = 0, dy = 0) {
    const { context, size } = this;
    context.font = `700 ${scale * size}px system-ui, sans-serif`;
    context.fillStyle = this.colour(colour);
    context.fillText(String(text), this.#x + dx * size, this.#y + (dy + 0.015) * size, size * 0.5);
  }

  /** A name along the foot of the tile: its last word, if the whole does not fit. @param {string} name */
  label(name) {
    const { context, size } = this;
    if (!this.isNamed) return;
    context.font = `${Math.min(11, size * 0.21)}px system-ui, sans-serif`;
    const shown = context.measureText(name).width < size ? name : shortened(name.split(/[-_ ]/).at(-1) || name, 14);
    context.fillStyle = this.colour("ink");
    context.fillText(shown, this.#x, this.#y + size * 0.39, size - 2);
  }

  /** Outlines the tile, however small tiles are. @param {string} colour */
  outline(colour, isDashed = false) {
    this.square(Math.max(0.48, 7 / this.size)).stroke(colour, 2 / this.size, isDashed);
  }
}

/**
 * A legend's sample, painted by the same code as the map.
 * @param {(pen: Pen) => void} paint
 */
export function sample(paint) {
  const canvas = html("canvas", { "aria-hidden": "true" });
  const pen = new Pen(canvas, KEY_SIZE, KEY_SIZE);
  const draw = () => {
    pen.begin(KEY_SIZE * 1.25, -KEY_SIZE / 8, -KEY_SIZE / 8);
    pen.at(0, 0);
    paint(pen);
  };
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
  draw();
  return canvas;
}
