import type { Element } from "../../tree.js";
import type { LinkMapper } from "../../types.js";
import { resolveUrl } from "../../urls.js";
import { escapeTarget } from "./escape.js";
import type { Link } from "./inline.js";

/** Other schemes can run code or hold a whole file, as `javascript:` and `data:` do. */
const LINK_SCHEMES = /^(https?|ftps?|mailto|tel|sms|ircs?|xmpp|news|file):/;
const IMAGE_SCHEMES = /^(https?|file):/;

/** The URL standard encodes only these characters in a fragment, and parsing a URL costs far more than this test. */
const ENCODED_IN_FRAGMENT = /[^!-~]|["<>`]/;

function escapeFragment(fragment: string): string {
  return escapeTarget(ENCODED_IN_FRAGMENT.test(fragment) ? new URL(`http://h/#${fragment}`).hash.slice(1) : fragment);
}

/** Links repeat their base URL, and a link around blocks is written once for each. Past this total they become text. */
const MAX_TOTAL_LENGTH = 32_000_000;

/** Turns the links and images of one page into Markdown destinations. */
export class Targets {
  readonly #base: string;
  readonly #mapLink: LinkMapper | undefined;
  readonly #heads = new Map<string, string | null>();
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
    const head = href.slice(0, fragmentAt);
    let start = this.#heads.get(head);
    if (start === undefined) {
      start = this.#resolve(head) ?? null;
      this.#heads.set(head, start);
    }
    if (start === null) return undefined;
    const route = /#[/!]/.test(href) ? this.#mapLink?.route?.(resolveUrl(href, this.#base) ?? "") : undefined;
    const target = route === undefined ? start + escapeFragment(href.slice(fragmentAt)) : escapeTarget(route);
    return { target: () => this.#spend(target) };
  }

  image(image: Element): string | undefined {
    if (this.#lengthLeft < 0) return undefined;
    const source = image.attribute("src");
    const url = source ? resolveUrl(source, this.#base) : undefined;
    return url && IMAGE_SCHEMES.test(url) ? this.#spend(escapeTarget(this.#mapLink?.(url, false) ?? url)) : undefined;
  }

  #resolve(head: string): string | undefined {
    const url = resolveUrl(head, this.#base);
    if (url === undefined || !LINK_SCHEMES.test(url)) return undefined;
    const page = url.endsWith("#") ? url.slice(0, -1) : url;
    return this.#spend(escapeTarget(this.#mapLink?.(page, page !== url) ?? page) + url.slice(page.length));
  }

  #spend(target: string): string | undefined {
    this.#lengthLeft -= target.length;
    return this.#lengthLeft < 0 ? undefined : target;
  }
}
