import { bareHostnameOf } from "../core/origin.js";
import type { PageRecord } from "../core/records.js";
import type { Transport, Visitor } from "../core/visitor.js";
import { storedOptionsOf } from "../options/stored.js";
import { SchemePolicy } from "../url/scheme-policy.js";
import { withAsyncParsers } from "./async-parsers.js";
import { type CrawlFetcher, type FetchContext, type FetchJob, type Renderer, visitsPerHost } from "./fetcher.js";
import { credentialLookup, hasLogin } from "./middleware/credentials.js";
import { editorGuard } from "./middleware/editor-guard.js";
import { HostHeaders } from "./middleware/host-headers.js";
import { applyMiddleware, type MiddlewareContext, type MiddlewareStack } from "./middleware/index.js";
import { isInnerPage, knownPages } from "./outage/known-pages.js";
import { httpSettingsOf, ignoresSocksProxy } from "./settings.js";
import { openThreaded } from "./threads/index.js";

export interface HttpStackContext extends Omit<MiddlewareContext, "credentialsFor" | "cookies" | "inSession"> {
  readonly backlog: () => number;
  /** Whether the URL's host is in scope. */
  readonly inScope: (url: string) => boolean;
  readonly renderer: Renderer | undefined;
}

/** Opens the HTTP transport with its threads, renderer and middleware. Local crawls and cluster workers both use it. */
export async function openHttpStack(job: FetchJob, context: HttpStackContext): Promise<MiddlewareStack & Transport> {
  const hasHostHeaders = Object.keys(job.options.hostHeader).length > 0;
  const hostHeaders = hasHostHeaders ? new HostHeaders(job.options, context.starts, context.notify) : undefined;
  const credentialsFor = credentialLookup(job, context, hostHeaders);
  const account = credentialsFor && (await import("./middleware/account-guard.js")).accountOf(job, context.inScope);
  const guard = account?.guard ?? editorGuard(job);
  const schemes = hasLogin(job, job.info.starts) ? new SchemePolicy(job.info.starts) : undefined;
  const inSession = schemes && ((url: string): boolean => schemes.allows(url));
  const passwords = credentialsFor && (await import("./middleware/passwords.js"));
  const mask = passwords?.passwordMask(job);
  const spec = { kind: "http", settings: httpSettingsOf(job) } as const;
  if (ignoresSocksProxy()) context.notify("ALL_PROXY names a SOCKS proxy, which is not supported and is not used.");
  let transport = await openThreaded(spec, job.options.threads, context.backlog);
  let { jar } = context;
  if (context.renderer) {
    if (job.options.cookies) jar ??= new (await import("./middleware/cookie-jar.js")).CookieJar(job.cookies);
    transport = await context.renderer(transport, job, { ...context, credentialsFor, guard, inSession, jar });
  }
  const visit = (mask && passwords?.withHiddenPasswords(transport.visit, job, mask)) ?? transport.visit;
  // In a crawl of the whole web some host is always down, so only the sites of the start URLs can stop it.
  const startSites = new Set(context.starts.map(bareHostnameOf));
  const isOptional = (url: string): boolean =>
    storedOptionsOf(job.info).scope === "any" && !startSites.has(bareHostnameOf(url));
  const stack = applyMiddleware(hostHeaders?.watch(visit) ?? visit, job.options, {
    ...context,
    credentialsFor,
    cookies: job.cookies,
    jar,
    inSession,
    isOptional,
    mayRequest: context.mayRequest && ((url) => context.mayRequest?.(url) === true && !guard(url)),
  });
  const guarded: Visitor = (url, signal, request) => {
    const refusal = guard(url);
    if (refusal) return Promise.resolve(refusal);
    const visited = stack.visit(url, signal, request);
    return account ? visited.then((result) => ({ ...result, record: account.disarm(url, result.record) })) : visited;
  };
  const redact = passwords && mask && ((url: string, record: PageRecord) => passwords.maskRecord(url, record, mask));
  return {
    ...stack,
    ...withAsyncParsers({ visit: guarded, close: () => transport.close() }, spec.settings.extract, redact),
  };
}

/** Opens the fetcher of an HTTP crawl. `starts` are the start URLs that do not belong to a folder. */
export async function openHttpFetcher(
  job: FetchJob,
  context: FetchContext,
  starts = job.info.starts,
): Promise<CrawlFetcher> {
  const { options } = job;
  const { walk } = context;
  const inScope = (url: string): boolean => walk.scopes.scope.includesHost(url);
  const mayRequest = (url: string): boolean => walk.scopes.scope.classify(url) === "inside";
  const stack = await openHttpStack(job, {
    ...context,
    starts,
    inScope,
    mayRequest,
    isInnerPage: (url) => isInnerPage(context, url),
  });
  for (const url of knownPages(context, job.info)) stack.outages.addKnownPage(url);

  return {
    visit: stack.visit,
    list: options.sitemap ? stack.sitemapUrls : undefined,
    close: stack.close,
    maxVisits: visitsPerHost(options.concurrency),
    perHost: true,
    redirects: true,
  };
}
