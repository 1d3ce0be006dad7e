// This function is sent to the browser as source text, so it must be self-contained.

interface Root {
  querySelectorAll(selector: string): Iterable<Item> & { length: number };
  addEventListener(type: string, listener: (event: Event) => void, capture: boolean): void;
}
interface Item extends Root, Record<"scrollHeight" | "scrollTop" | "clientHeight", number> {
  readonly shadowRoot: Root | null;
  readonly localName: string;
  readonly isConnected: boolean;
  readonly children: Iterable<Item>;
  readonly childNodes: Iterable<{ nodeName: string; nodeValue: string | null }>;
  readonly textContent: string;
  readonly href?: unknown;
  readonly form?: unknown;
  readonly type?: string;
  getAttribute(name: string): string | null;
  closest(selector: string): Item | null;
  matches(selector: string): boolean;
  checkVisibility(): boolean;
  getBoundingClientRect(): Record<"top" | "bottom" | "height", number>;
  scrollTo(options: object): void;
  scrollIntoView(options: object): void;
  dispatchEvent(event: Event): void;
  animate(keyframes: object, options: object): void;
  insertBefore(node: Item, next: Item | null): void;
}
declare const Element: { prototype: Item };
declare const MouseEvent: new (type: string, options: object) => Event;
interface Mutation extends Record<"addedNodes" | "removedNodes", Iterable<Item>> {
  readonly target: Item;
}
declare const MutationObserver: new (
  callback: (records: Mutation[]) => void,
) => { observe(root: Root, options: object): void };
declare const document: Root &
  Record<"scrollingElement" | "documentElement" | "body", Item | null> &
  Record<"readyState" | "URL", string>;
declare const CSS: { supports(condition: string): boolean };
declare const getComputedStyle: (element: Item) => Record<"overflowY" | "display", string>;
declare const requestAnimationFrame: (callback: () => void) => void;

export interface DomState {
  readonly readyState: string;
  readonly url: string;
  /** It changes when elements are added or removed, or a link changes, but not for a ticking clock or an animation. */
  readonly digest: number;
  readonly elements: number;
  /** It increases when the page has more elements than ever, or a link that it never had. */
  readonly size: number;
  /** An attribute has code that only runs when the page is scrolled or animated. */
  readonly hasScrollHandler: boolean;
  readonly heading: string | undefined;
}

/** An element that `--click` selects. */
export interface Control {
  /** It stays the same when a script replaces the element with an equal one. */
  readonly key: string;
  readonly label: string;
  /** The target of the link that the element is, or is in. */
  readonly href: string | undefined;
  readonly submits: boolean;
}

/** What tells the view of one route from that of another. */
export interface View {
  readonly digest: string;
  readonly heading: string;
  readonly hasPassword: boolean;
}

export type PageReader = ReturnType<typeof openReader>;

