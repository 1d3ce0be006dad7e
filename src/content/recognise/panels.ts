// Tabs and panels that fold. The content shows every panel, each after its label.

import { Hint } from "../hints.js";
import {
  Element,
  find,
  findOutermost,
  isElement,
  isHeading,
  isWords,
  labelOf,
  lineage,
  localTarget,
  neighbor,
} from "../tree.js";

export type Ids = ReadonlyMap<string, Element>;

const TARGET_ATTRIBUTE = /^(aria-controls|popovertarget|commandfor|data-[\w-]*(target|modal|dialog|open)(-id)?)$/;
const TITLE_ATTRIBUTES = ["header", "heading", "summary"];
const MAX_WRAPPERS = 3;
/** Panels are looked for among this many nodes around their tabs. */
const MAX_SIBLINGS = 200;

const elementsIn = ({ children }: Element): Element[] => children.filter(isElement);
const isTabPanel = (element: Element): boolean => element.attribute("role") === "tabpanel";

/** Returns the element that a link or a button opens, by HTML, by ARIA, or by an id in an attribute for a script. */
export function controlledBy(control: Element, ids: Ids): Element | undefined {
  const { attributes } = control;
  for (let at = 0; at < attributes.length; at += 2) {
    const [name, value] = [attributes[at], attributes[at + 1]];
    const isReference = name.length > 6 && TARGET_ATTRIBUTE.test(name);
    const target = isReference ? ids.get(value[0] === "#" ? value.slice(1) : value) : undefined;
    if (target) return target;
  }
  return ids.get(localTarget(control) ?? "");
}

export function reveal(panel: Element): void {
  panel.hints &= ~(Hint.hidden | Hint.eyeOnly);
}

/** Returns the elements that follow a list of tabs or one of its wrappers. */
function elementsAfter(list: Element): Element[] {
  for (let inner = list, left = MAX_WRAPPERS; inner.parent && left-- > 0; inner = inner.parent) {
    // Lists are met in order, so with many siblings the search starts from the list that was met last.
    const { children } = inner.parent;
    const at = children.indexOf(inner, searchedUpTo.get(inner.parent) ?? 0);
    searchedUpTo.set(inner.parent, Math.max(at, 0));
    const after = children
      .slice(at + 1, at + MAX_SIBLINGS)
      .filter(isElement)
      .filter(({ name }) => name !== "script");
    if (after.length > 0) return after;
  }
  return [];
}
const searchedUpTo = new WeakMap<Element, number>();

/** Returns the panels among those elements, if there is one for each tab. */
function panelsAmong(after: Element[], count: number): Element[] {
  const byRole = isTabPanel(after[0]) ? after.slice(0, count).filter(isTabPanel) : findOutermost(after[0], isTabPanel);
  const siblings = after.slice(0, count).filter((panel) => panel.has(Hint.panel));
  // The blocks inside one panel are no panels, however many they are.
  const inside = byRole.length > 0 ? [] : elementsIn(after[0]);
  return [byRole, siblings, inside].find((panels) => panels.length === count) ?? [];
}

const isTab = (element: Element): boolean =>
  element.attribute("role") === "tab" ||
  element.name === "button" ||
  element.name === "label" ||
  localTarget(element) !== undefined;

