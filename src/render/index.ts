import { availableParallelism } from "node:os";
import { NO_LINKS } from "../core/links.js";
import type { KeptPage, Notify, OpenVisitor, Outcome, VisitRequest } from "../core/visitor.js";
import { sparing } from "../fetch/guest/notes.js";
import { redirectTo } from "../fetch/http/answer.js";
import { Dialer } from "../fetch/http/dial.js";
import type { HttpSettings } from "../fetch/settings.js";
import { identify } from "../url/identity.js";
import { Engine } from "./engine.js";
import { findBrowser } from "./find.js";
import { contentTypeOf, needsBrowser, readLive } from "./reading.js";
import { type Asking, MOST_BODY_BYTES, Relay, type Reply } from "./relay.js";
import type { Order } from "./tab.js";
import { openTunnel } from "./tunnel.js";

const DEFAULT_SETTLE_MS = 10_000;
/** A tab spends about half of its time waiting for the page to prove quiet. */
const TABS_A_CORE = 2;
const MOST_TABS = 16;

export interface RenderOptions {
  /** The path or name of the browser; an installed one is looked for without it. */
  readonly browser?: string;
  readonly sandbox?: boolean;
  /** In milliseconds. */
  readonly settle?: number;
  readonly allowPrivate?: boolean;
}

export interface RenderContext {
  readonly http: HttpSettings;
  /** The user's headers and login for a URL, if its host may have them. */
  credentialsFor?(url: string): Readonly<Record<string, string>> | undefined;
  /** Answers the requests that are for a folder, with up to `most` bytes. */
  fromDisk?(url: string, most: number): Promise<Reply | undefined>;
  readonly notify: Notify;
}

/**
 * Takes the place of `transport`, which still makes each visit's one request. A page that has scripts is then handed to
 * a browser, and its links are those of the live DOM. Closing this closes `transport` too.
 */
export async function openRendering(
  transport: OpenVisitor,
  options: RenderOptions,
  context: RenderContext,
): Promise<OpenVisitor> {
  const { http, credentialsFor, fromDisk, notify } = context;
  const { sandbox = true, settle: settleMs = DEFAULT_SETTLE_MS } = options;
  const path = findBrowser(options.browser);
  const dialer = new Dialer(http);
  const relay = new Relay(http, dialer);
  // The tunnel cannot tell which page a WebSocket belongs to, so one public page puts them all under the rule.
  let anyPublic = false;
  const tunnel = await openTunnel(dialer, () => anyPublic);
  const tabs = Math.min(TABS_A_CORE * availableParallelism(), MOST_TABS);
  const engine = new Engine({ path, sandbox, tunnelPort: tunnel.port }, { ...http, settleMs }, tabs);
  const [missing, restless, failed] = [1, 2, 3].map(() => sparing(notify));
  let started: Promise<void> | undefined;

  function orderOf(url: string, served: Outcome, page: KeptPage, request: VisitRequest | undefined): Order {
    const publicOnly = !options.allowPrivate && served.publicAddress === true;
    anyPublic ||= publicOnly;
    const cookies = (served.setCookie ?? []).map((value) => ({ name: "set-cookie", value }));
    const headers = [{ name: "content-type", value: contentTypeOf(page, served.type) }, ...cookies];
    return {
      url,
      cookie: request?.headers?.cookie,
      document: { status: 200, headers, body: page.body },
      async fetch(asking, signal) {
        const file = await fromDisk?.(identify(asking.url.href) ?? "", Math.min(http.maxBodyBytes, MOST_BODY_BYTES));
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

  async function render(url: string, served: Outcome, page: KeptPage, request?: VisitRequest): Promise<Outcome> {
    const result = await engine.render(orderOf(url, served, page, request));
    const { status, type, publicAddress, setCookie = [] } = served;
    const answered = { status, type, publicAddress, setCookie };
    switch (result.kind) {
      case "page":
        if (!result.quiet) restless("", `${url} was still busy after ${settleMs / 1000} s: --settle allows more.`);
        return readLive({ url, served, page, ...result }, http.read, http.maxBodyBytes);
      case "moved":
        return {
          ...answered,
          ...redirectTo(result.to, url, http.read),
          setCookie: [...setCookie, ...result.setCookie],
        };
      case "replaced":
        return served;
      case "failed":
        failed(url, `Cannot render ${url}: ${result.message}.`);
        return { ...answered, state: "broken", reason: "render", message: result.message, links: NO_LINKS };
    }
  }

  return {
    async visit(url, signal, request) {
      if (request?.outside) return transport.visit(url, signal, request);
      // Before the first request, so that a crawl with no working browser fails whatever its first page holds.
      started ??= engine.start();
      await started;
      const whole = { ...request, keepPage: request?.readBytes === undefined, reportAddress: true };
      const { page, ...served } = await transport.visit(url, signal, whole);
      if (!page || page.body.length > MOST_BODY_BYTES || !needsBrowser(page)) return served;
      const outcome = await render(url, served, page, request);
      signal.throwIfAborted();
      return outcome;
    },
    async close() {
      await Promise.all([engine.close(), transport.close()]);
      tunnel.close();
      relay.close();
    },
  };
}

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
