import { Element, findOutermost, isElement } from "./tree.js";

/** Tabs are marked by their ARIA roles, or by the classes of Material for MkDocs. */
const isTabList = (element: Element): boolean =>
  element.attribute("role") === "tablist" || element.attribute("class") === "tabbed-labels";
const isPanel = (element: Element): boolean =>
  element.attribute("role") === "tabpanel" || element.attribute("class") === "tabbed-block";

/** Returns the panels among the siblings that follow a tab list. */
function panelsAfter(siblings: readonly Element[], listAt: number): Element[] {
  const panels: Element[] = [];
  for (let at = listAt + 1; at < siblings.length && !isTabList(siblings[at]); at++) {
    if (isPanel(siblings[at])) panels.push(siblings[at]);
    else findOutermost(siblings[at], isPanel, panels);
  }
  return panels;
}

function labelPanelsIn(parent: Element): void {
  const children = parent.children.filter(isElement);
  for (const [at, child] of children.entries()) {
    if (!isTabList(child)) continue;
    const [tabs, panels] = [child.children.filter(isElement), panelsAfter(children, at)];
    if (tabs.length !== panels.length) continue;
    child.children = [];
    for (const [index, panel] of panels.entries()) {
      const label = new Element("dt");
      for (const node of tabs[index].children) label.append(node);
      label.parent = panel;
      panel.children.unshift(label);
    }
  }
}

/** Moves the label of each tab to the top of its panel, because the content shows all panels one after another. */
export function labelTabPanels(root: Element): void {
  const parents = new Set(findOutermost(root, isTabList).map((list) => list.parent as Element));
  for (const parent of parents) labelPanelsIn(parent);
}
