import { fatalErrorOf } from "../core/errors.js";
import { originOf } from "../core/origin.js";
import { type HeaderList, headerValues, type Response, withoutHeader } from "../core/response.js";
import type { VisitResult } from "../core/visitor.js";
import type { FetchJob, RenderContext } from "../fetch/fetcher.js";
import { Failure } from "../fetch/http/failure.js";
import { mergeHeaders } from "../fetch/http/request-headers.js";
import { storedOptionsOf } from "../options/stored.js";
import { displayUrl } from "../url/display.js";
import { normalizeUrl } from "../url/identity.js";
import { previewRoot } from "../url/mounts.js";
import { PREVIEW_ROOT, previewMapping } from "../url/preview.js";
import { throttledLogger } from "../util/throttled-logger.js";
import { browserCookies, nameOf } from "./cookies.js";
import { contentTypeOf } from "./live-page.js";
import { placeOf } from "./page-driver.js";
import type { RenderJob } from "./page-load.js";
import type { Control } from "./page-reader.js";
import { type BufferedResponse, MAX_BODY_BYTES, type PageRequest, type Relay } from "./relay.js";
import { MAY_NAME_ROUTE } from "./route-links.js";

/** How many failed requests a note names. */
const MAX_NAMED = 3;

/** A page may read with a POST, as GraphQL does, but never with one of these. */
const CHANGING_METHODS = new Set(["PUT", "PATCH", "DELETE"]);

/** Decides what a page is given in the browser, what it may request and what may be clicked on it. */
export class RenderJobs {
  /** A failure of the proxy or this machine during a page's own request. The page may lack links, so it is not kept. */
  fatal: Error | undefined;
  /** The tunnel cannot tell which page opened a WebSocket, so one public page turns on the private address guard for all. */
  anyPublic = false;
  readonly #crawl: FetchJob;
  readonly #context: RenderContext;
  readonly #relay: Relay;
  readonly #log: (key: string, note: string) => void;

  constructor(crawl: FetchJob, context: RenderContext, relay: Relay) {
    this.#crawl = crawl;
    this.#context = context;
    this.#relay = relay;
    this.#log = throttledLogger(context.notify);
  }

  /** In the crawl of a preview, returns the URL that stands for one of production. `page` is where it was found. */
  toPreview(url: string, page: string): string {
    const { production } = storedOptionsOf(this.#crawl.info);
    if (production === undefined) return url;
    return previewMapping(production, this.#context.state?.get(PREVIEW_ROOT) ?? previewRoot(page, production))(url);
  }

  /** `cookie` is the header with which the page was requested. */
  create(url: string, served: VisitResult, page: BufferedResponse, cookie: string | undefined): RenderJob {
    const { options, storage } = this.#crawl;
    const { inSession, jar } = this.#context;
    const publicOnly = !options.allowPrivate && served.publicAddress === true;
    this.anyPublic ||= publicOnly;
    const headers = ["content-type", contentTypeOf(page, served.record.type), ...cookieHeaders(page)];
    return {
      ...{ url, retries: options.retries, settle: options.settle, click: options.click },
      cookies: browserCookies(url, (inSession?.(url) !== false && jar?.ofSite(url)) || [], cookie),
      storage: storage?.[originOf(url)] ?? [],
      document: { status: 200, headers, body: page.body },
      mayClick: (control) => this.#mayClick(url, control),
      fetch: async (request, signal, isExplored) => {
        if (isExplored && CHANGING_METHODS.has(request.method) && !options.followActions)
          throw new Failure("action", `a ${request.method} may change the site. To send it, use --follow-actions`);
        const moved = this.toPreview(request.url.href, url);
        if (moved === request.url.href) return this.#fetch({ ...request, publicOnly }, signal);
        const own = inSession?.(moved) !== false && (jar?.header(moved, undefined) ?? cookie);
        const { cookie: _ofProduction, ...rest } = request.headers;
        const sent = { ...request, url: new URL(moved), headers: { ...rest, ...(own && { cookie: own }) }, publicOnly };
        return asSameOrigin(request.method === "OPTIONS" ? PREFLIGHT : await this.#fetch(sent, signal), request);
      },
      onMissing: (resourceUrl, cause) => {
        const { host, origin, pathname } = new URL(resourceUrl);
        if (!this.fatal) this.#log(host, `${url} may lack links, as ${origin}${pathname} did not load: ${cause}.`);
      },
      onBlank: (refused) => {
        const names = refused.slice(0, MAX_NAMED).map(({ origin, pathname }) => displayUrl(origin + pathname));
        this.#log(url, `${displayUrl(url)} shows no content, after it could not load ${names.join(" or ")} .`);
      },
    };
  }

  async #fetch(request: PageRequest, signal: AbortSignal): Promise<BufferedResponse> {
    const { fromDisk, guard, credentialsFor, inSession } = this.#context;
    const { href } = request.url;
    const file = await fromDisk?.(normalizeUrl(href) ?? "", Math.min(this.#crawl.options.maxBody, MAX_BODY_BYTES));
    if (file) return file;
    const refusal = guard?.(href, true);
    if (refusal?.message) throw new Failure(refusal.record.reason ?? "action", refusal.message.replace(/\.$/, ""));
    const credentials = await credentialsFor?.(href).catch((error) => {
      this.fatal ??= error;
      throw error;
    });
    const browserHeaders = { ...request.headers };
    // The browser would send the session's cookies over plain HTTP too, unless they are marked `Secure`.
    if (inSession?.(href) === false) delete browserHeaders.cookie;
    const headers = withUserHeaders(browserHeaders, credentials);
    return this.#relay.fetch({ ...request, headers }, signal).catch((error) => {
      this.fatal ??= fatalErrorOf(error);
      throw error;
    });
  }

  /** A button has no URL, so its label is judged as if it were one: "Log out" as `/account/log-out`. */
  #mayClick(url: string, { href, label, submits }: Control): boolean {
    // A route is a page of its own.
    if (href && MAY_NAME_ROUTE.test(href) && placeOf(href) !== placeOf(url)) return false;
    const { guard } = this.#context;
    const words = label.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
    const names = [words, words.slice(0, 2), words.slice(0, 1)].map((some) => encodeURIComponent(some.join("-")));
    const targets = [
      ...(href?.startsWith("http") ? [href] : []),
      ...names.map((name) => `${originOf(url)}/account/${name}`),
    ];
    const refusal = targets.map((target) => guard?.(this.toPreview(target, url))?.message).find(Boolean);
    const cause = submits ? "it would submit a form." : refusal;
    if (cause) this.#log(label, `"${label.slice(0, 60)}" on ${url} is not clicked: ${cause}`);
    return !cause;
  }
}

const PREFLIGHT: BufferedResponse = { status: 204, headers: [], body: new Uint8Array(0) };

/** In production the request would not cross origins, so the preview need not allow that. */
function asSameOrigin(response: BufferedResponse, { headers }: Pick<PageRequest, "headers">): BufferedResponse {
  const [methods = "GET", names = "*"] = ["method", "headers"].map((name) => headers[`access-control-request-${name}`]);
  const allowed = Object.entries({ origin: headers.origin ?? "*", credentials: "true", methods, headers: names });
  let all = response.headers;
  for (const [name, value] of allowed)
    all = withoutHeader(all, `access-control-allow-${name}`).concat(`access-control-allow-${name}`, value);
  return { ...response, headers: all };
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
export function cookieHeaders({ headers }: Response, extra: readonly string[] = []): HeaderList {
  return [...headerValues(headers, "set-cookie"), ...extra].flatMap((line) => ["set-cookie", line]);
}
