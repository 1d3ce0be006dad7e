import type { Element } from "../../tree.js";
import type { LinkMapper } from "../../types.js";
import { resolveUrl } from "../../urls.js";
import { escapeParentheses, escapeTarget } from "./escape.js";

/** Other schemes can run code or hold a whole file, as `javascript:` and `data:` do. */
const LINK_SCHEMES = /^(https?|ftps?|mailto|tel|sms|ircs?|xmpp|news|file):/;
const IMAGE_SCHEMES = /^(https?|file):/;

/** The URL standard encodes only these characters in a fragment, and parsing a URL costs far more than this test. */
const ENCODED_IN_FRAGMENT = /[^!-~]|["<>`]/;

/** Most fragments need neither encoding nor escapes, except for the parentheses of a method. */
const SPECIAL_IN_FRAGMENT = /[^!-~]|["<>`\\|&]/;

function escapeFragment(fragment: string): string {
  if (!SPECIAL_IN_FRAGMENT.test(fragment)) return escapeParentheses(fragment);
  return escapeTarget(ENCODED_IN_FRAGMENT.test(fragment) ? new URL(`http://h/#${fragment}`).hash.slice(1) : fragment);
}

/** A relative path that the URL standard leaves as it is, after any number of `../`. */
const PLAIN_PATH = /^(?:\.\.\/)*(?:[\w-][\w.-]*\/)*[\w-][\w.-]*$/;
const MAX_PLAIN_LENGTH = 500;

/** Each link is an object, so that two adjacent links to one target stay two links. */
export class Link {
  readonly #targets: Targets;
  readonly #target: string;

  constructor(targets: Targets, target: string) {
    this.#targets = targets;
    this.#target = target;
  }

  /** Returns the escaped destination, or undefined if the text is to be written without a link. */
  take(): string | undefined {
    return this.#targets.spend(this.#target);
  }
}

/** Links repeat their base URL, and a link around blocks is written once for each. Past this total they become text. */
const MAX_TOTAL_LENGTH = 32_000_000;

/** Turns the links and images of one page into Markdown destinations. */
export class Targets {
  readonly #base: string;
  readonly #mapLink: LinkMapper | undefined;
  readonly #heads = new Map<string, string | null>();
  /** The URL of the base's folder, and of those above it. */
  readonly #folders: (string | undefined)[] = [];
  #lengthLeft = MAX_TOTAL_LENGTH;

  constructor(base: string, mapLink: LinkMapper | undefined) {
    this.#base = base;
    this.#mapLink = mapLink;
  }

  link(anchor: Element): Link | undefined {
    const href = anchor.attribute("href");
    if (href === undefined || this.#lengthLeft < 0) return undefined;
    // Most links of a reference page differ only in their fragment, so what precedes it is resolved once.
    const fragmentAt = href.indexOf("#") + 1 || href.length;
    const head = fragmentAt === href.length ? href : href.slice(0, fragmentAt);
    let start = this.#heads.get(head);
    if (start === undefined) {
      start = this.#resolve(head) ?? null;
      this.#heads.set(head, start);
    }
    if (start === null) return undefined;
    if (fragmentAt === href.length) return new Link(this, start);
    const mapRoute = this.#mapLink?.route;
    const route = mapRoute && /#[/!]/.test(href) ? mapRoute(resolveUrl(href, this.#base) ?? "") : undefined;
    return new Link(this, route === undefined ? start + escapeFragment(href.slice(fragmentAt)) : escapeTarget(route));
  }

  /** Returns the URL of a link without its `#`. A plain path is appended to its folder, which costs far less than parsing. */
  #absolute(path: string, head: string): string | undefined {
    if (path.length > MAX_PLAIN_LENGTH || !PLAIN_PATH.test(path)) return this.#parsed(head)?.replace(/#$/, "");
    let steps = 0;
    while (path[3 * steps] === ".") steps++;
    this.#folders[steps] ??= this.#parsed(`./${"../".repeat(steps)}`);
    const folder = this.#folders[steps];
    return folder && folder + path.slice(3 * steps);
  }

  #parsed(reference: string): string | undefined {
    const url = resolveUrl(reference, this.#base);
    return url !== undefined && LINK_SCHEMES.test(url) ? url : undefined;
  }

  image(image: Element): string | undefined {
    if (this.#lengthLeft < 0) return undefined;
    const source = image.attribute("src");
    const url = source ? resolveUrl(source, this.#base) : undefined;
    return url && IMAGE_SCHEMES.test(url) ? this.spend(escapeTarget(this.#mapLink?.(url, false) ?? url)) : undefined;
  }

  #resolve(head: string): string | undefined {
    const hasFragment = head.endsWith("#");
    const url = this.#absolute(hasFragment ? head.slice(0, -1) : head, head);
    if (url === undefined) return undefined;
    const target = escapeTarget(this.#mapLink?.(url, hasFragment) ?? url);
    return this.spend(hasFragment ? `${target}#` : target);
  }

  spend(target: string): string | undefined {
    this.#lengthLeft -= target.length;
    return this.#lengthLeft < 0 ? undefined : target;
  }
}
