// What GitHub's view of a file adds to the anchors in it.
import { closeSync, openSync, readSync } from "node:fs";
import type { AnchorPart } from "../../core/page-detail.js";
import { countLineFeeds } from "../../util/text.js";
import { README } from "./repository.js";

/** GitHub renders these formats, so they have anchors or viewer parameters that only it knows. */
const RENDERED = /\.(rst|adoc|asciidoc|asc|org|textile|rdoc|pod|creole|(media)?wiki|ipynb|rmd|qmd|svg|pdf)$/i;
const scratch = Buffer.allocUnsafeSlow(64 * 1024);

/** Returns the anchors and the lines of a file in a repository. `parsed` is what its parser found, if it has one. */
export function repositoryAnchors(path: string, onDisk: string, parsed: AnchorPart | undefined): AnchorPart {
  const lines = parsed?.lines ?? countLines(onDisk);
  const own = parsed ? parsed.anchors : lines === undefined || RENDERED.test(path) ? null : [];
  const anchors = own && README.test(path) ? [...own, "readme"] : own;
  return { ...parsed, anchors, lines, file: path };
}

/** Returns undefined for a file that cannot be read, or that is binary, which Git too tells by a zero byte. */
function countLines(path: string): number | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, "r");
    let [lines, last] = [0, 10];
    for (let length = readSync(descriptor, scratch); length > 0; length = readSync(descriptor, scratch)) {
      // Each search costs less in a string than in a buffer.
      const chunk = scratch.toString("latin1", 0, length);
      if (chunk.includes("\0")) return undefined;
      lines += countLineFeeds(chunk);
      last = scratch[length - 1];
    }
    return last === 10 ? lines : lines + 1;
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
