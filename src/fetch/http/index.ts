import { originOf } from "../../core/origin.js";
import type { Transport, VisitRequest } from "../../core/visitor.js";
import { Pipeline } from "../../extract/pipeline.js";
import type { HttpSettings } from "../settings.js";
import { ACCEPT_ENCODING } from "./codings.js";
import { ConnectionPool } from "./connection-pool.js";
import { Deadlines } from "./deadlines.js";
import { Exchange } from "./exchange.js";
import type { RequestHeaders } from "./types.js";

export { type AddressClassifier, addressClassifier, PRIVATE_RANGES } from "./address.js";

const PLAIN: VisitRequest = {};
/** These belong to the connection, or to a request with a body. Headers copied from a browser often hold some. */
const NEVER_SENT = /^(?:connection|proxy-connection|keep-alive|te|transfer-encoding|upgrade|expect|content-length)$/;

/**
 * A visitor that makes one GET for each visit, of an `http:` or `https:` URL as `identify` spells it. Retries,
 * robots.txt, limits per host and cookies are for the visitors that wrap it.
 */
export function openHttp(settings: HttpSettings): Transport {
  const pool = new ConnectionPool(settings);
  const watch = new Deadlines(settings.timeout);
  const transport = { settings, pipeline: new Pipeline(settings.extract), pool, watch };
  const usual: RequestHeaders = {
    "user-agent": asBytes(settings.userAgent),
    accept: "text/html,application/xhtml+xml,*/*;q=0.8",
    "accept-encoding": ACCEPT_ENCODING,
  };
  let closed: Error | undefined;

  return {
    visit: (url, signal, request = PLAIN) =>
      new Promise((resolve, reject) => {
        signal.throwIfAborted();
        if (closed) throw closed;
        const originText = originOf(url);
        const origin = pool.origin(originText);
        const path = url.slice(originText.length) || "/";
        const headers = request.headers ? merged(usual, request.headers) : usual;
        const exchange = new Exchange(transport, { url, origin, path, headers, request, signal, resolve, reject });
        watch.add(exchange);
        exchange.start();
      }),
    async close() {
      closed ??= Object.assign(new Error("The HTTP client is closed."), { name: "AbortError" });
      watch.close(closed);
      pool.close();
    },
  };
}

function merged(usual: RequestHeaders, given: RequestHeaders): RequestHeaders {
  const headers = { ...usual };
  for (const name in given) if (!NEVER_SENT.test(name)) headers[name] = asBytes(given[name]);
  return headers;
}

/** A header goes out as Latin-1, so that a cookie returns as it came. Text that does not fit goes out as UTF-8. */
function asBytes(value: string): string {
  return /[\u0100-\uffff]/.test(value) ? Buffer.from(value).toString("latin1") : value;
}
