export type Child = Node | string | false | undefined;

/** Makes an element. Strings become text nodes: nothing in this page parses markup, so crawled text stays text. */
export function el<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string | number | boolean> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children.filter((child) => child !== false && child !== undefined));
  return element;
}

export function button(
  attributes: Record<string, string | number | boolean>,
  onClick: () => void,
  ...children: Child[]
): HTMLButtonElement {
  const element = el("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", onClick);
  return element;
}

/** A button that shows a symbol. Its name is the tooltip, and the label for screen readers. */
export function iconButton(symbol: string, name: string, onClick: () => void): HTMLButtonElement {
  return button({ class: "icon", "aria-label": name, title: name }, onClick, symbol);
}

/** Works like a button, but its text can be selected and copied, and wraps with the text around it. */
export function textButton(className: string, onClick: () => void, ...children: Child[]): HTMLElement {
  const element = el("span", { class: className, role: "button", tabindex: 0 }, ...children);
  element.addEventListener("click", () => {
    const selection = getSelection();
    if (!selection || selection.isCollapsed || !selection.containsNode(element, true)) onClick();
  });
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    onClick();
  });
  return element;
}

export function byId(id: string): HTMLElement {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The file has no "${id}".`);
  return element;
}

/** A line that is truncated at its start when it is too long, because URLs differ at their end. */
export function tail(...children: Child[]): HTMLElement {
  return el("span", { class: "tail" }, el("bdi", { dir: "ltr" }, ...children));
}

export function clamp(value: number, min: number, max: number): number {
  return Math.max(min, Math.min(max, value));
}
