import type { Alternate, PageFacts } from "../core/facts.js";
import type { LinkList } from "../core/links.js";
import type { Response, TimedResponse } from "../core/response.js";
import type { Options } from "../options/table.js";
import type { HeaderLink } from "./header-links.js";
import type { StructuredData } from "./json-ld.js";
import type { MarkdownScan } from "./parsers/markdown/scan.js";

/** What a crawl wants from each page. It is plain data, because it crosses threads. */
export interface ExtractSettings
  extends Pick<
    Options,
    "assets" | "ignoreParam" | "cookies" | "content" | "extract" | "pageTypes" | "externalFragments"
  > {
  /** The selector of the elements that each give a row. */
  readonly each?: string;
  /** Also extract the position of each link, and the page's anchors. */
  readonly detail: boolean;
  /** False leaves the target as written and the text of each link out of the detail. */
  readonly wording?: boolean;
  /** Also extract the facts that an audit needs. */
  readonly facts?: boolean;
  /** Hash the text of each page that has no validators, so that a refresh can tell whether it has changed. */
  readonly hashesText?: boolean;
  /** The crawl was given a login. */
  readonly loggedIn?: boolean;
  /** That login is HTTP's basic authentication. */
  readonly usesBasicAuth?: boolean;
  /** A browser runs the scripts of the pages. */
  readonly render?: boolean;
  /** The base URLs of the folders that are read as repositories. Markdown from anywhere else is not parsed. */
  readonly repositories?: readonly string[];
  /** A start URL is a file such as llms.txt, which is otherwise not read as a document. */
  readonly auxiliary?: boolean;
  /** An asynchronous parser's body is not downloaded if its `Content-Length` is more than this. */
  readonly maxBody?: number;
  /** Scans a file by the rules of the generator that publishes it. Only the main thread has this. */
  readonly scanOf?: (url: string) => MarkdownScan | undefined;
  /** The maximum bytes to scan in one call. Tests lower it to put a window boundary at every byte. */
  readonly windowBytes?: number;
}

/** A row in the table of parsers. A parser turns the bytes of a body into links. */
export interface Parser {
  /** In lower case, without parameters. */
  readonly mediaTypes: readonly string[];
  /** Without this, the parser is used in every crawl. */
  enabled?(settings: ExtractSettings): boolean;
  open(input: ParserInput): BodyParser;
}

/** A row in the table of asynchronous parsers. One gets the whole body after it has arrived, and adds facts. */
export interface AsyncParser extends Omit<Parser, "open"> {
  /** Decides from the head of a successful response. It may accept other types than `mediaTypes`. */
  accepts(resource: Resource, settings: ExtractSettings): boolean;
  /** It is called when the first body arrives. */
  open(): Promise<OpenAsyncParser>;
}

export interface OpenAsyncParser {
  /** The response has no body if that is larger than `maxBody`. `facts` are those of the extractors. */
  parse(resource: Resource, facts: PageFacts): Promise<PageFacts>;
  /** Makes the calls that are still in progress reject. */
  close(): void;
}

export interface Resource {
  readonly url: string;
  readonly type: string | undefined;
  readonly response: Response;
}

export interface ParserInput {
  /** The normalized URL of the page. */
  readonly url: string;
  /** The `charset` parameter of `Content-Type`. */
  readonly charset: string | undefined;
  /** The links from the headers, which go before those of the body. They may repeat, and may name the page itself. */
  readonly headerLinks: readonly HeaderLink[];
  /** The result must have a `textDigest`, if the body is HTML. */
  readonly hashesText?: boolean;
  /** Only the title and the anchors are used, so a parser may leave out the links. */
  readonly isTarget?: boolean;
  readonly settings: ExtractSettings;
}

