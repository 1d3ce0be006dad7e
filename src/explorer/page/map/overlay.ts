import { count, digits } from "../../../util/text.js";
import { el } from "../dom.js";
import type { Camera } from "./camera.js";
import { BOX_HEIGHT, type Box } from "./outline.js";
import { isVisible, READABLE_ZOOM } from "./painter.js";

/** A canvas is not accessible, so each visible box gets a transparent tree item for screen readers and tooltips. */
export function updateOverlay(
  tree: HTMLElement,
  camera: Camera,
  boxes: Box[],
  cursor: Box | undefined,
  selected: number,
) {
  const { zoom } = camera;
  const items = boxes
    .filter((box) => box === cursor || (zoom >= READABLE_ZOOM && isVisible(camera, box, 0)))
    .map((box) => {
      const size = box.open === undefined ? "" : `, ${count(box.weight, "URL")}`;
      const name = `${box.label}${size}${box.broken > 0 ? `, ${digits(box.broken)} broken` : ""}`;
      const item = el("div", {
        role: "treeitem",
        id: `box${box.key}`,
        title: name,
        "aria-label": name,
        "aria-level": box.level + 1,
        "aria-selected": !box.rest && box.item === selected,
        ...(box.open !== undefined && { "aria-expanded": box.open }),
      });
      item.style.left = `${box.x * zoom + camera.x}px`;
      item.style.top = `${(box.y - BOX_HEIGHT / 2) * zoom + camera.y}px`;
      item.style.width = `${box.width * zoom}px`;
      item.style.height = `${BOX_HEIGHT * zoom}px`;
      return item;
    });
  tree.replaceChildren(...items);
  if (cursor) tree.setAttribute("aria-activedescendant", `box${cursor.key}`);
  else tree.removeAttribute("aria-activedescendant");
}
