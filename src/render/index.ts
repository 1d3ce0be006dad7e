import { availableParallelism } from "node:os";
import { fatalErrorOf } from "../core/errors.js";
import { HTML_TYPES, isHtml, matchesType } from "../core/media-types.js";
import { hostnameOf } from "../core/origin.js";
import { type HeaderList, headerValues, type Response } from "../core/response.js";
import type { VisitRequest, VisitResult } from "../core/visitor.js";
import { emptyResult } from "../core/visitor.js";
import { Pipeline } from "../extract/pipeline.js";
import type { InitialCookie, Renderer } from "../fetch/fetcher.js";
import { Failure } from "../fetch/http/failure.js";
import { mergeHeaders } from "../fetch/http/request-headers.js";
import { httpSettingsOf } from "../fetch/settings.js";
import { normalizeUrl } from "../url/identity.js";
import { throttledLogger } from "../util/throttled-logger.js";
import { findBrowser } from "./find.js";
import { bodyOfLivePage, contentTypeOf, factsOfLivePage, needsBrowser, recordOfLivePage } from "./live-page.js";
import { type BufferedResponse, MAX_BODY_BYTES, type PageRequest, Relay } from "./relay.js";
import type { RenderJob } from "./tab.js";
import { TabPool } from "./tab-pool.js";
import { openTunnel } from "./tunnel.js";

/** A tab spends about half of its time waiting for the page to settle. */
const TABS_PER_CORE = 2;
const MAX_TABS = 16;

/**
 * `transport` still makes the one request of each visit. A page that has scripts is then handed to a browser, and its
 * record is made from the live DOM.
 */
export const openRenderer: Renderer = async (
  transport,
  job,
  { credentialsFor, guard, inSession, fromDisk, notify },
) => {
  const { options } = job;
  const http = httpSettingsOf(job);
  const pipeline = new Pipeline({
    ...http.extract,
    content: false,
    extract: {},
    pageTypes: undefined,
    loggedIn: false,
  });
  const bodyPipeline = new Pipeline({ ...http.extract, detail: false });
  const deliversHtml = HTML_TYPES.some((type) => matchesType(options.pageTypes, type));
  const keepsDom = deliversHtml || options.facts || bodyPipeline.extractors.bodyTypes.length > 0;
  const path = findBrowser(options.browser);
  const relay = new Relay(http);
  // The tunnel cannot tell which page opened a WebSocket, so one public page turns on the private address guard for
  // all.
  let anyPublic = false;
  const tunnel = await openTunnel(relay.dialer, () => anyPublic);
  const tabs = Math.min(TABS_PER_CORE * availableParallelism(), MAX_TABS);
  const pool = new TabPool({ path, sandbox: options.sandbox, tunnelPort: tunnel.port }, { ...options, keepsDom }, tabs);
  const [logMissing, logUnsettled, logFailed] = [1, 2, 3].map(() => throttledLogger(notify));
  let started: Promise<void> | undefined;
  /** A failure of the proxy or this machine during a page's own request. The page may lack links, so it is not kept. */
  let fatal: Error | undefined;

  function renderJobOf(
    url: string,
    served: VisitResult,
    page: BufferedResponse,
    request: VisitRequest | undefined,
  ): RenderJob {
    const publicOnly = !options.allowPrivate && served.publicAddress === true;
    anyPublic ||= publicOnly;
    const cookie = request?.headers?.cookie;
    const initial = (inSession?.(url) && job.cookies) || [];
    const cookies = [...cookiesForOtherPaths(initial, url, cookie), ...cookieHeaders(page)];
    const headers = ["content-type", contentTypeOf(page, served.record.type), ...cookies];
    return {
      url,
      cookie,
      retries: options.retries,
      document: { status: 200, headers, body: page.body },
      async fetch(pageRequest, signal) {
        const file = await fromDisk?.(normalizeUrl(pageRequest.url.href) ?? "", Math.min(http.maxBody, MAX_BODY_BYTES));
        if (file) return file;
        const refusal = guard?.(pageRequest.url.href, true);
        if (refusal?.message) throw new Failure(refusal.record.reason ?? "action", refusal.message.replace(/\.$/, ""));
        const credentials = await credentialsFor?.(pageRequest.url.href).catch((error) => {
          fatal ??= error;
          throw error;
        });
        const browserHeaders = { ...pageRequest.headers };
        // The browser would send the session's cookies over plain HTTP too, unless they are marked `Secure`.
        if (inSession?.(pageRequest.url.href) === false) delete browserHeaders.cookie;
        const headers = withUserHeaders(browserHeaders, credentials);
        return relay.fetch({ ...pageRequest, headers, publicOnly }, signal).catch((error) => {
          fatal ??= fatalErrorOf(error);
          throw error;
        });
      },
      onMissing(resourceUrl, cause) {
        if (fatal) return;
        const { host, origin, pathname } = new URL(resourceUrl);
        logMissing(host, `${url} may lack links, as ${origin}${pathname} did not load: ${cause}.`);
      },
    };
  }

  async function render(
    url: string,
    served: VisitResult,
    page: BufferedResponse,
    request?: VisitRequest,
  ): Promise<VisitResult> {
    const result = await pool.render(renderJobOf(url, served, page, request));
    if (fatal) throw fatal;
    const { status, type } = served.record;
    switch (result.kind) {
      case "page": {
        if (!result.settled)
          logUnsettled("", `${url} was still busy after ${options.settle / 1000} s. Raise --settle to wait longer.`);
        const live = { url, served: served.record, page, ...result };
        const record = recordOfLivePage(live, pipeline, http.maxBody);
        if (result.html === undefined) return { ...served, record };
        const {
          record: { facts },
          response = served.response,
        } = bodyOfLivePage(live, result.html, bodyPipeline);
        return {
          ...served,
          record: { ...record, facts: factsOfLivePage(record.facts, facts, served.record.facts) },
          response,
        };
      }
      case "navigated": {
        const headers = ["location", result.to, ...cookieHeaders(page, result.setCookie)];
        const { record, response } = pipeline.process(
          url,
          { status: 302, headers, timeMs: served.record.facts.responseTime },
          {},
        );
        return { ...served, record: { ...record, status, type }, response };
      }
      case "replaced":
        return served;
      case "failed":
        logFailed(url, `Cannot render ${url}: ${result.message}.`);
        return { ...served, ...emptyResult({ state: "broken", reason: "render", status, type }, result.message) };
    }
  }

  return {
    async visit(url, signal, request) {
      if (request?.external) return transport.visit(url, signal, request);
      // The browser starts before the first request, so that a crawl without a working browser always fails.
      started ??= pool.start();
      await started;
      if (request?.raw) return transport.visit(url, signal, request);
      const served = await transport.visit(url, signal, { ...request, keepBody: HTML_TYPES, reportAddress: true });
      const { record, response } = served;
      if (!response?.body || !isHtml(record.type)) return served;
      const page = { ...response, body: response.body };
      const unrendered = deliversHtml ? served : { ...served, response: { ...response, body: undefined } };
      if (record.reason || page.body.length > MAX_BODY_BYTES || !needsBrowser(page)) return unrendered;
      const result = await render(url, unrendered, page, request);
      signal.throwIfAborted();
      return result;
    },
    async close() {
      await Promise.all([pool.close(), transport.close()]);
      tunnel.close();
      relay.close();
    },
  };
};

