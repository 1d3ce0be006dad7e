import { clamp } from "../dom.js";

const MIN_ZOOM = 0.1;
const MAX_ZOOM = 3;
/** A press that moves less than this is a tap. */
const TAP_PIXELS = 6;

/** A point of the map shows at `point * zoom + (x, y)`. */
export class Camera {
  x = 0;
  y = 0;
  zoom = 1;
  width = 0;
  height = 0;

  pan(right: number, down: number): void {
    this.x += right;
    this.y += down;
  }

  /** Keeps what is at the given pixel in its place. */
  zoomBy(factor: number, atX = this.width / 2, atY = this.height / 2): void {
    const ratio = clamp(this.zoom * factor, MIN_ZOOM, MAX_ZOOM) / this.zoom;
    this.x = atX - (atX - this.x) * ratio;
    this.y = atY - (atY - this.y) * ratio;
    this.zoom *= ratio;
  }

  fit(width: number, height: number, margin: number, minZoom = MIN_ZOOM): void {
    const fitting = Math.min((this.width - 2 * margin) / width, (this.height - 2 * margin) / height);
    this.zoom = clamp(fitting, minZoom, 1.15);
    this.x = Math.max(margin, (this.width - width * this.zoom) / 2);
    this.y = Math.max(margin, (this.height - height * this.zoom) / 2);
  }

  /** Pans as little as possible to show a rectangle. If it is too large, its top right corner is shown. */
  include(left: number, top: number, right: number, bottom: number, margin: number): void {
    const { zoom } = this;
    this.x = Math.min(Math.max(this.x, margin - left * zoom), this.width - margin - right * zoom);
    this.y = Math.max(Math.min(this.y, this.height - margin - bottom * zoom), margin - top * zoom);
  }
}

interface Gestures {
  moved(): void;
  tapped(x: number, y: number): void;
  hovered(x: number, y: number): void;
}

/** Mouse, pen and fingers: drag or scroll to move, pinch or Ctrl and scroll to zoom. */
export function attachGestures(surface: HTMLElement, camera: Camera, on: Gestures): void {
  const pointers = new Map<number, { x: number; y: number }>();
  let travelled = 0;
  const locate = (event: MouseEvent) => {
    const { left, top } = surface.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  };

  surface.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    surface.setPointerCapture(event.pointerId);
    travelled = pointers.size > 0 ? TAP_PIXELS : 0;
    pointers.set(event.pointerId, locate(event));
  });
  surface.addEventListener("pointermove", (event) => {
    const now = locate(event);
    const before = pointers.get(event.pointerId);
    if (!before) return on.hovered(now.x, now.y);
    pointers.set(event.pointerId, now);
    travelled += Math.hypot(now.x - before.x, now.y - before.y);
    const other = [...pointers.values()].find((pointer) => pointer !== now);
    if (other) {
      const span = (from: typeof now) => Math.hypot(from.x - other.x, from.y - other.y) || 1;
      camera.zoomBy(span(now) / span(before), (before.x + other.x) / 2, (before.y + other.y) / 2);
    }
    camera.pan((now.x - before.x) / pointers.size, (now.y - before.y) / pointers.size);
    on.moved();
  });
  for (const type of ["pointerup", "pointercancel"] as const) {
    surface.addEventListener(type, (event) => pointers.delete(event.pointerId));
  }
  // A tap is handled on `click`. On `pointerup`, the click would then hit the details that the tap has opened.
  surface.addEventListener("click", (event) => {
    const { x, y } = locate(event);
    if (travelled < TAP_PIXELS) on.tapped(x, y);
  });
  surface.addEventListener("pointerleave", () => on.hovered(Number.NaN, Number.NaN));
  surface.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 32;
      const { x, y } = locate(event);
      // A touchpad's pinch arrives as a wheel with Ctrl.
      if (event.ctrlKey || event.metaKey) camera.zoomBy(Math.exp(-clamp(event.deltaY * unit, -25, 25) / 100), x, y);
      else camera.pan(-event.deltaX * unit, -event.deltaY * unit);
      on.moved();
    },
    { passive: false },
  );
}
