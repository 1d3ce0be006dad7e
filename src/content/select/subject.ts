// What the JSON-LD and the Open Graph tags of a page say that it is.

import type { AssembledPage } from "../assemble/index.js";
import { LinkedData } from "../linked-data.js";
import { Element, textOf } from "../tree.js";

/** A page shows a description if it has this share of its words. Shops shorten and reword the one in their JSON-LD. */
const MIN_SHOWN_SHARE = 0.6;

/** A theme and its plugins may each declare the product. The limit also bounds the work that references can cause. */
const MAX_DECLARATIONS = 8;

export interface Subject {
  readonly kind: "product" | "article" | "unknown";
  /** That of a product, and otherwise empty. */
  readonly description: string;
}

/** Returns the description of the one product in some JSON-LD, and undefined if it has none or several. */
function productIn(scripts: string[]): string | undefined {
  const data = new LinkedData(scripts, () => {});
  const type = data.count("ProductGroup") > 0 ? "ProductGroup" : "Product";
  if (data.count(type) === 0 || data.count(type) > MAX_DECLARATIONS) return undefined;
  return new Set(data.values([type, "name"])).size > 1 ? undefined : (data.values([type, "description"])[0] ?? "");
}

export function subjectOf({ linkedData, metas }: AssembledPage): Subject {
  // Only a product's JSON-LD is parsed. For an article, the name of the type is enough.
  const scripts = linkedData.filter((script) => /Product(Group)?"/.test(script));
  const isOpenGraphProduct = metas.some((meta) => meta.includes("og:type") && meta.includes("product"));
  const description = scripts.length > 0 ? productIn(scripts) : isOpenGraphProduct ? "" : undefined;
  if (description !== undefined) return { kind: "product", description };
  const isArticle = linkedData.some((script) => /"(\w*Article|BlogPosting)"/.test(script));
  return { kind: isArticle ? "article" : "unknown", description: "" };
}

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/** Returns a product's description as a paragraph if the content lacks it, as it does when a script or a dialog shows it. */
export function descriptionMissingFrom(parts: Element[], { description }: Subject): Element[] {
  const text = description.replace(/<\/?[a-z][^<>]*>/gi, " ");
  const words = wordsOf(text);
  if (words.length === 0) return [];
  const shown = new Set(parts.flatMap((part) => wordsOf(textOf(part))));
  const isShown = words.filter((word) => shown.has(word)).length >= MIN_SHOWN_SHARE * words.length;
  return isShown ? [] : [new Element("p").adopt([text])];
}