const nameOf = (cookie: string): string => cookie.split("=", 1)[0].trim();

/** Returns `Set-Cookie` headers for the initial cookies that a page was not sent, which its scripts' requests may need. */
function cookiesForOtherPaths(initial: readonly InitialCookie[], url: string, sent = ""): HeaderList {
  const names = sent.split(";").map(nameOf);
  // The browser ignores a cookie whose `Domain` does not cover the page.
  const applies = (cookie: InitialCookie): boolean =>
    hostnameOf(cookie.url) === hostnameOf(url) || cookie.line.includes("; Domain=");
  return initial.flatMap((cookie) =>
    applies(cookie) && !names.includes(nameOf(cookie.line)) ? ["set-cookie", cookie.line] : [],
  );
}

/** The user's headers replace the browser's, except those that a script sets to describe or authorise its request. */
function withUserHeaders(
  browserHeaders: PageRequest["headers"],
  userHeaders: PageRequest["headers"] = {},
): PageRequest["headers"] {
  const headers = mergeHeaders(browserHeaders, userHeaders);
  for (const name of ["accept", "authorization", "content-type"])
    if (browserHeaders[name]) headers[name] = browserHeaders[name];
  if (browserHeaders.cookie && userHeaders.cookie) {
    const taken = userHeaders.cookie.split(";").map(nameOf);
    const others = browserHeaders.cookie.split("; ").filter((pair) => !taken.includes(nameOf(pair)));
    headers.cookie = [userHeaders.cookie, ...others].join("; ");
  }
  return headers;
}

/** Returns the `Set-Cookie` headers of a page, followed by one for each line of `extra`. */
function cookieHeaders({ headers }: Response, extra: readonly string[] = []): HeaderList {
  return [...headerValues(headers, "set-cookie"), ...extra].flatMap((line) => ["set-cookie", line]);
}
