import { descendants, type Element, isElement, type Node } from "./tree.js";

/**
 * Moves the children of each open shadow root to its host, where selectors reach them. It returns what a reader sees in
 * each host and slot. Unlike in the page's content, a host's own children stay in place for the selectors that name them.
 */
export function openShadowRoots(root: Element): Map<Element, Node[]> {
  const shown = new Map<Element, Node[]>();
  const visit = (element: Element, assigned?: Map<string, Node[]>): void => {
    const slotName = element.name === "slot" ? (element.attribute("name") ?? "") : undefined;
    if (slotName !== undefined && assigned?.has(slotName)) {
      shown.set(element, assigned.get(slotName) as Node[]);
      assigned.delete(slotName);
    }
    const shadow = element.children.find(isOpenShadowRoot);
    const light = element.children.filter((child) => child !== shadow);
    for (const child of light) if (isElement(child)) visit(child, assigned);
    if (!shadow) return;
    const slots = new Map<string, Node[]>();
    for (const node of light) {
      const name = (isElement(node) && node.attribute("slot")) || "";
      if (!slots.get(name)?.push(node)) slots.set(name, [node]);
    }
    visit(shadow, slots);
    shown.set(element, shadow.children);
    element.adopt([...shadow.children, ...light]);
  };
  visit(root);
  for (const element of descendants(root)) if (element.name === "template") element.children = [];
  return shown;
}

const isOpenShadowRoot = (node: Node): node is Element =>
  isElement(node) && node.name === "template" && node.attribute("shadowrootmode")?.toLowerCase() === "open";
