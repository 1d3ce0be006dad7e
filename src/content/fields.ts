import { parseStandard } from "./parse-standard.js";
import { selectFirst } from "./selector.js";
import { names } from "./tags.js";
import type { Element } from "./tree.js";
import type { HtmlPage } from "./types.js";
import { baseUrl, resolveUrl } from "./urls.js";
import { collapseSpaces } from "./white-space.js";

export interface FieldSpec {
  readonly name: string;
  readonly selector: string;
  readonly attribute?: string;
}

const URL_ATTRIBUTES = names(
  "action background cite data data-href data-src formaction href longdesc manifest poster src",
);
const NOT_TEXT = names("script style noscript template");

function collectText(element: Element, parts: string[]): string[] {
  for (const child of element.children) {
    if (typeof child === "string") parts.push(child);
    else if (!NOT_TEXT.has(child.name)) {
      const separates = child.isBlock || child.name === "br";
      if (separates) parts.push(" ");
      collectText(child, parts);
      if (separates) parts.push(" ");
    }
  }
  return parts;
}

function fieldValue(element: Element, attribute: string | undefined, base: string): string | null {
  if (attribute === undefined) return collapseSpaces(collectText(element, []).join("")).trim();
  const value = element.attribute(attribute);
  if (value === undefined) return null;
  return URL_ATTRIBUTES.has(attribute) ? (resolveUrl(value, base) ?? value) : value;
}

/** Returns the text or the attribute of each selector's first match, and null where nothing matches. */
export function extractFields(page: HtmlPage, specs: readonly FieldSpec[]): Record<string, string | null> {
  if (specs.length === 0) return {};
  const { root, baseHref } = parseStandard(page.html);
  const base = baseUrl(page.url, baseHref);
  const entries = specs.map(({ name, selector, attribute }) => {
    const element = selectFirst(root, selector);
    const value = element ? fieldValue(element, attribute?.toLowerCase(), base) : null;
    // A slice would keep the whole page in memory for as long as the value is kept.
    return [name, value && Buffer.from(value).toString()] as const;
  });
  // Unlike an assignment, this makes `__proto__` an ordinary key.
  return Object.fromEntries(entries);
}
