import { availableParallelism } from "node:os";
import { unpackLinks } from "../core/links.js";
import { HTML_TYPES, isHtml, matchesType } from "../core/media-types.js";
import { parseDetail } from "../core/page-detail.js";
import type { PageRecord } from "../core/records.js";
import { emptyResult, type VisitRequest, type VisitResult } from "../core/visitor.js";
import { Pipeline } from "../extract/pipeline.js";
import type { Renderer } from "../fetch/fetcher.js";
import { httpSettingsOf } from "../fetch/settings.js";
import { withoutRoute } from "../url/routes.js";
import { LruCache } from "../util/lru-cache.js";
import { throttledLogger } from "../util/throttled-logger.js";
import { findBrowser } from "./find.js";
import { cookieHeaders, RenderJobs } from "./jobs.js";
import {
  bodyOfLivePage,
  factsOfLivePage,
  factsOfResponse,
  needsBrowser,
  recordOfLivePage,
  textOf,
} from "./live-page.js";
import { MissingRoutes } from "./missing-routes.js";
import { type BufferedResponse, MAX_BODY_BYTES, Relay } from "./relay.js";
import { MAY_NAME_ROUTE, type Routing, withRouteLinks, withRouteTarget } from "./route-links.js";
import { TabPool } from "./tab-pool.js";
import { openTunnel } from "./tunnel.js";

/** A tab spends about half of its time waiting for the page to settle. */
const TABS_PER_CORE = 2;
const MAX_TABS = 16;
const APP_CACHE_BYTES = 8 << 20;

/**
 * `transport` still makes the one request of each visit. A page that has scripts is then handed to a browser, and its
 * record is made from the live DOM.
 */
