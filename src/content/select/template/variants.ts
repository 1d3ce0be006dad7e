// A value that is one of a few words, such as "Stable" or "Experimental", repeats across a site as its template does. It
// differs from the template in that other pages have other words in its place.

import { detached } from "../../../util/text.js";
import { type Element, isHeading, isWords } from "../../tree.js";
import { isFrame } from "../markup.js";
import { textSize } from "../measures.js";
import type { RepeatedTexts } from "./texts.js";

/** A text that this share of a region's pages have is a part of the region, and no value. */
const MIN_CONSTANT_SHARE = 0.85;
const MAX_LABEL_LENGTH = 40;

const isLabel = (text: string, { name }: Element): boolean =>
  text.length <= MAX_LABEL_LENGTH && (/[:：]$/.test(text) || /^(dt|th|td)$/.test(name));

/** Counts the repeated texts of one region. */
export class Variants {
  /** The pages that have each text, and the label that it first followed. */
  readonly #texts = new Map<string, { pages: Set<number>; size: number; label: string | undefined }>();
  #label: string | undefined;

  add(part: Element, page: number, texts: RepeatedTexts): void {
    this.#label = undefined;
    this.#read(part, page, texts);
  }

  #read(part: Element, page: number, texts: RepeatedTexts): void {
    if (part.size === 0) return;
    if (part.size === part.linkSize || isHeading(part) || (part.isBlock && isFrame(part))) {
      this.#label = undefined;
      return;
    }
    for (const child of part.children) {
      if (typeof child !== "string") this.#read(child, page, texts);
      else if (isWords(child)) {
        const key = texts.repeatedKeyOf(child);
        if (key && !this.#texts.has(key))
          this.#texts.set(detached(key), { pages: new Set(), size: textSize(child), label: this.#label });
        if (key) this.#texts.get(key)?.pages.add(page);
        this.#label = isLabel(child.trim(), part) ? key : undefined;
      }
    }
  }

  #isConstant(key: string | undefined, pages: number): boolean {
    return (this.#texts.get(key ?? "")?.pages.size ?? 0) >= MIN_CONSTANT_SHARE * pages;
  }

  /**
   * Returns the keys of the values in a region that so many pages have. Outside the content a value needs a label, because
   * the template itself differs between the languages and the sections of a site.
   */
  keys(pages: number, isInContent: boolean): string[] {
    const isValue = (key: string, label: string | undefined) =>
      !this.#isConstant(key, pages) && (isInContent || this.#isConstant(label, pages));
    return [...this.#texts].flatMap(([key, { label }]) => (isValue(key, label) ? key : []));
  }

  /** Returns the size of those texts on all pages together that are not constant. */
  size(pages: number): number {
    const varied = [...this.#texts].filter(([key]) => !this.#isConstant(key, pages));
    return varied.reduce((sum, [, text]) => sum + text.size * text.pages.size, 0);
  }
}
