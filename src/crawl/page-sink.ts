import { documentContent, type MainContent, mainContent } from "../content/index.js";
import { inflateContent } from "../content/stored-html.js";
import { SitetrieError } from "../core/errors.js";
import type { PageChange } from "../core/facts.js";
import { unpackLinks } from "../core/links.js";
import { isHtml, matchesType } from "../core/media-types.js";
import { combinedHeader, type HeaderList } from "../core/response.js";
import { itemsOf, rowOf } from "../core/rows.js";
import type { CrawledPage, Sink } from "../core/scheduler.js";
import type { Walk } from "../core/walk.js";
import type { Options } from "../options/table.js";
import { decodeBytes } from "../util/decode.js";
import { withGetters } from "../util/getters.js";
import { Semaphore } from "../util/semaphore.js";
import type { Page } from "./page.js";
import { PARTS, type PartName, type Parts, ReadAhead } from "./read-ahead.js";

/** Hands the `ok` pages of `pageTypes` to a caller's function. No call starts once `signal` has stopped the crawl. */
export function pageSink(onPage: (page: Page) => unknown, options: Options, walk: Walk, signal: AbortSignal): Sink {
  const handlers = new Semaphore(options.concurrency);
  const ahead = new ReadAhead(options);
  signal.addEventListener("abort", () => ahead.close());
  return (crawled) => {
    const { state, type, facts } = crawled.result.record;
    if (state !== "ok" || !matchesType(options.pageTypes, type)) return undefined;
    if (walk.isExternal(crawled.id) || walk.isUnread(crawled.id)) return undefined;
    const body = isHtml(type) ? crawled.result.response?.body : undefined;
    return handlers.run(async () => {
      const reading = body && ahead.start(crawled.url, body, facts.encoding);
      const [parts, asked] = [reading && (await reading), new Set<PartName>()];
      signal.throwIfAborted();
      await onPage(pageOf(crawled, options, parts ?? {}, asked));
      if (body) ahead.expect(asked);
    });
  };
}

/** `ready` has what a thread has made of the content, and `asked` receives what the program asks for. */
function pageOf(
  { url, result: { record, response } }: CrawledPage,
  { refresh, contentSelector }: Options,
  ready: Parts,
  asked: Set<PartName>,
): Page {
  const { facts, type } = record;
  let body = response?.body;
  let links: string[] | undefined;
  let main: MainContent | undefined;

  function bodyOf(): Uint8Array {
    // After a 304, the body is the one that the earlier crawl stored.
    body ??= Buffer.from(inflateContent(facts.content as Uint8Array, url));
    return body;
  }
  const html = (): string => decodeBytes(bodyOf(), facts.encoding);
  function content(): MainContent {
    if (facts.document && facts.content) {
      main ??= documentContent({ url, html: decodeBytes(inflateContent(facts.content, url)) });
    } else if (!isHtml(type)) {
      const cause = `${url} is ${type ?? "of no known type"}, and only HTML has a main content.`;
      throw new SitetrieError("BAD_OPTION", `${cause} Read page.body or page.html() instead.`);
    }
    main ??= mainContent({ url, html: html() }, contentSelector);
    return main;
  }
  function part<Name extends PartName>(name: Name): NonNullable<Parts[Name]> {
    asked.add(name);
    ready[name] ??= PARTS[name](content()) as Parts[Name];
    return ready[name] as NonNullable<Parts[Name]>;
  }

  const page = {
    url,
    status: record.status as number,
    type,
    headers: headerRecord(response?.headers ?? []),
    truncated: record.reason === "too-large",
    title: facts.title,
    fields: JSON.parse(facts.fields ?? "{}"),
    // The first run of a command that always refreshes has no earlier crawl.
    change: refresh ? ((facts.change as PageChange | undefined) ?? "new") : undefined,
    html,
    text: () => part("text"),
    markdown: () => part("markdown"),
    sections: () => [...part("sections")],
  };
  return withGetters(page, {
    body: bodyOf,
    metadata: () => (isHtml(type) ? part("metadata") : {}),
    links: () => (links ??= unpackLinks(record.links).map((link) => link.url)),
    rows: () => itemsOf(facts).map((item) => rowOf(url, item)),
  });
}

/** Cookies are left out, because they are the user's credentials, and cluster workers do not pass them on. */
function headerRecord(headers: HeaderList): Record<string, string> {
  const names = new Set(headers.filter((name, at) => at % 2 === 0 && name !== "set-cookie"));
  return Object.fromEntries(Array.from(names, (name) => [name, combinedHeader(headers, name) as string]));
}
