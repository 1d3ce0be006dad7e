import { type Element, findOutermost, isElement, labelOf, type Node, neighbor } from "../tree.js";

/** An image that a script loads later has a placeholder in `src`, so the attributes for that script come first. */
const SOURCES = ["data-src", "data-lazy-src", "data-original", "data-srcset", "data-lazy-srcset", "src", "srcset"];
const IMAGE_URL = /^[^\s{?]+\.(?:avif|gif|jpe?g|png|svg|webp)(?:\?\S*)?$/i;
const PLACEHOLDER = /^data:|(?:^|\/)(?:blank|spacer|placeholder|transparent|pixel|loading)\.(?:gif|png|svg)$/;
const SPACER = /(?:^|\/)(?:blank|spacer|transparent|pixel)\.gif$/;
const MAX_PICTURE_SOURCES = 20;

/** A URL of a `srcset` and its descriptor. The URL may hold commas, but does not end in one. */
export const SRCSET_CANDIDATE = /([^\s,](?:\S*[^\s,])?)(?:,|\s+([^,]*)|$)/g;

/** Returns the URL of the largest candidate. */
function largestOf(srcset: string): string {
  let [best, bestSize] = ["", -1];
  for (const [, url, descriptor] of srcset.matchAll(SRCSET_CANDIDATE)) {
    const size = Number.parseFloat(descriptor) || 1;
    if (size > bestSize) [best, bestSize] = [url, size];
  }
  return best;
}

function sourceOf(element: Element): string | undefined {
  for (const name of SOURCES) {
    const value = element.attribute(name)?.trim();
    // Each script for lazy loading has its own name for the attribute.
    if (name === "src" && !(value && !PLACEHOLDER.test(value))) {
      const lazy = element.attributes.find(
        (one, at, all) => at % 2 === 1 && all[at - 1].startsWith("data-") && IMAGE_URL.test(one),
      );
      if (lazy && !element.attribute("srcset")) return lazy;
    }
    if (value && !value.startsWith("data:")) return name.endsWith("set") ? largestOf(value) : value;
  }
  return undefined;
}

/** Puts the address that an image ends up with in its `src`. */
export function useRealSource(image: Element): void {
  const siblings = image.parent?.name === "picture" ? image.parent.children.slice(0, MAX_PICTURE_SOURCES) : [];
  const source = [image, ...siblings.filter(isElement)].map(sourceOf).find(Boolean) ?? "";
  // A style sheet draws the arrow of a fold on such an image, and the others only take up room.
  if (SPACER.test(source) && /^(|closed|open)$/i.test(image.attribute("alt")?.trim() ?? "")) image.clear();
  else if (source !== image.attribute("src")) image.attributes = ["src", source, ...image.attributes];
}

/** Shows the image in a `<noscript>`, in place of the lazy one beside it if there is one. */
export function useFallbackImage(noscript: Element, siblings: readonly Node[], index: number): void {
  const images = (root: Element) => (root.name === "img" ? [root] : findOutermost(root, ({ name }) => name === "img"));
  const [image] = labelOf(noscript) === "" ? images(noscript) : [];
  if (!image) return;
  noscript.become("span");
  for (const step of [-1, 1] as const) {
    const other = neighbor(siblings, index, step);
    const [lazy] = other && isElement(other) && labelOf(other) === "" ? images(other) : [];
    if (!lazy || (lazy.attribute("alt") ?? "") !== (image.attribute("alt") ?? "")) continue;
    lazy.attributes = ["data-src", image.attribute("src") ?? "", ...lazy.attributes];
    useRealSource(lazy);
    noscript.clear();
    return;
  }
}
