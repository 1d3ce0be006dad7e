import { clamp, el } from "../dom.js";
import type { Model } from "../model.js";
import { attachGestures, Camera } from "./camera.js";
import { type Hierarchy, TOP } from "./hierarchy.js";
import { BOX_HEIGHT, type Box, layOutBoxes, Outline, ROW } from "./outline.js";
import { updateOverlay } from "./overlay.js";
import { Painter, READABLE_ZOOM, TOGGLE_WIDTH } from "./painter.js";

const MARGIN = 16;
const NARROW = 560;
/** The accessibility overlay is rebuilt once the map has been still for this long. */
const SETTLE_MS = 80;

/** The canvas, and what the pointer and the keys do on it. */
export class MapView {
  readonly #canvas = el("canvas", { "aria-hidden": true });
  readonly #tree = el("div", { role: "tree", "aria-label": "Map of the site", tabindex: 0 });
  readonly element = el("div", { class: "surface" }, this.#canvas, this.#tree);
  readonly #model: Model;
  readonly #painter: Painter;
  readonly #camera = new Camera();
  #outline: Outline;
  #boxes: Box[] = [];
  #extent = { width: 0, height: 0 };
  /** The gap between columns. */
  #gap = 0;
  #trail = new Set<number>();
  #cursor: Box | undefined;
  #hovered: Box | undefined;
  /** Work that waits until the map is in sight, so that typing a search does not pay for it. */
  #pending = { overview: true, reveal: false };
  #frame = 0;
  #settle = 0;

  constructor(model: Model, hierarchy: Hierarchy) {
    this.#model = model;
    this.#painter = new Painter(model.site, this.#canvas);
    this.#outline = new Outline(hierarchy);
    attachGestures(this.#tree, this.#camera, {
      moved: () => this.#draw(),
      tapped: (x, y) => this.#tap(x, y),
      hovered: (x, y) => {
        const box = this.#boxAt(x, y);
        if (box === this.#hovered) return;
        this.#hovered = box;
        this.#paintSoon();
      },
    });
    this.#tree.addEventListener("keydown", (event) => {
      if (!event.ctrlKey && !event.metaKey && !event.altKey && this.#press(event.key)) event.preventDefault();
    });
    for (const type of ["focus", "blur"]) this.#tree.addEventListener(type, () => this.#paintSoon());
    new ResizeObserver(() => this.#resize()).observe(this.element);
    const retheme = () => {
      this.#painter.readTheme();
      this.#paintSoon();
    };
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", retheme);
    new MutationObserver(retheme).observe(document.documentElement, { attributeFilter: ["data-theme"] });
    model.on(["select"], (from) => {
      this.#pending.reveal = from !== "map";
      this.#applyPending();
    });
  }

  /** Returns to the overview of a hierarchy. */
  restart(hierarchy: Hierarchy): void {
    this.#outline = new Outline(hierarchy);
    this.#pending = { overview: true, reveal: true };
    this.#applyPending();
  }

  zoom(factor: number): void {
    this.#camera.zoomBy(factor);
    this.#draw();
  }

  fit(): void {
    this.#camera.fit(this.#extent.width, this.#extent.height, MARGIN);
    this.#draw();
  }

  #resize(): void {
    const { clientWidth: width, clientHeight: height } = this.element;
    if (width === 0 || height === 0) return;
    const camera = this.#camera;
    const shrunk = width < camera.width || height < camera.height;
    Object.assign(camera, { width, height });
    this.#canvas.width = Math.round(width * devicePixelRatio);
    this.#canvas.height = Math.round(height * devicePixelRatio);
    this.#applyPending();
    // The details have opened, and must not cover what was just chosen and unfolded.
    if (shrunk && this.#cursor && this.#model.selected >= 0) {
      this.#includeParts(this.#cursor);
      this.#moveTo(this.#cursor);
    }
    // Sizing clears a canvas, so waiting for the next frame would flicker.
    this.#paint();
  }