/** Moves the label of each tab to the top of its panel. */
export function recogniseTabs(list: Element, ids: Ids): void {
  const hasRole = list.attribute("role") === "tablist";
  const items = elementsIn(list).filter(({ name }) => name !== "input");
  if (
    !items.every(
      (item) =>
        labelOf(item) !== undefined &&
        !item.has(Hint.tabs | (item.isBlock && item.name !== "li" && !hasRole ? Hint.panel : 0)),
    )
  )
    return;
  const marked = findOutermost(list, isTab);
  const tabs = marked.length === 0 && hasRole ? items : marked;
  if (!hasRole && tabs.length !== items.length) return;
  for (const tab of tabs) tab.hints |= Hint.box;
  const targets = tabs.map((tab) => controlledBy(tab, ids));
  const controlled = new Set(targets);
  const isPaired = controlled.size === tabs.length && !controlled.has(undefined);
  // Tabs that all control one panel filter it.
  if (tabs.length === 0 || (controlled.size === 1 && !controlled.has(undefined) && !isPaired)) return;
  const panels = isPaired ? targets : panelsOf(list, tabs, targets);
  const isUnfit = (panel?: Element) =>
    panel && (isHeading(panel) || labelled.has(panel) || depthOf(panel) > MAX_PANEL_DEPTH);
  if (!panels.some(Boolean) || panels.some(isUnfit)) return;
  for (const [index, panel] of panels.entries()) {
    if (!panel) continue;
    // A panel that names its tab need not stand in the order of the tabs.
    const own = ids.get(panel.attribute("aria-labelledby") ?? "");
    label(panel, labelOf(!isPaired && own?.attribute("role") === "tab" ? own : tabs[index]) ?? "");
  }
  list.clear();
}

/** Returns the panel of each tab. Some pages only have that of the selected one until a script makes the others. */
function panelsOf(list: Element, tabs: Element[], targets: (Element | undefined)[]): (Element | undefined)[] {
  const after = elementsAfter(list);
  const found = after.length === 0 ? [] : panelsAmong(after, tabs.length);
  const known = targets.filter((target) => target !== undefined);
  if (known.length === 1 && isTabPanel(known[0])) return targets;
  const selected = tabs.filter((tab) => tab.attribute("aria-selected") === "true");
  if (found.length > 0 || after.length === 0 || selected.length !== 1) return found;
  const [only, other] = isTabPanel(after[0])
    ? after.filter(isTabPanel)
    : findOutermost(after[0], (one) => isTabPanel(one) || one.name === "pre");
  return other ? [] : tabs.map((tab) => (tab === selected[0] && only ? after[0] : undefined));
}

/** An empty panel gets no label, which would seem to belong to whatever follows. */
function label(panel: Element, text: string): void {
  labelled.add(panel);
  if (panel.children.length === 0) return;
  reveal(panel);
  const body = Object.assign(new Element(panel.name, panel.attributes), { hints: panel.hints }).adopt(panel.children);
  labelled.add(body);
  panel.become("div", [], [new Element("dt").adopt([text]), body]);
  panel.hints = 0;
}

/** Returns the item of a list that a panel names as its label. The id may be on an empty anchor in it. */
function namingItem(panel: Element, ids: Ids): Element | undefined {
  let item = ids.get(panel.attribute("aria-labelledby") ?? "");
  for (let left = MAX_WRAPPERS; item && item.name !== "li" && left-- > 0; ) item = item.parent;
  return item?.name === "li" && !lineage(panel).has(item) ? item : undefined;
}

/** Returns the title that a custom element draws above its content, unless the page has it as text too. */
function drawnTitleOf(panel: Element): string | undefined {
  const title = panel.name.includes("-")
    ? TITLE_ATTRIBUTES.map((name) => panel.attribute(name)).find(Boolean)
    : undefined;
  const first = title ? find(panel, ({ children }) => children.some(isWords)) : undefined;
  return first && labelOf(first) === title ? undefined : title;
}

/** Labels a panel from whose attributes a script makes its tab or its title. */
export function recogniseNamedPanel(panel: Element, ids: Ids): void {
  if (labelled.has(panel)) return;
  const title = drawnTitleOf(panel);
  if (!(title || isTabPanel(panel) || /tab/i.test(panel.attribute("class") ?? ""))) return;
  const item = namingItem(panel, ids);
  const own = title ?? panel.attribute("data-title") ?? panel.attribute("data-label") ?? panel.attribute("title");
  const text = own ?? (item && labelOf(item));
  if (!text || depthOf(panel) > MAX_PANEL_DEPTH) return;
  label(panel, text);
  if (!own) item?.clear();
}
const labelled = new WeakSet<Element>();

