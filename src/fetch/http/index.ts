import { originOf } from "../../core/origin.js";
import type { Transport, VisitRequest } from "../../core/visitor.js";
import { Pipeline } from "../../extract/pipeline.js";
import type { HttpSettings } from "../settings.js";
import { ACCEPT_ENCODING } from "./codings.js";
import { ConnectionPool } from "./connection-pool.js";
import { Deadlines } from "./deadlines.js";
import { Exchange } from "./exchange.js";
import { HeavyPages } from "./heavy-pages.js";
import { asBytes, mergeHeaders } from "./request-headers.js";
import type { HostLookup } from "./resolver.js";
import type { RequestHeaders } from "./types.js";

export { type AddressClassifier, addressClassifier, PRIVATE_RANGES } from "./address.js";

const PLAIN_REQUEST: VisitRequest = {};

/**
 * Opens a transport that sends one GET for each visit. URLs must be normalized `http:` or `https:` URLs. Retries,
 * robots.txt, per-host limits and cookies are left to middleware. A worker thread passes the main thread's `lookup`.
 */
export function openHttp(settings: HttpSettings, lookup?: HostLookup): Transport {
  const pool = new ConnectionPool(settings, lookup);
  const deadlines = new Deadlines(settings.timeout);
  const client = { settings, pipeline: new Pipeline(settings.extract), pool, deadlines, heavyPages: new HeavyPages() };
  const defaults: RequestHeaders = {
    "user-agent": asBytes(settings.userAgent),
    accept: "text/html,application/xhtml+xml,*/*;q=0.8",
    "accept-encoding": ACCEPT_ENCODING,
  };
  let closed: Error | undefined;

  return {
    visit: (url, signal, request = PLAIN_REQUEST) =>
      new Promise((resolve, reject) => {
        signal.throwIfAborted();
        if (closed) throw closed;
        const originText = originOf(url);
        const origin = pool.origin(originText);
        const path = request.path ?? (url.slice(originText.length) || "/");
        let headers = request.headers ? mergeHeaders(defaults, request.headers) : defaults;
        if (request.conditions) headers = { ...headers, ...request.conditions };
        const exchange = new Exchange(client, { url, origin, path, headers, request, signal }, { resolve, reject });
        deadlines.add(exchange);
        exchange.start();
      }),
    async close() {
      closed ??= Object.assign(new Error("The HTTP client is closed."), { name: "AbortError" });
      deadlines.close(closed);
      pool.close();
    },
  };
}
