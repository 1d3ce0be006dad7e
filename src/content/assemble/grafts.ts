// The parts that a browser shows in another place than where the HTML has them.

import { descendants, type Element, findOutermost, isElement, type Node } from "../tree.js";

/** The nodes that take the place of an element. */
export type Grafts = Map<Element, Node[]>;

/** React's `$RC` and `$RR` name a placeholder and then its content. `$RS` names them the other way round. */
const REACT_CALL = /\$R([CRS])\("([^"]{1,80})", ?"([^"]{1,80})"/g;

/** Takes the parts that a server streamed late out of their hidden blocks, and pairs each with its placeholder. */
export function streamedParts(root: Element, html: string): Grafts {
  const grafts: Grafts = new Map();
  const calls = [...html.matchAll(REACT_CALL)];
  if (calls.length === 0) return grafts;
  const byId = new Map(descendants(root).map((element) => [element.attribute("id"), element]));
  for (const [, kind, first, second] of calls) {
    const [placeholder, part] = (kind === "S" ? [second, first] : [first, second]).map((id) => byId.get(id));
    if (placeholder?.name !== "template" || !part || grafts.has(placeholder)) continue;
    grafts.set(placeholder, part.children);
    part.children = [];
  }
  return grafts;
}

const isShadowRoot = (node: Node): node is Element =>
  isElement(node) && node.name === "template" && node.attribute("shadowrootmode") !== undefined;

/** Gives a host the children of its shadow root, and pairs each slot in there with what it shows. */
export function fillSlots(host: Element, grafts: Grafts): void {
  const shadow = host.children.find(isShadowRoot);
  if (!shadow) return;
  const assigned = new Map<string, Node[]>();
  for (const node of host.children) {
    const name = (isElement(node) && node.attribute("slot")) || "";
    if (node !== shadow && !assigned.get(name)?.push(node)) assigned.set(name, [node]);
  }
  for (const slot of findOutermost(shadow, (inner) => inner.name === "slot" || isShadowRoot(inner))) {
    if (slot.name !== "slot") continue;
    const name = slot.attribute("name") ?? "";
    grafts.set(slot, assigned.get(name) ?? slot.children);
    assigned.delete(name);
  }
  host.adopt(shadow.children);
}

/** Puts the grafts among the children of an element in place. What a streamed part showed while it was loading goes. */
export function graft(parent: Element, grafts: Grafts): void {
  if (!parent.children.some((child) => isElement(child) && grafts.has(child))) return;
  const children: Node[] = [];
  const rest = parent.children.toReversed();
  for (let node = rest.pop(); node !== undefined; node = rest.pop()) {
    const nodes = isElement(node) && grafts.get(node);
    if (!nodes) {
      children.push(node);
      continue;
    }
    grafts.delete(node as Element);
    const isBoundary = /B:\w+$/.test((node as Element).attribute("id") ?? "");
    for (let open = isBoundary ? 1 : 0; open > 0 && rest.length > 0; ) {
      const { name } = rest.pop() as Element;
      open += name === "#boundary" ? 1 : name === "#boundary-end" ? -1 : 0;
    }
    for (const inner of nodes.toReversed()) rest.push(inner);
  }
  parent.adopt(children);
}
