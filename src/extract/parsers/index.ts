import { NO_LINKS, packLinks } from "../../core/links.js";
import { HTML, XHTML } from "../../core/media-types.js";
import { ignore } from "../../util/errors.js";
import type { BodyParser, Parser, ParserInput } from "../types.js";
import { MarkupParser } from "./markup.js";

/** The parser for each media type. The body of any other type is not read. */
const PARSERS: readonly Parser[] = [
  { mediaTypes: [HTML], open: (input) => new MarkupParser("html", input) },
  { mediaTypes: [XHTML], open: (input) => new MarkupParser("xhtml", input) },
  { mediaTypes: ["text/css"], enabled: ({ assets }) => assets, open: (input) => new MarkupParser("css", input) },
];

const BY_TYPE = new Map(PARSERS.flatMap((parser) => parser.mediaTypes.map((type) => [type, parser])));

export const hasParser = (type: string): boolean => BY_TYPE.has(type);

export function openParser(type: string | undefined, input: ParserInput): BodyParser {
  const parser = BY_TYPE.get(type ?? "");
  return parser && parser.enabled?.(input.settings) !== false ? parser.open(input) : headersOnly(input);
}

/** A response of any type can still have a link in its headers. */
function headersOnly({ url, headerLink }: ParserInput): BodyParser {
  const links = headerLink && headerLink.url !== url ? packLinks([headerLink]) : NO_LINKS;
  return { wantsMore: false, write: ignore, end: () => ({ links }) };
}
