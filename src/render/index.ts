import { availableParallelism } from "node:os";
import { HTML_TYPES } from "../core/media-types.js";
import { type HeaderList, headerValues, type Response } from "../core/response.js";
import type { VisitRequest, VisitResult } from "../core/visitor.js";
import { emptyResult } from "../core/visitor.js";
import { Pipeline } from "../extract/pipeline.js";
import type { Renderer } from "../fetch/fetcher.js";
import { Dialer } from "../fetch/http/dial.js";
import { httpSettingsOf } from "../fetch/settings.js";
import { identify } from "../url/identity.js";
import { throttledLogger } from "../util/throttled-logger.js";
import { findBrowser } from "./find.js";
import { contentTypeOf, needsBrowser, recordOfLivePage } from "./live-page.js";
import { type Asking, MAX_BODY_BYTES, Relay, type Reply } from "./relay.js";
import type { Order } from "./tab.js";
import { TabPool } from "./tab-pool.js";
import { openTunnel } from "./tunnel.js";

/** A tab spends about half of its time waiting for the page to prove quiet. */
const TABS_A_CORE = 2;
const MAX_TABS = 16;

/**
 * `transport` still makes the one request of each visit. A page that has scripts is then handed to a browser, and its
 * record is made from the live DOM.
 */
export const openRenderer: Renderer = async (transport, job, { credentialsFor, fromDisk, notify }) => {
  const { options } = job;
  const http = httpSettingsOf(job);
  const pipeline = new Pipeline(http.extract);
  const path = findBrowser(options.browser);
  const dialer = new Dialer(http);
  const relay = new Relay(http, dialer);
  // The tunnel cannot tell which page a WebSocket belongs to, so one public page puts them all under the rule.
  let anyPublic = false;
  const tunnel = await openTunnel(dialer, () => anyPublic);
  const tabs = Math.min(TABS_A_CORE * availableParallelism(), MAX_TABS);
  const engine = new TabPool({ path, sandbox: options.sandbox, tunnelPort: tunnel.port }, options, tabs);
  const [missing, restless, failed] = [1, 2, 3].map(() => throttledLogger(notify));
  let started: Promise<void> | undefined;

  function orderOf(url: string, served: VisitResult, page: Reply, request: VisitRequest | undefined): Order {
    const publicOnly = !options.allowPrivate && served.publicAddress === true;
    anyPublic ||= publicOnly;
    const headers = ["content-type", contentTypeOf(page, served.record.type), ...cookieHeaders(page)];
    return {
      url,
      cookie: request?.headers?.cookie,
      document: { status: 200, headers, body: page.body },
      async fetch(asking, signal) {
        const file = await fromDisk?.(identify(asking.url.href) ?? "", Math.min(http.maxBody, MAX_BODY_BYTES));
        if (file) return file;
        const headers = dressed(asking.headers, credentialsFor?.(asking.url.href));
        return relay.fetch({ ...asking, headers, publicOnly }, signal);
      },
      onMissing(wanted, cause) {
        const { host, origin, pathname } = new URL(wanted);
        missing(host, `${url} may lack links, as ${origin}${pathname} did not load: ${cause}.`);
      },
    };
  }

  async function render(url: string, served: VisitResult, page: Reply, request?: VisitRequest): Promise<VisitResult> {
    const result = await engine.render(orderOf(url, served, page, request));
    const { status, type } = served.record;
    switch (result.kind) {
      case "page":
        if (!result.quiet)
          restless("", `${url} was still busy after ${options.settle / 1000} s: --settle allows more.`);
        return {
          ...served,
          record: recordOfLivePage({ url, served: served.record, page, ...result }, pipeline, http.maxBody),
        };
      case "moved": {
        const headers = ["location", result.to, ...cookieHeaders(page, result.setCookie)];
        const { record, response } = pipeline.process(url, { status: 302, headers }, {});
        return { ...served, record: { ...record, status, type }, response };
      }
      case "replaced":
        return served;
      case "failed":
        failed(url, `Cannot render ${url}: ${result.message}.`);
        return { ...served, ...emptyResult({ state: "broken", reason: "render", status, type }, result.message) };
    }
  }

  return {
    async visit(url, signal, request) {
      if (request?.external) return transport.visit(url, signal, request);
      // The browser starts before the first request, so that a crawl without a working one fails whatever its pages hold.
      started ??= engine.start();
      await started;
      if (request?.raw) return transport.visit(url, signal, request);
      const served = await transport.visit(url, signal, { ...request, keepBody: HTML_TYPES, reportAddress: true });
      const { record, response } = served;
      if (!response?.body) return served;
      const page = { ...response, body: response.body };
      const bodiless = { ...served, response: { ...response, body: undefined } };
      if (record.reason || page.body.length > MAX_BODY_BYTES || !needsBrowser(page)) return bodiless;
      const result = await render(url, bodiless, page, request);
      signal.throwIfAborted();
      return result;
    },
    async close() {
      await Promise.all([engine.close(), transport.close()]);
      tunnel.close();
      relay.close();
    },
  };
};

/** The user's headers replace the browser's, but not those with which a script says what it sends and who it is. */
function dressed(own: Asking["headers"], users: Asking["headers"] = {}): Asking["headers"] {
  const headers = { ...own, ...users };
  for (const name of ["accept", "authorization", "content-type"]) if (own[name]) headers[name] = own[name];
  if (own.cookie && users.cookie) {
    const nameOf = (pair: string): string => pair.split("=", 1)[0].trim();
    const taken = users.cookie.split(";").map(nameOf);
    const others = own.cookie.split("; ").filter((pair) => !taken.includes(nameOf(pair)));
    headers.cookie = [users.cookie, ...others].join("; ");
  }
  return headers;
}

/** The `Set-Cookie` headers of a page, followed by those for `more`. */
function cookieHeaders({ headers }: Response, more: readonly string[] = []): HeaderList {
  return [...headerValues(headers, "set-cookie"), ...more].flatMap((line) => ["set-cookie", line]);
}
