// This function is sent to the browser as source text, so it must be self-contained.

/** What the page's scripts are waiting for, as `__sitetrie()` returns it. */
export interface ScriptState {
  /** A timer or an animation frame that is worth waiting for is pending. */
  readonly isWaiting: boolean;
  /** The page has started work whose end cannot be seen, such as that of a worker or a repeating timer. */
  readonly mayWake: boolean;
  /** The page has a way to notice that it is scrolled. */
  readonly watchesScroll: boolean;
  /** The page waits for something that only happens when the browser renders a frame. */
  readonly needsFrames: boolean;
  readonly isDocsify: boolean;
}

/** Runs before the page's scripts, in their JavaScript world. It wraps the functions by which they start work for later. */
export function preparePage(): void {
  const MAX_DELAY_MS = 2000;
  const MAX_WAKE_MS = 500;
  // Without a limit, a timer that keeps setting itself would keep the page busy for ever.
  const MAX_CHAIN_LENGTH = 3;
  const MAX_MICROTASKS = 50;
  type Callable = (...args: unknown[]) => unknown;
  type Scope = Record<string, unknown>;
  const page = globalThis as unknown as Scope & { document: Scope & { getAnimations(): Scope[] } };
  const [awaited, repeating] = [new Set<string>(), new Set<string>()];
  const [defer, { apply, construct }] = [queueMicrotask, Reflect];
  let [chain, usesFrames] = [0, false];
  // A loop of `await sleep()` is a chain too, so a chain lasts through the microtasks after a timer. It must not last
  // into the next task, which may be an unrelated event.
  const endChain = (microtasksLeft: number): void => {
    if (microtasksLeft > 0) defer(() => endChain(microtasksLeft - 1));
    else chain = 0;
  };
  for (const kind of ["Timeout", "Interval", "AnimationFrame", "IdleCallback"]) {
    const isTimer = kind === "Timeout" || kind === "Interval";
    const [setName, clearName] = isTimer ? [`set${kind}`, `clear${kind}`] : [`request${kind}`, `cancel${kind}`];
    const [set, clear] = [page[setName], page[clearName]] as Callable[];
    // Timeouts and intervals share their ids.
    const keyOf = (id: unknown): string => `${isTimer || kind}${id}`;
    page[setName] = (handler: unknown, ...rest: unknown[]): unknown => {
      const position = chain + 1;
      usesFrames ||= !isTimer;
      const run = (...args: unknown[]): void => {
        awaited.delete(key);
        if (kind !== "Interval") repeating.delete(key);
        chain = kind === "Interval" ? MAX_CHAIN_LENGTH : position;
        endChain(MAX_MICROTASKS);
        if (typeof handler === "function") apply(handler, page, args);
        else (page.eval as Callable)(String(handler));
      };
      const id = set(run, ...rest);
      const [key, ms] = [keyOf(id), (isTimer && Number(rest[0])) || 0];
      if (position <= MAX_CHAIN_LENGTH && ms <= MAX_DELAY_MS) awaited.add(key);
      if (ms <= MAX_WAKE_MS) repeating.add(key);
      return id;
    };
    page[clearName] = (id: unknown): void => {
      awaited.delete(keyOf(id));
      repeating.delete(keyOf(id));
      clear(id);
    };
  }

  /** Calls `onUse` before each call of a function, a constructor or a setter, which is named by its path. */
  function watch(paths: string, onUse: (args: unknown[], receiver?: Scope) => unknown): void {
    for (const path of paths.trim().split(/\s+/)) {
      const names = path.replace("#", ".prototype.").split(".");
      const name = names.pop() as string;
      const owner = names.reduce((scope: Scope | undefined, one) => scope?.[one] as Scope, page);
      const property = owner && Object.getOwnPropertyDescriptor(owner, name);
      if (!property) continue;
      const slot = property.set ? "set" : "value";
      const noting = (call: Callable) => (target: unknown, first: unknown, second: unknown) => {
        onUse((call === apply ? second : first) as unknown[], first as Scope);
        return call(target, first, second);
      };
      const traps = { apply: noting(apply as Callable), construct: noting(construct as Callable) };
      Object.defineProperty(owner, name, { ...property, [slot]: new Proxy(property[slot], traps as object) });
    }
  }
  let [usesBackground, sentMessage, watchesScroll, watchesAnimations] = [false, false, false, false];
  const background = `Worker WebSocket FileReader DecompressionStream IDBFactory#open CacheStorage#open CacheStorage#match
    StorageManager#getDirectory LockManager#request CookieStore#get CookieStore#getAll Scheduler#postTask Scheduler#yield
    Blob#text Blob#arrayBuffer Blob#stream URL.createObjectURL SubtleCrypto#digest SubtleCrypto#importKey
    SubtleCrypto#generateKey WebAssembly.compile WebAssembly.compileStreaming WebAssembly.instantiate
    WebAssembly.instantiateStreaming HTMLImageElement#decode Element#animate Document#startViewTransition`;
  watch(background, () => (usesBackground = true));
  watch("postMessage MessagePort#postMessage BroadcastChannel#postMessage", () => (sentMessage = true));
  const observers =
    "IntersectionObserver#observe ResizeObserver#observe onscroll Document#onscroll HTMLElement#onscroll";
  watch(observers, () => (watchesScroll = true));
  // A lazy image or frame only loads once it has been scrolled into view.
  const onLoadHandler = (element?: Scope) =>
    (watchesScroll ||= element?.localName !== undefined && element.loading === "lazy");
  watch("HTMLElement#onload", (_args, element) => onLoadHandler(element));
  watch("EventTarget#addEventListener", ([type], target) => {
    if (type === "load") onLoadHandler(target);
    watchesScroll ||= type === "scroll" || type === "scrollend";
    watchesAnimations ||= type === "transitionend" || type === "animationend";
  });

  watch("HTMLElement#ontransitionend HTMLElement#onanimationend", () => (watchesAnimations = true));
  watch(
    "Element#animate Document#startViewTransition PerformanceObserver#observe HTMLImageElement#decode",
    () => (usesFrames = true),
  );

  // The tab is hidden while the page needs no frames. The page must not notice, as it may wait until it is seen.
  const inView = { hidden: false, webkitHidden: false, visibilityState: "visible", webkitVisibilityState: "visible" };
  const { prototype } = page.Document as { prototype: Scope };
  for (const [name, value] of Object.entries(inView)) Object.defineProperty(prototype, name, { get: () => value });
  prototype.hasFocus = () => true;
  (page.addEventListener as Callable)("visibilitychange", (event: Event) => event.stopImmediatePropagation(), true);

  function state(): ScriptState {
    const isAnimated = watchesAnimations && page.document.getAnimations().some((one) => one.playState === "running");
    const mayWake = usesBackground || sentMessage || repeating.size > 0 || isAnimated;
    sentMessage = false;
    // A repeating timer may look at the scroll position.
    const mayPoll = repeating.size > awaited.size;
    return {
      isWaiting: awaited.size > 0,
      mayWake,
      watchesScroll: watchesScroll || mayPoll,
      needsFrames: usesFrames || watchesScroll || watchesAnimations,
      isDocsify: "Docsify" in page,
    };
  }
  Object.defineProperty(page, "__sitetrie", { value: state });
  // The requests of these workers belong to no page and would fail. An app that tests for the feature does without.
  delete page.SharedWorker;
  const serviceWorkers = (page.ServiceWorkerContainer as { prototype: Scope } | undefined)?.prototype;
  if (serviceWorkers) serviceWorkers.register = async () => {};
  // `close()` does nothing, as in a tab that a person opened.
  page.close = () => {};
}
