import { bareHostnameOf } from "../core/origin.js";

/** The one rule for plain HTTP: what was given for an https start URL is never sent over it. */
export class SchemePolicy {
  readonly #secure = new Set<string>();
  readonly #plain = new Set<string>();

  constructor(starts: readonly string[]) {
    for (const url of starts) (url.startsWith("https:") ? this.#secure : this.#plain).add(bareHostnameOf(url));
  }

  /** The scheme that the start URLs chose for a URL's host and its `www` alias, if any. Of the two, https wins. */
  schemeOf(url: string): "https" | "http" | undefined {
    const host = bareHostnameOf(url);
    return this.#secure.has(host) ? "https" : this.#plain.has(host) ? "http" : undefined;
  }

  /** Whether a URL may get what was given for the start URLs. */
  allows(url: string): boolean {
    return url.startsWith("https:") || this.#secure.size === 0 || this.schemeOf(url) === "http";
  }
}