/** Watches, scrolls and clicks a page. It runs in an isolated world, where no script can have replaced a built-in. */
export function openReader() {
  /** The text of each link that the page has had since it was first scrolled or clicked, and each `id`. */
  const [links, ids] = [new Map<string, string>(), new Set<string>()];
  /** How far each pane has been scrolled, and its height at that time. */
  const scrolled = new WeakMap<Item, { top: number; height: number }>();
  let added: Partial<Item>[] = [];
  /** The number of the action before which each element was first there. What only shows during one has none. */
  const shownAt = new WeakMap<Item, number>();
  const removed: { node: Item; parent: Item }[] = [];
  const clicked = new Set<string>();
  let actions = 0;
  let [isDirty, isExplored, mostElements] = [true, false, 0];
  let last = { digest: 0, elements: 0, hasScrollHandler: false, heading: "" };
  let roots: Root[] = [document];
  const HANDLERS = "[onscroll], [loading=lazy][onload], [onanimationend], [ontransitionend]";
  let controls = new Map<string, Item>();
  const observer = new MutationObserver((records) => {
    isDirty = true;
    for (const { addedNodes, removedNodes, target } of isExplored ? records : []) {
      for (const node of addedNodes) added.push(node);
      for (const node of removedNodes) if (shownAt.has(node)) removed.push({ node, parent: target });
    }
  });
  // A form's fields shadow its properties of the same name.
  const { getAttribute, closest } = Element.prototype;
  const all = (selector: string): Item[] => roots.flatMap((root) => [...root.querySelectorAll(selector)]);
  const textOf = (element: Item): string => element.textContent.slice(0, 2000).trim().replace(/\s+/g, " ");
  const isFollowed = (element: Item): boolean => !closest.call(element, "[data-sitetrie-ignore]");
  const nextFrame = () => new Promise<void>((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

  function scan(): void {
    let [digest, elements] = [0, 0];
    roots = [document];
    for (const root of roots) {
      observer.observe(root, { subtree: true, childList: true, attributeFilter: ["href"] });
      for (const element of root.querySelectorAll("*")) {
        elements++;
        const shadow = Reflect.get(Element.prototype, "shadowRoot", element);
        if (shadow) roots.push(shadow);
      }
    }
    for (const element of all("[href]")) {
      const href = getAttribute.call(element, "href") ?? "";
      for (let at = 0; at < href.length; at++) digest = (Math.imul(digest, 31) + href.charCodeAt(at)) | 0;
      if (isExplored && !links.has(href) && element.localName === "a" && isFollowed(element))
        links.set(href, textOf(element));
    }
    for (const element of isExplored ? all("[id]") : []) ids.add(getAttribute.call(element, "id") ?? "");
    mostElements = Math.max(mostElements, elements);
    last = {
      digest: digest + elements * 2 ** 32,
      elements,
      hasScrollHandler: all(HANDLERS).length > 0,
      heading: all("h1")[0]?.textContent,
    };
    isDirty = false;
  }

  function beginAction(): void {
    actions++;
    for (const element of all("*")) if (!shownAt.has(element)) shownAt.set(element, actions);
  }

  function state(): DomState {
    if (isDirty) scan();
    return { ...last, readyState: document.readyState, url: document.URL, size: mostElements + links.size };
  }

  /** Items may arrive above a footer that is in view by then. The lowest few elements may be outside the list. */
  function endOfAdded(pane: Item): number {
    const start = pane.getBoundingClientRect().top - (pane === document.scrollingElement ? 0 : pane.scrollTop);
    const boxes = added.flatMap((node) => node.getBoundingClientRect?.() ?? []).filter(({ height }) => height > 0);
    const ends = boxes.map(({ bottom }) => bottom - start).sort((a, b) => a - b);
    added = [];
    return ends[Math.floor(0.9 * (ends.length - 1))] ?? Infinity;
  }

  /** Scrolls an element by its own height, unless its end has been in view. */
  function step(pane: Item): boolean {
    const end = pane.scrollHeight - pane.clientHeight;
    const { top: reached = 0, height = pane.scrollHeight } = scrolled.get(pane) ?? {};
    const growth = pane.scrollHeight - height;
    const from = Math.max(0, Math.min(reached, end, growth > 0 ? endOfAdded(pane) - growth - pane.clientHeight : end));
    const top = Math.min(from + pane.clientHeight, end);
    scrolled.set(pane, { top, height: pane.scrollHeight });
    if (top <= from) return false;
    if (pane !== document.scrollingElement) pane.scrollIntoView({ block: "nearest", behavior: "instant" });
    pane.scrollTo({ top, behavior: "instant" });
    return true;
  }

  const isPane = (element: Item): boolean =>
    element.clientHeight >= 100 &&
    element.scrollHeight > element.clientHeight &&
    /auto|scroll/.test(getComputedStyle(element).overflowY);

  return {
    state,

    /** From now on, links and anchors are kept when they leave the page, as those of a tab or a virtual list do. */
    explore(): DomState {
      isExplored = isDirty = true;
      return state();
    },

    /** Scrolls the page and then its panes, a screen for each frame. It stops early if the DOM changes, or after `ms`. */
    async scroll(ms: number): Promise<"ended" | "moved" | "still"> {
      const deadline = performance.now() + ms;
      let moved = false;
      beginAction();
      await nextFrame();
      for (const pane of [document.scrollingElement ?? [], all("*").filter(isPane)].flat()) {
        while (step(pane)) {
          moved = true;
          await nextFrame();
          if (isDirty || performance.now() > deadline) return "moved";
        }
      }
      await nextFrame();
      return moved ? "ended" : "still";
    },

    /** Lists the matches that a reader could click, without those that are open or selected already. A bad selector has no list. */
    controls(selector: string): Control[] | undefined {
      if (!CSS.supports(`selector(:is(${selector}))`)) return undefined;
      const INACTIVE =
        ':disabled, [aria-disabled="true"], [aria-expanded="true"], [aria-selected="true"], [open] > summary';
      const counts = new Map<string, number>();
      controls = new Map();
      return all(selector).flatMap((element) => {
        const label = textOf(element) || (element.getAttribute("aria-label") ?? element.getAttribute("value") ?? "");
        const nth = counts.set(label, (counts.get(label) ?? 0) + 1).get(label);
        if (element.matches(INACTIVE) || !element.checkVisibility()) return [];
        const [key, link, button] = [`${nth} ${label}`, element.closest("a[href]"), element.closest("button, input")];
        controls.set(key, element);
        const submits = Boolean(button?.form) && /^(submit|image|reset)$/.test(button?.type ?? "");
        return [{ key, label, href: typeof link?.href === "string" ? link.href : undefined, submits }];
      });
    },

    click(key: string): void {
      // A label or a script may still submit a form. The page's own handler, which would send it, is stopped too.
      const stop = (event: Event): void => {
        event.preventDefault();
        event.stopImmediatePropagation();
      };
      for (const root of [globalThis as unknown as Root, ...roots]) root.addEventListener("submit", stop, true);
      const element = controls.get(key);
      if (element) clicked.add(element.textContent.trim());
      beginAction();
      for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"])
        element?.dispatchEvent(new MouseEvent(type, { bubbles: true, cancelable: true, composed: true }));
    },

    /** The links and anchors that have left the page. */
    vanished(): { links: [href: string, text: string][]; ids: string[] } {
      if (!isExplored) return { links: [], ids: [] };
      const present = (name: string) => new Set(all(`[${name}]`).map((element) => getAttribute.call(element, name)));
      const [hrefs, names] = [present("href"), present("id")];
      return { links: [...links].filter(([href]) => !hrefs.has(href)), ids: [...ids].filter((id) => !names.has(id)) };
    },

    /** Puts back the elements that scrolling or a click took away, unless the page has them again. */
    restore(): void {
      const hrefsIn = (root: Root) => [...root.querySelectorAll("a[href]")].map((link) => link.getAttribute("href"));
      const [hrefs, restored] = [new Set(removed.length > 0 ? roots.flatMap(hrefsIn) : []), new Set(clicked)];
      const pageText =
        removed.length > 0 ? [document.body, ...roots.slice(1)].map((root) => (root as Item)?.textContent).join() : "";
      for (const { node, parent } of removed) {
        const [text, own] = [node.textContent.trim(), new Set(hrefsIn(node))];
        // A list that was written anew may have another count or button at its ends.
        const core = text.length > 500 ? text.slice(text.length / 4, (3 * text.length) / 4) : text;
        const known = [...own].filter((href) => hrefs.has(href)).length;
        const isThere = known === own.size && (known > 2 || pageText.includes(core));
        if (node.isConnected || isThere || restored.has(text) || node.localName === "script") continue;
        restored.add(text);
        const isLater = (sibling: Item) => (shownAt.get(sibling) ?? Infinity) > (shownAt.get(node) ?? 0);
        parent.insertBefore(node, [...parent.children].find(isLater) ?? null);
      }
    },

    /** A transparent page is laid out and observed as usual, but it is not painted. */
    skipPaint(): void {
      document.documentElement?.animate({ opacity: 0 }, { fill: "forwards" });
    },

    /** Whether the main landmark, or else the body, shows more than menus, buttons and a notice that it is loading. */
    hasContent(): boolean {
      const FRAME = "nav, aside, footer, button, [role=navigation], header:not(main *, article *, [role=main] *)";
      const MEDIA = "img, svg, canvas, video, audio, iframe, embed, object, input, select, textarea";
      const { matches, checkVisibility } = Element.prototype;
      const isText = ({ nodeName, nodeValue }: { nodeName: string; nodeValue: string | null }): boolean =>
        nodeName === "#text" && !/^(loading|please wait)?[.… ]*$/i.test(nodeValue?.trim() ?? "");
      const shows = (element: Item): boolean =>
        (element.shadowRoot || matches.call(element, MEDIA) || [...element.childNodes].some(isText)) &&
        !closest.call(element, FRAME) &&
        // An element with `display: contents` has no box, but its text has.
        (checkVisibility.call(element) || getComputedStyle(element).display === "contents");
      const landmarks = all("main, [role=main]").filter((element) => checkVisibility.call(element));
      const areas = landmarks.length > 0 ? landmarks : [document.body ?? []].flat();
      return areas.some((area) => [area, ...area.querySelectorAll("*")].some(shows));
    },

    view(): View {
      let hash = 0;
      const sources = all("[src]").map((element) => getAttribute.call(element, "src"));
      const text = `${sources} ${document.body?.textContent} ${roots.slice(1).map((root) => (root as Item).textContent)}`;
      for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) | 0;
      const headings = all("h1").length > 0 ? all("h1") : all("h2");
      const heading = headings.map(textOf).find((one) => /\b404\b|not found/i.test(one)) ?? "";
      return { digest: `${state().elements} ${hash}`, heading, hasPassword: all("[type=password]").length > 0 };
    },
  };
}