  #applyPending(): void {
    const camera = this.#camera;
    const { selected } = this.#model;
    const { hierarchy } = this.#outline;
    if (this.element.clientWidth === 0 || camera.width === 0) return;
    if (this.#pending.overview) {
      hierarchy.weigh(this.#model);
      const narrow = camera.width < NARROW;
      const columns = narrow ? 2 : Math.max(3, Math.floor(camera.width / 230));
      this.#outline.overview(this.#rows(1), columns);
      this.#gap = 0;
      this.#layOut();
      this.#gap = clamp((camera.width - this.#extent.width) / columns, narrow ? 32 : 56, 140);
      this.#layOut();
      this.#cursor = this.#boxes[0];
      camera.fit(this.#extent.width, this.#extent.height, MARGIN, 0.8);
    }
    if (this.#pending.reveal && selected >= 0 && this.#outline.reveal(selected)) {
      this.#layOut();
      this.#moveTo(this.#boxes.find((box) => box.key === selected));
    }
    this.#pending = { overview: false, reveal: false };
    this.#trail = new Set();
    for (let item = selected; item !== TOP; item = hierarchy.tree.parent[item]) this.#trail.add(item);
    this.#draw();
  }

  #rows(zoom: number): number {
    return Math.max(8, Math.floor((this.#camera.height - 2 * MARGIN) / (ROW * zoom)) - 1);
  }

  #layOut(): void {
    const narrow = this.#camera.width < NARROW;
    const widthOf = (box: Box) => clamp(this.#painter.measure(box), 72, narrow ? 220 : 270);
    this.#boxes = this.#outline.boxes();
    this.#extent = layOutBoxes(this.#boxes, widthOf, this.#gap);
    this.#hovered = undefined;
  }

  #toggle(box: Box): void {
    if (box.open === undefined) return;
    const camera = this.#camera;
    const index = this.#boxes.indexOf(box);
    this.#outline.toggle(box, this.#rows(camera.zoom));
    this.#layOut();
    // The box that replaces this one in reading order stays under the pointer.
    const now = this.#boxes[index];
    camera.pan((box.x - now.x) * camera.zoom, (box.y - now.y) * camera.zoom);
    this.#includeParts(now);
    this.#cursor = now;
    this.#draw();
  }

  #includeParts({ children }: Box): void {
    const [first, last] = [children[0], children.at(-1)];
    if (last) this.#camera.include(first.x, first.y - ROW / 2, last.x + last.width, last.y + ROW / 2, MARGIN);
  }

  #isNode(box: Box): boolean {
    return !box.rest && box.item < this.#model.site.size;
  }

  /** A first click on a node selects it and shows what it holds; only a second, or one on the minus, folds it. */
  #activate(box: Box): void {
    const selects = this.#isNode(box) && box.item !== this.#model.selected;
    this.#cursor = box;
    if (!selects || !box.open) this.#toggle(box);
    if (selects) this.#model.select(box.item, "map");
  }

  #tap(x: number, y: number): void {
    const box = this.#boxAt(x, y);
    if (!box) return;
    const onToggle = (x - this.#camera.x) / this.#camera.zoom > box.x + box.width - TOGGLE_WIDTH;
    if (onToggle && box.open !== undefined) this.#toggle(box);
    else this.#activate(box);
  }

  #boxAt(pixelX: number, pixelY: number): Box | undefined {
    const x = (pixelX - this.#camera.x) / this.#camera.zoom;
    const y = (pixelY - this.#camera.y) / this.#camera.zoom;
    return this.#boxes.find((box) => Math.abs(y - box.y) <= ROW / 2 && x >= box.x && x <= box.x + box.width);
  }

  /** Handles the keys of a tree view, and returns false for any other key. */
  #press(key: string): boolean {
    const box = this.#cursor;
    if (!box) return false;
    const boxes = this.#boxes;
    const step = (by: number) => this.#moveTo(boxes[clamp(boxes.indexOf(box) + by, 0, boxes.length - 1)]);
    const actions: Record<string, (() => void) | undefined> = {
      ArrowDown: () => step(1),
      ArrowUp: () => step(-1),
      PageDown: () => step(15),
      PageUp: () => step(-15),
      End: () => step(boxes.length),
      Home: () => step(-boxes.length),
      ArrowRight: () => (box.open ? this.#moveTo(box.children[0]) : this.#toggle(box)),
      ArrowLeft: () => (box.open ? this.#toggle(box) : this.#moveTo(box.parent)),
      Enter: () => this.#activate(box),
      " ": () => this.#toggle(box),
      "+": () => this.zoom(1.25),
      "=": () => this.zoom(1.25),
      "-": () => this.zoom(0.8),
      "0": () => this.fit(),
    };
    actions[key]?.();
    return actions[key] !== undefined;
  }

  #moveTo(box: Box | undefined): void {
    if (!box) return;
    const camera = this.#camera;
    this.#cursor = box;
    if (camera.zoom < READABLE_ZOOM) camera.zoomBy(1 / camera.zoom);
    camera.include(box.x, box.y - 2 * BOX_HEIGHT, box.x + box.width, box.y + 2 * BOX_HEIGHT, MARGIN);
    this.#draw();
  }

  #draw(): void {
    // A corner of the map always stays in sight, so that it cannot be lost.
    const camera = this.#camera;
    camera.x = clamp(camera.x, 60 - this.#extent.width * camera.zoom, camera.width - 60);
    camera.y = clamp(camera.y, 60 - this.#extent.height * camera.zoom, camera.height - 60);
    this.#paintSoon();
    clearTimeout(this.#settle);
    this.#settle = window.setTimeout(
      () => updateOverlay(this.#tree, camera, this.#boxes, this.#cursor, this.#model.selected),
      SETTLE_MS,
    );
  }

  #paintSoon(): void {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.#paint();
    });
  }

  #paint(): void {
    this.#painter.paint({
      boxes: this.#boxes,
      hierarchy: this.#outline.hierarchy,
      camera: this.#camera,
      selected: this.#model.selected,
      trail: this.#trail,
      hovered: this.#hovered,
      cursor: this.#tree.matches(":focus-visible") ? this.#cursor : undefined,
    });
  }
}
