import { STATES } from "../../../core/records.js";
import { digits } from "../../../util/text.js";
import { type SiteData, stateOf } from "../site.js";
import type { Camera } from "./camera.js";
import type { Hierarchy } from "./hierarchy.js";
import { BOX_HEIGHT, type Box } from "./outline.js";

const SECTION_COLOURS = 6;
const COLOURS = [...STATES, "text", "muted", "line", "edge", "card", "page", "accent"] as const;
/** Below this zoom text is not legible, and is left out. */
export const READABLE_ZOOM = 0.4;
/** The width reserved at a box's right end for its plus or minus. */
export const TOGGLE_WIDTH = 24;
const INSET = 22;

export interface Scene {
  boxes: Box[];
  hierarchy: Hierarchy;
  camera: Camera;
  /** The selected item, and the parts that hold it. */
  selected: number;
  trail: Set<number>;
  hovered: Box | undefined;
  cursor: Box | undefined;
}

/** Draws the boxes in sight, joined by bands as wide as the parts are large. */
export class Painter {
  readonly #site: SiteData;
  readonly #context: CanvasRenderingContext2D;
  #colour = {} as Record<(typeof COLOURS)[number], string>;
  #sections: string[] = [];
  #family = "sans-serif";
  readonly #letters = new Map<string, number>();

  constructor(site: SiteData, canvas: HTMLCanvasElement) {
    const context = canvas.getContext("2d");
    if (!context) throw new Error("This browser cannot draw on a canvas.");
    this.#site = site;
    this.#context = context;
    this.readTheme();
  }

  /** The colours are those of style/theme.css. A canvas cannot read `light-dark()`, so an element resolves each. */
  readTheme(): void {
    const sample = document.body.appendChild(document.createElement("i"));
    const read = (name: string) => {
      sample.style.color = `var(--${name})`;
      return getComputedStyle(sample).color;
    };
    for (const name of COLOURS) this.#colour[name] = read(name);
    this.#sections = Array.from({ length: SECTION_COLOURS }, (_, index) => read(`section-${index}`));
    this.#family = getComputedStyle(sample).fontFamily;
    sample.remove();
  }

  /** The preferred width of a box. */
  measure(box: Box): number {
    return Math.ceil(INSET + this.#width(box.label) + this.#trailerWidth(box) + 2);
  }

  paint(scene: Scene): void {
    const context = this.#context;
    const { camera, boxes } = scene;
    const scale = context.canvas.width / camera.width;
    context.resetTransform();
    context.clearRect(0, 0, context.canvas.width, context.canvas.height);
    context.setTransform(scale * camera.zoom, 0, 0, scale * camera.zoom, scale * camera.x, scale * camera.y);
    context.textBaseline = "middle";
    const largest = boxes[0]?.weight ?? 1;
    for (const box of boxes) {
      if (!box.parent) continue;
      // A long list would send thousands of bands through the view, so those to far-off leaves are left out.
      const near = isVisible(camera, box, camera.height) || (box.open && box.children.length > 0);
      const across = box.x * camera.zoom + camera.x > 0 && box.parent.x * camera.zoom + camera.x < camera.width;
      if (near && across) this.#band(scene, box.parent, box, largest);
    }
    for (const box of boxes) if (isVisible(camera, box, 0)) this.#box(scene, box);
  }

  #hue({ hierarchy }: Scene, box: Box): string {
    if (box.item < 0 || !hierarchy.inside[box.item] || (box.rest && box.section < 0)) return this.#colour.skipped;
    return this.#sections[Math.max(0, box.section) % SECTION_COLOURS];
  }

