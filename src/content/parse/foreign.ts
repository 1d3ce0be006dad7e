// SVG and MathML, whose tags follow other rules than those of HTML.

import { names, Trait } from "../tags.js";
import type { Element } from "../tree.js";

/** These traits hold whatever the namespace is. */
const BY_NAME = Trait.block | Trait.unrendered | Trait.assembled;
const HTML_IN_SVG = names("foreignobject desc title");
const TEXT_IN_MATH = names("mi mo mn ms mtext");
const PREFIX = /^(?:xlink:|xml:(?=lang$|space$)|xmlns:(?=xlink$))/;

/** Returns the element for a tag in a namespace, which is `Trait.svg` or `Trait.math`. The name of `xlink:href` is `href`. */
export function foreignElement(tag: Element, namespace: number): Element {
  const element = tag.copy();
  const { name, attributes } = element;
  const isAnnotation = namespace === Trait.math && name === "annotation-xml";
  const holdsHtml = isAnnotation
    ? /^(?:text\/html|application\/xhtml\+xml)$/i.test(element.attribute("encoding") ?? "")
    : (namespace === Trait.svg ? HTML_IN_SVG : TEXT_IN_MATH).has(name);
  element.traits = (element.traits & BY_NAME) | namespace;
  if (holdsHtml) element.traits |= Trait.integrationPoint;
  if (holdsHtml || isAnnotation) element.traits |= Trait.special | Trait.scope;
  if (attributes.some((text, at) => at % 2 === 0 && text[0] === "x" && PREFIX.test(text)))
    element.attributes = attributes.map((text, at) => (at % 2 === 0 ? text.replace(PREFIX, "") : text));
  return element;
}

/** Whether a start tag in a foreign element is read as HTML. */
export function takesHtml(parent: Element, { name }: Element): boolean {
  if (parent.name === "annotation-xml" && parent.is(Trait.math))
    return name === "svg" || parent.is(Trait.integrationPoint);
  return parent.is(Trait.integrationPoint) && (parent.is(Trait.svg) || (name !== "mglyph" && name !== "malignmark"));
}

/** Whether a start tag closes the foreign elements around it. */
export const leavesForeign = (tag: Element): boolean =>
  tag.is(Trait.leavesForeign) ||
  (tag.name === "font" && ["color", "face", "size"].some((name) => tag.attribute(name) !== undefined));
