import { unpackLinks } from "../../core/links.js";
import { hostnameOf } from "../../core/origin.js";
import type { Notify, Visitor } from "../../core/visitor.js";
import { headersOfHost } from "../../options/host-headers.js";
import type { Options } from "../../options/table.js";
import type { RequestHeaders } from "../fetcher.js";

const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[?::1\]?)$/;

/** Decides which requests get the headers of `--host-header`. Each hop of a redirect is a request of its own. */
export class HostHeaders {
  readonly #options: Pick<Options, "hostHeader" | "resolve">;
  readonly #notify: Notify;
  /** The hosts that the user chose to crawl over plain HTTP. */
  readonly #plainHosts: ReadonlySet<string>;
  /** The http URLs that an https URL has redirected to. */
  readonly #downgraded = new Set<string>();
  readonly #noted = new Set<string>();

  constructor(options: Pick<Options, "hostHeader" | "resolve">, starts: readonly string[], notify: Notify) {
    this.#options = options;
    this.#notify = notify;
    this.#plainHosts = new Set(starts.filter((url) => url.startsWith("http:")).map(hostnameOf));
  }

  for(url: string): RequestHeaders | undefined {
    const { hostHeader, resolve } = this.#options;
    const host = hostnameOf(url);
    const given = headersOfHost(hostHeader, url);
    if (!given || url.startsWith("https:") || this.#plainHosts.has(host)) return given;
    if (this.#downgraded.has(url)) return undefined;
    // A token must not cross the network in the clear because one link says http.
    const allowed = LOOPBACK.test(resolve[host] ?? host) ? given : headersOfHost(hostHeader, url, true);
    if (!allowed && !this.#noted.has(host)) {
      this.#noted.add(host);
      this.#notify(`The --host-header of ${host} is not sent over plain HTTP. To allow that, write http://${host}=...`);
    }
    return allowed;
  }

  /** Wraps the transport, to notice the redirects that leave https. */
  watch(visit: Visitor): Visitor {
    return async (url, signal, request) => {
      const result = await visit(url, signal, request);
      if (result.record.state === "redirect" && (url.startsWith("https:") || this.#downgraded.has(url))) {
        const [target] = unpackLinks(result.record.links);
        if (target.url.startsWith("http:")) this.#downgraded.add(target.url);
      }
      return result;
    };
  }
}
