import { unpackLinks } from "../../core/links.js";
import { hostnameOf } from "../../core/origin.js";
import type { Notify, Visitor } from "../../core/visitor.js";
import { headersOfHost } from "../../options/host-headers.js";
import type { Options } from "../../options/table.js";
import { SchemePolicy } from "../../url/scheme-policy.js";
import type { RequestHeaders } from "../fetcher.js";

const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[?::1\]?)$/;

/** Decides which requests get the headers of `--host-header`. Each hop of a redirect is a request of its own. */
export class HostHeaders {
  readonly #options: Pick<Options, "hostHeader" | "resolve">;
  readonly #notify: Notify;
  readonly #schemes: SchemePolicy;
  /** The http URLs that an https URL has redirected to. */
  readonly #downgraded = new Set<string>();
  readonly #noted = new Set<string>();

  constructor(options: Pick<Options, "hostHeader" | "resolve">, starts: readonly string[], notify: Notify) {
    this.#options = options;
    this.#notify = notify;
    this.#schemes = new SchemePolicy(starts);
  }

  for(url: string): RequestHeaders | undefined {
    const { hostHeader, resolve } = this.#options;
    const host = hostnameOf(url);
    const given = headersOfHost(hostHeader, url);
    const chosen = this.#schemes.schemeOf(url);
    if (!given || url.startsWith("https:") || chosen === "http") return given;
    if (this.#downgraded.has(url)) return undefined;
    // A token must not cross the network in the clear because one link says http.
    const isLocal = chosen === undefined && LOOPBACK.test(resolve[host] ?? host);
    const allowed = isLocal ? given : headersOfHost(hostHeader, url, chosen === "https" ? "scheme" : "scheme-or-port");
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