  #band(scene: Scene, from: Box, to: Box, largest: number): void {
    const context = this.#context;
    const left = from.x + from.width;
    const middle = (left + to.x) / 2;
    const onTrail = !to.rest && scene.trail.has(to.item);
    context.beginPath();
    context.moveTo(left, from.y);
    context.bezierCurveTo(middle, from.y, middle, to.y, to.x, to.y);
    // External links may far outnumber the site's pages, and must not dominate the map.
    const widest = Math.min(scene.hierarchy.inside[from.item] ? 18 : 6, largest / 2);
    context.lineWidth = Math.max(onTrail ? 2 : 1.25, widest * Math.min(1, to.weight / largest) ** 0.6);
    context.strokeStyle = this.#hue(scene, to);
    context.globalAlpha = onTrail ? 0.9 : 0.38;
    context.stroke();
    context.globalAlpha = 1;
  }

  #box(scene: Scene, box: Box): void {
    const context = this.#context;
    const colour = this.#colour;
    const { x, y, width } = box;
    const state = !box.rest && box.item < this.#site.size ? stateOf(this.#site, box.item) : undefined;
    const holder = box.open !== undefined && !box.rest;
    const hue = state === "broken" ? colour.broken : this.#hue(scene, box);
    const selected = !box.rest && box.item === scene.selected;
    const tinted = holder || state === "broken";

    this.#shape(x, y, width, BOX_HEIGHT, 7);
    context.fillStyle = box.rest ? colour.page : colour.card;
    context.fill();
    if (tinted || box === scene.hovered) {
      context.globalAlpha = (tinted ? 0.11 : 0) + (box === scene.hovered ? 0.1 : 0);
      context.fillStyle = hue;
      context.fill();
    }
    context.globalAlpha = tinted && !selected ? 0.55 : 1;
    context.lineWidth = selected ? 2 : 1;
    context.strokeStyle = selected ? colour.accent : tinted ? hue : colour.edge;
    context.setLineDash(box.rest || state === "redirect" ? [4, 3] : []);
    context.stroke();
    context.setLineDash([]);
    context.globalAlpha = 1;
    if (box === scene.cursor) {
      this.#shape(x - 3, y, width + 6, BOX_HEIGHT + 6, 10);
      context.lineWidth = 2;
      context.strokeStyle = colour.text;
      context.stroke();
    }
    if (scene.camera.zoom < READABLE_ZOOM) return;

    if (!box.rest) {
      // A round mark is a node, in the colour of its state; a square one is a folder without a page.
      this.#shape(x + 8, y, 8, 8, state ? 4 : 1.5);
      context.fillStyle = state ? colour[state] : hue;
      context.fill();
    }
    const label = this.#shorten(box.label, width - INSET - this.#trailerWidth(box));
    this.#text(label, x + INSET, y, box.rest || state === "skipped" ? colour.muted : colour.text, "left");
    this.#trailer(box, hue);
  }

  /** From the right: the plus or minus, the size, and how many are broken. */
  #trailer(box: Box, hue: string): void {
    if (box.open === undefined) return;
    const context = this.#context;
    const { y } = box;
    let right = box.x + box.width - TOGGLE_WIDTH;
    context.fillStyle = box.rest ? this.#colour.muted : hue;
    context.fillRect(right + 7, y - 0.75, 9, 1.5);
    if (!box.open) context.fillRect(right + 10.75, y - 4.5, 1.5, 9);
    const size = sizeOf(box);
    this.#text(size, right, y, this.#colour.muted, "right");
    if (box.broken === 0) return;
    const broken = digits(box.broken);
    const width = this.#width(broken) + 10;
    right -= size ? this.#width(size) + 6 : 0;
    this.#shape(right - width, y, width, 17, 8.5);
    context.fillStyle = this.#colour.broken;
    context.fill();
    this.#text(broken, right - 5, y, this.#colour.card, "right");
  }

  #trailerWidth(box: Box): number {
    if (box.open === undefined) return 10;
    return TOGGLE_WIDTH + this.#width(sizeOf(box)) + 10 + (box.broken > 0 ? this.#width(digits(box.broken)) + 16 : 0);
  }

  #shape(x: number, middle: number, width: number, height: number, radius: number): void {
    this.#context.beginPath();
    this.#context.roundRect(x, middle - height / 2, width, height, radius);
  }

  #text(text: string, x: number, y: number, colour: string, align: CanvasTextAlign): void {
    this.#context.font = `13px ${this.#family}`;
    this.#context.textAlign = align;
    this.#context.fillStyle = colour;
    this.#context.fillText(text, x, y + 0.5);
  }

  /** Adds up cached character widths, because `measureText` is too slow for a list of 100,000 labels. */
  #width(text: string): number {
    let width = 0;
    for (const letter of text) {
      let known = this.#letters.get(letter);
      if (known === undefined) {
        this.#context.font = `13px ${this.#family}`;
        known = this.#context.measureText(letter).width;
        this.#letters.set(letter, known);
      }
      width += known;
    }
    return width;
  }

  /** Cuts out the middle, as names of one folder tend to share their start. */
  #shorten(text: string, room: number): string {
    if (this.#width(text) <= room) return text;
    const letters = [...text];
    let [start, end] = ["", ""];
    let left = room - this.#width("…");
    for (let turn = 0; ; turn++) {
      const letter = (turn % 3 === 1 ? letters.shift() : letters.pop()) ?? "";
      left -= this.#width(letter);
      if (left < 0 || letter === "") return `${start}…${end}`;
      if (turn % 3 === 1) start += letter;
      else end = letter + end;
    }
  }
}

/** "12 more" needs no size beside it when each of the twelve is one node, and nor does a part that is all broken. */
function sizeOf(box: Box): string {
  const size = digits(box.weight);
  return box.broken === box.weight || (box.rest && box.label.startsWith(`${size} `)) ? "" : size;
}

export function isVisible(camera: Camera, box: Box, margin: number): boolean {
  const left = box.x * camera.zoom + camera.x;
  const middle = box.y * camera.zoom + camera.y;
  const reach = margin + BOX_HEIGHT * camera.zoom;
  return (
    middle > -reach &&
    middle < camera.height + reach &&
    left < camera.width + margin &&
    left + box.width * camera.zoom > -margin
  );
}