export const openRenderer: Renderer = async (transport, job, context) => {
  const { options } = job;
  const http = httpSettingsOf(job);
  const forLinks = { ...http.extract, content: false, extract: {}, pageTypes: undefined, loggedIn: false };
  const pipeline = new Pipeline(forLinks);
  const routePipeline = new Pipeline({ ...forLinks, detail: true, wording: true });
  const bodyPipeline = new Pipeline({ ...http.extract, detail: false });
  const deliversHtml = HTML_TYPES.some((type) => matchesType(options.pageTypes, type));
  const keepsDom = deliversHtml || options.facts || bodyPipeline.extractors.bodyTypes.length > 0;
  const path = findBrowser(options.browser);
  const relay = new Relay(http);
  const jobs = new RenderJobs(job, context, relay);
  const tunnel = await openTunnel(relay.dialer, () => jobs.anyPublic);
  const tabs = Math.min(TABS_PER_CORE * availableParallelism(), MAX_TABS);
  const pool = new TabPool(
    { path, sandbox: options.sandbox, tunnelPort: tunnel.port },
    { ...options, keepsDom, withText: http.extract.detail },
    tabs,
  );
  const missingRoutes = new MissingRoutes(pool);
  const [logUnsettled, logFailed] = [1, 2].map(() => throttledLogger(context.notify));
  /** The documents of apps, so that their routes need no request. */
  const apps = new LruCache<VisitResult>(APP_CACHE_BYTES, ({ response }) => 2000 + (response?.body?.length ?? 0));
  let started: Promise<void> | undefined;

  const routingOf = (page: string, isDocsify?: boolean): Routing => ({
    ignoreParams: options.ignoreParam,
    isOwn: (url) => context.inScope(jobs.toPreview(url, page)),
    isDocsify,
  });

  /** `record` comes from `routePipeline`, so it has a detail that the crawl may not want. */
  function withRoutes(url: string, record: PageRecord, isDocsify?: boolean): PageRecord {
    const routed = withRouteLinks(url, record, routingOf(url, isDocsify));
    if (!http.extract.detail) delete routed.facts.detail;
    return routed;
  }

  /** The result for a page that sends the reader elsewhere, although the server did not. */
  function redirect(url: string, served: VisitResult, headers: string[], isDocsify?: boolean): VisitResult {
    const { record, response } = pipeline.process(withoutRoute(url), { status: 302, headers }, {});
    const { status, type } = served.record;
    // A script that sets `location` does not pass on the route, unlike a server's redirect.
    const from = record.facts.locationFragment ? url : withoutRoute(url);
    return {
      ...served,
      record: withRouteTarget(from, { ...record, status, type }, routingOf(url, isDocsify)),
      response,
    };
  }

  async function render(url: string, served: VisitResult, page: BufferedResponse, request?: VisitRequest) {
    const renderJob = jobs.create(url, served, page, request?.headers?.cookie);
    const result = await pool.render(renderJob);
    const isMissing = result.kind === "page" && (await missingRoutes.includes(renderJob, result.view));
    if (jobs.fatal) throw jobs.fatal;
    const document = withoutRoute(url);
    const { status, type } = served.record;
    const withFacts = (outcome: VisitResult): VisitResult => {
      const facts = { ...outcome.record.facts, ...factsOfResponse(document, page, served.record.facts, pipeline) };
      return { ...served, ...outcome, record: { ...outcome.record, facts } };
    };
    if (isMissing) return withFacts(emptyResult({ state: "broken", reason: "route", status, type }, "no such route"));
    switch (result.kind) {
      case "page": {
        if (result.ending === "busy")
          logUnsettled("", `${url} was still busy after ${options.settle / 1000} s. Raise --settle to wait longer.`);
        const live = { url: document, served: served.record, page, ...result };
        const hrefs = [url, result.snapshot.markup, ...result.opened, ...result.vanished.links.map(([href]) => href)];
        const record = hrefs.some((text) => MAY_NAME_ROUTE.test(text))
          ? withRoutes(url, recordOfLivePage(live, routePipeline, http.maxBody), result.isDocsify)
          : recordOfLivePage(live, pipeline, http.maxBody);
        if (result.html === undefined) return { ...served, record };
        const { record: nested, response = served.response } = bodyOfLivePage(live, result.html, bodyPipeline);
        const facts = factsOfLivePage(record.facts, nested.facts, served.record.facts);
        return { ...served, record: { ...record, facts }, response };
      }
      case "navigated": {
        const headers = ["location", result.to, ...cookieHeaders(page, result.setCookie)];
        return withFacts(redirect(url, served, headers, result.isDocsify));
      }
      case "replaced":
        return asServed(url, served, page);
      case "failed":
        logFailed(url, `Cannot render ${url}: ${result.message}.`);
        return withFacts(emptyResult({ state: "broken", reason: "render", status, type }, result.message));
    }
  }

  /** The result for a response that is not read in the browser. Only scripts can show a route, so it has none. */
  function asServed(url: string, served: VisitResult, page?: BufferedResponse): VisitResult {
    const { record } = served;
    if (record.state === "redirect") return { ...served, record: withRouteTarget(url, record, routingOf(url)) };
    if (record.state !== "ok") return served;
    if (url !== withoutRoute(url)) return redirect(url, served, ["location", withoutRoute(url)]);
    if (!page || !MAY_NAME_ROUTE.test(textOf(page))) return served;
    const { links, facts } = withRoutes(url, routePipeline.process(url, page, {}).record);
    const detail =
      facts.detail && JSON.stringify({ ...parseDetail(record.facts.detail), ...parseDetail(facts.detail) });
    return { ...served, record: { ...record, links, facts: { ...record.facts, detail, linkFacts: facts.linkFacts } } };
  }

  return {
    async visit(url, signal, request) {
      const document = withoutRoute(url);
      if (request?.external) return transport.visit(document, signal, request);
      // The browser starts before the first request, so that a crawl without a working browser always fails.
      started ??= pool.start();
      await started;
      if (request?.raw) return transport.visit(document, signal, request);
      const key = `${document} ${request?.headers?.cookie}`;
      const served =
        apps.get(key) ??
        (await transport.visit(document, signal, { ...request, keepBody: HTML_TYPES, reportAddress: true }));
      const { record, response } = served;
      if (!response?.body || !isHtml(record.type)) return asServed(url, served);
      const page = { ...response, body: response.body };
      const unrendered = deliversHtml ? served : { ...served, response: { ...response, body: undefined } };
      if (record.reason || page.body.length > MAX_BODY_BYTES || !needsBrowser(page))
        return asServed(url, unrendered, page);
      const result = await render(url, unrendered, page, request);
      signal.throwIfAborted();
      if (url !== document || unpackLinks(result.record.links).some((link) => link.url.startsWith(`${url}#`)))
        apps.set(key, served);
      return result;
    },
    async close() {
      await Promise.all([pool.close(), transport.close()]);
      tunnel.close();
      relay.close();
    },
  };
};
