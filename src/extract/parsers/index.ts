import type { LinkFacts } from "../../core/facts.js";
import { packLinks } from "../../core/links.js";
import { HTML, MARKDOWN, MDX, XHTML } from "../../core/media-types.js";
import { ignore } from "../../util/errors.js";
import { documentParser } from "../documents/index.js";
import type { HeaderLink } from "../header-links.js";
import type { AsyncParser, BodyParser, ExtractSettings, Parser, ParserInput } from "../types.js";
import { openMarkdown } from "./markdown/index.js";
import { MarkupParser } from "./markup.js";

/** The parser for each media type. The body of any other type is not read. */
const PARSERS: readonly Parser[] = [
  { mediaTypes: [HTML], open: (input) => new MarkupParser("html", input) },
  { mediaTypes: [XHTML], open: (input) => new MarkupParser("xhtml", input) },
  { mediaTypes: ["image/svg+xml"], open: (input) => new MarkupParser("svg", input) },
  { mediaTypes: ["text/css"], enabled: ({ assets }) => assets, open: (input) => new MarkupParser("css", input) },
  markdownParser(MARKDOWN),
  markdownParser(MDX),
];

const ASYNC_PARSERS: readonly AsyncParser[] = [documentParser];

export const asyncParsers = (settings: ExtractSettings): AsyncParser[] =>
  ASYNC_PARSERS.filter((parser) => parser.enabled?.(settings) !== false);

function markdownParser(type: string): Parser {
  return {
    mediaTypes: [type],
    enabled: ({ repositories }) => repositories !== undefined,
    open(input) {
      const { repositories } = input.settings;
      const base = repositories?.find((one) => input.url.startsWith(one));
      return base === undefined ? headersOnly(input) : openMarkdown(input, base, type === MDX);
    },
  };
}

const BY_TYPE = new Map(PARSERS.flatMap((parser) => parser.mediaTypes.map((type) => [type, parser])));

/** The media types whose bodies are parsed in a crawl with these settings. */
export function parsedTypes(settings: ExtractSettings): string[] {
  const enabled = [...PARSERS, ...ASYNC_PARSERS].filter((parser) => parser.enabled?.(settings) !== false);
  return enabled.flatMap((parser) => parser.mediaTypes);
}

export function openParser(type: string | undefined, input: ParserInput): BodyParser {
  const parser = BY_TYPE.get(type ?? "");
  return parser && parser.enabled?.(input.settings) !== false ? parser.open(input) : headersOnly(input);
}

/** A response of any type can still have a link in its headers. */
function headersOnly({ url, headerLinks, settings }: ParserInput): BodyParser {
  const byUrl = new Map<string, HeaderLink>();
  for (const link of headerLinks) if (link.url !== url && !byUrl.has(link.url)) byUrl.set(link.url, link);
  const links = [...byUrl.values()];
  const facts = links.map(({ element, rel }): LinkFacts => [element, rel.join(" "), ""]);
  const linkFacts = settings.facts && links.length > 0 ? JSON.stringify(facts) : undefined;
  return { wantsMore: false, write: ignore, end: () => ({ links: packLinks(links), linkFacts }) };
}