/** Parses one body as it arrives. Many may be open at once on a thread, and one that is abandoned leaks nothing. */
export interface BodyParser {
  /** False once no further byte can change the result. */
  readonly wantsMore: boolean;
  /** The memory that the parser holds for what it has found so far, if that can be much. */
  readonly heldBytes?: number;
  /** The parser may hold on to `chunk` until `end`. */
  write(chunk: Uint8Array): void;
  /** `truncated` says that the body went on beyond what was written. */
  end(truncated: boolean): ParsedDocument;
}

/** The links of a body, and whatever else the parser came across in the same pass. */
export interface ParsedDocument {
  /** Distinct normalized URLs in document order, beginning with `headerLinks`, and without the page itself. */
  readonly links: LinkList;
  /** The page has more links than are kept, and `links` holds the first of them. */
  readonly tooManyLinks?: boolean;
  /** The text of `<title>` as written, with its character references and white space. */
  readonly rawTitle?: string;
  /** The normalized URL of each `<link rel="canonical">` in the head. */
  readonly canonicals?: readonly string[];
  /** The `content` of each robots `<meta>`. One for Googlebot begins with that name, as in a header. */
  readonly robotsMeta?: readonly string[];
  /** A `PageDetail` as JSON, if `settings.detail` is set. Without it, a check cannot say where a link is. */
  readonly detail?: string;
  readonly scriptsOnly?: boolean;
  /** The name of the character encoding that the body was read in. */
  readonly encoding?: string;
  /** The first refresh in the body has no delay, and leads to another page. */
  readonly forwards?: boolean;
  /** The page links to its own URL with some folders doubled. */
  readonly repeats?: boolean;
  /** Present if the page `repeats`, or if its URL is in a family. */
  readonly textHash?: number;
  /** A hash of all the text between the tags, which leaves out scripts, styles and comments. */
  readonly textDigest?: string;
  // The rest is only found with `settings.facts`.
  /** The `LinkFacts` of each of `links`, as JSON. */
  readonly linkFacts?: string;
  readonly description?: string;
  readonly lang?: string;
  /** `href` is the URL as written. */
  readonly alternates?: readonly (Alternate & { readonly href: string })[];
  /** The first value of each Open Graph property, by its name without `og:`. */
  readonly openGraph?: ReadonlyMap<string, string>;
  readonly structuredData?: StructuredData;
  readonly titleCount?: number;
  /** A `<meta>` sets a Content Security Policy. */
  readonly hasSecurityPolicy?: boolean;
  readonly outline?: Outline;
}

/** What the text and the structure of an HTML page show. Each field is the fact of that name. */
export interface Outline {
  /** With its white space as written. */
  readonly h1: string;
  readonly h1Count: number;
  readonly missingAlt: number;
  readonly words: number;
  readonly contentHash: string;
  readonly sketch: Uint8Array | undefined;
}

/** What an extractor works from. */
export interface ExtractorInput {
  readonly url: string;
  /** It has a body if an enabled extractor asked for this media type in `needsBody`, or `pageTypes` did. */
  readonly response: TimedResponse;
  /** The declared media type, or else the sniffed one. */
  readonly type: string | undefined;
  /** Undefined if the body was not looked at, as with a redirect, an error status or an external link. */
  readonly document: ParsedDocument | undefined;
  /** It is empty unless the response is a page of the site. */
  readonly headerLinks: readonly HeaderLink[];
  /** The length of the body of a page, if all of it was read. */
  readonly size: number | undefined;
  /** The bytes of the body that were read. */
  readonly bytesRead: number;
  /** The body as a deflate stream, if the server sent it so. */
  readonly deflated?: Uint8Array;
  readonly settings: ExtractSettings;
}

/** A row in the table of extractors. An extractor turns a response into one fact. */
export interface Extractor<Value> {
  /** Without this, the extractor runs in every crawl. */
  enabled?(settings: ExtractSettings): boolean;
  /** The media types whose bodies must be kept for it. */
  needsBody?(settings: ExtractSettings): readonly string[];
  extract(page: ExtractorInput): Value | undefined;
}

/** The most of a file that a report reads again. */
export const MAX_RESCANNED_BYTES = 64 * 1024 * 1024;