/** A label makes its panel one level deeper, which must not go on without end. */
const MAX_PANEL_DEPTH = 200;
const depthOf = (element: Element): number => (element.parent ? 1 + depthOf(element.parent) : 0);

export const opensMenu = (toggle: Element, panel: Element | undefined): boolean =>
  (toggle.attribute("aria-haspopup") ?? "false") !== "false" ||
  /menu|dialog|listbox|navigation|tooltip/.test(panel?.attribute("role") ?? "") ||
  /menu|modal|dropdown|drawer|popover|nav/i.test(panel?.attribute("class") ?? "");

/** This many nodes at the start of a paragraph tell whether it has words of its own. */
const MAX_SENTENCE_NODES = 20;

function isInSentence(button: Element): boolean {
  let block = button.parent;
  for (let left = MAX_WRAPPERS; block && !block.isBlock && left-- > 0; ) block = block.parent;
  return block?.name === "p" && block.children.slice(0, MAX_SENTENCE_NODES).some(isWords);
}

/** The name of an action has no paragraph, no code and no path, as the operations and the responses of an API do. */
const saysMoreThanAction = (button: Element, text = ""): boolean =>
  /(^|\s|^(get|put|post|patch|delete))\/[\w{-]{2}/i.test(text) ||
  (/\d/.test(text) && find(button, ({ name }) => name === "p") !== undefined) ||
  find(button, ({ name }) => name === "code") !== undefined ||
  findOutermost(button, (line) => line.name === "p" && labelOf(line) !== "").length > 1;

/** Keeps the text of a button that is part of the content, and shows the panel that it unfolds. */
export function recogniseToggle(toggle: Element, index: number, ids: Ids): void {
  const parent = toggle.parent as Element;
  if (toggle.attribute("role") === "tab" || toggle.name === "input") return;
  const text = labelOf(toggle);
  const next = neighbor(parent.children, index, 1);
  const following = next && isElement(next) && next.isBlock ? next : undefined;
  // Two accordions on a page often number their panels alike.
  const isNext = following?.attribute("id") === (toggle.attribute("aria-controls") ?? "");
  const panel = (toggle.has(Hint.toggle) && !isNext ? controlledBy(toggle, ids) : undefined) ?? following;
  const isFolding =
    toggle.has(Hint.toggle | Hint.panel) ||
    parent.has(Hint.panel) ||
    following?.has(Hint.hidden | Hint.panel) ||
    (following && text?.endsWith("?"));
  const isLabel =
    isFolding &&
    text !== "" &&
    !opensMenu(toggle, panel) &&
    !/^(show|read|see|view|load) (more|less|all)|^(expand|collapse|more|close|copy|toggle)\b/i.test(text ?? "");
  if (panel && isFolding && !opensMenu(toggle, panel) && text !== "") reveal(panel);
  if (toggle.name !== "button") return;
  // A button that copies a heading or a name stands beside it, and is no part of it.
  const name = text || (find(toggle, (inner) => inner.name === "img")?.attribute("alt") ?? "");
  if (/^cop(y|ied)\b/i.test(name) && !toggle.has(Hint.toggle)) {
    toggle.clear();
    return;
  }
  const isInText =
    (isHeading(parent) && !find(toggle, (inner) => inner.has(Hint.readerOnly) && labelOf(inner) === text)) ||
    /^(t[dh]|dt|summary)$/.test(parent.name) ||
    (!/^(read |show )?more$/i.test(text ?? "") && isInSentence(toggle));
  const holds = (test: (inner: Element) => boolean) => find(toggle, test) !== undefined;
  if (
    isInText ||
    holds(isHeading) ||
    (text === "" && holds((inner) => inner.name === "img" && !!inner.attribute("alt")))
  )
    toggle.become("span");
  else if ((isLabel && (panel || toggle.has(Hint.toggle))) || saysMoreThanAction(toggle, text)) {
    for (const part of elementsIn(toggle)) part.hints |= Hint.box;
    toggle.become("dt");
  }
}
