import { hideLineComments, hideMarkdownCode, hideRestCode, hideTemplateComments } from "./code.js";
import { scanMarkdown } from "./markdown.js";
import { EXPRESSION, HIDDEN, hide, type Span } from "./types.js";

/** `rest` is reStructuredText, `prose` any other language for documents, and `other` a template, script or config. */
export type Language = "markdown" | "rest" | "prose" | "html" | "other";

const FRONT_MATTER = /^(?:\xef\xbb\xbf)?(---|\+\+\+)[ \t]*\r?\n[\s\S]*?\n\1(?=[ \t]*\r?\n|$)/;
/** These name the page's own addresses, so they are never links to rewrite. */
const OWN_ADDRESS = /^(?:url|slug|permalink|aliases|redirect_from)[ \t]*[:=].*(?:\r?\n[ \t-].*)*/gm;
const LINK_KEY = /(?:url|uri|ref|link|src|\bto|image|img|logo|icon|poster|script|css|\baction|\bdata)s?$/i;
/** A redirect rule or a route names a URL without linking to it. */
const RULE_KEY = /^(?:from|source|match|pattern|base_?url|site_url)$/i;

const TEMPLATE_EXPRESSION = /\{\{[^{}]*\}\}|\{%[^{}]*%\}|<%[^<>]*%>|<\?[^<>]*\?>|\$\{[^{}]*\}/g;
const QUOTED = /"([^"\n]+)"|'([^'\n]+)'|`([^`\n]+)`/dg;
const TAG = /<([a-z][\w.:-]*)[ \t\r\n](?:[^<>"']|"[^"<]*"|'[^'<]*'){1,5000}>/gi;
const ATTRIBUTE = /(?<![\w:-])([\w:-]+)[ \t]*=[ \t\r\n]*\{?(?:"([^"]*)"|'([^']*)'|([^ \t\r\n"'>]+))/dg;
const CSS_URL = /(?:url\(|@import )[ ]?(?:"([^"\n]+)"|'([^'\n]+)'|([^ \t\r\n"'()]+)(?=[ ]?\)))/dgi;
const VALUE =
  /"([^"\n]*)"|'([^'\n]*)'|(?<=[:-][ ])([^ \t\r\n"'[{]{1,2000})(?=[ \t]*$|[ \t]+#)|(?<=[[,][ ]?)([\w./-]{1,300})(?=[ ]?[,\]])/dgm;
const REST_LINK = /`([^`<>]*)<([^`<>\n]+)>`_/dg;
const REST_TARGET = /^[ \t]*\.\. (?:_([^:\n]+):|(?:\|[^|\n]+\| )?(?:image|figure)::) +([^ \t\r\n]+)/dgm;
const ASCIIDOC_LINK = /\b(?:link:|xref:|image::?)([^ \t\r\n[]{1,300})\[([^[\]\n]*)\]/dg;
/** A URL that is the text of a link is no link of its own. */
const BARE_URL =
  /(?<![[\0])\bhttps?:\/\/(?:[^ \t\r\n<>"`()[\]]|\([^ \t\r\n()]*\))*(?:[\w/#=&%~+\x80-\xff-]|\([^ \t\r\n()]*\))/dg;

export const frontMatterOf = (text: string): string => FRONT_MATTER.exec(text)?.[0] ?? "";

/** Finds the places in a file that may have written a link, in the order of the links. */
export function scan(text: string, language: Language): Span[] {
  const spans: Span[] = [];
  const head = frontMatterOf(text);
  scanValues(hideLineComments(head.replace(OWN_ADDRESS, hide)), spans);
  const body = hide(head) + text.slice(head.length);
  const code = { markdown: hideMarkdownCode, rest: hideRestCode, prose: hideMarkdownCode, html: hideTemplateComments };
  const shown = language === "other" ? hideLineComments(hideTemplateComments(body)) : code[language](body);
  const templated = scanExpressions(shown, spans);
  let rest = language === "markdown" ? scanMarkdown(templated, text, spans) : templated;
  if (language === "html" || language === "other") rest = take(rest, CSS_URL, spans, () => ({ syntax: "text" }));
  for (const pattern of language === "rest" ? [REST_LINK, REST_TARGET] : [])
    rest = take(rest, pattern, spans, (match) => ({ syntax: "text", label: match[1] }), 2);
  if (language === "prose") rest = take(rest, ASCIIDOC_LINK, spans, (match) => ({ syntax: "text", label: match[2] }));
  rest = scanTags(rest, text, spans);
  if (language === "other") scanValues(rest, spans);
  else if (language !== "html") take(rest, BARE_URL, spans, ([url]) => ({ syntax: "text", label: url }), 0);
  return spans.flatMap((span) => staticPart(span, templated)).sort((a, b) => a.linkStart - b.linkStart);
}

/** The range of the first group from `first` on that took part in the match. */
function rangeOf({ indices }: RegExpExecArray, first: number, offset = 0): Pick<Span, "start" | "end"> {
  const [start, end] = indices?.slice(first).find(Boolean) ?? [0, 0];
  return { start: offset + start, end: offset + end };
}

/** Adds a span for each match that `describe` accepts, and returns the text with the matches hidden. */
function take(
  text: string,
  pattern: RegExp,
  spans: Span[],
  describe: (match: RegExpExecArray) => Omit<Span, "start" | "end" | "linkStart"> | undefined,
  firstGroup = 1,
): string {
  for (const match of text.matchAll(pattern)) {
    const description = describe(match);
    if (description) spans.push({ ...rangeOf(match, firstGroup), linkStart: match.index, ...description });
  }
  return text.replace(pattern, hide);
}

/** Takes the strings out of expressions such as `{{ "/a/" | relURL }}`, whose quotes would confuse the other patterns. */
function scanExpressions(text: string, spans: Span[]): string {
  return text.replace(TEMPLATE_EXPRESSION, (expression, at: number) => {
    const doubtful = !/url|ref\b|link|src|image/i.test(expression);
    for (const match of expression.matchAll(QUOTED))
      spans.push({ ...rangeOf(match, 1, at), linkStart: at, syntax: "value", doubtful });
    return EXPRESSION.repeat(expression.length);
  });
}

function scanTags(text: string, original: string, spans: Span[]): string {
  return text.replace(TAG, (tag, name: string, linkStart: number) => {
    const after = original.slice(linkStart + tag.length).slice(0, 1000);
    const close = /^(a|link)$/i.test(name) ? after.indexOf(`</${name}>`) : -1;
    const shared = { linkStart, syntax: "attribute", label: close < 0 ? undefined : after.slice(0, close) } as const;
    for (const match of tag.matchAll(ATTRIBUTE)) {
      const { start, end } = rangeOf(match, 2, linkStart);
      if (/srcset$/i.test(match[1])) {
        for (const { 0: url, index } of text.slice(start, end).matchAll(/(?<=^|,|^ |, |\n {0,80})[^ \t\r\n,]+/g))
          spans.push({ ...shared, start: start + index, end: start + index + url.length });
      } else if (LINK_KEY.test(match[1])) spans.push({ ...shared, start, end });
      else if (match[1] === "content") spans.push({ ...shared, start, end, doubtful: true });
    }
    return hide(tag);
  });
}

function scanValues(text: string, spans: Span[]): void {
  take(text, VALUE, spans, ({ 0: value, index }) => {
    // A quoted key is matched too, or else its closing quote would open a string in `"url":"/a"`.
    if (/^["']/.test(value) && text[index + value.length] === ":") return undefined;
    const key = /([\w-]+)["']?[ \t]*[:=][ \t]*$/.exec(text.slice(Math.max(0, index - 40), index))?.[1] ?? "";
    const doubtful = !LINK_KEY.test(key);
    return RULE_KEY.test(key) || (doubtful && !/[/.#]/.test(value)) ? undefined : { syntax: "value", doubtful };
  });
}

/** Cuts a leading expression off a target such as `{{ site.baseurl }}/a/`. One with an expression further in is dropped. */
function staticPart(span: Span, templated: string): Span[] {
  const target = templated.slice(span.start, span.end);
  const skipped = target.lastIndexOf(EXPRESSION) + 1;
  if (skipped === 0 || target[0] !== EXPRESSION) {
    return target === "" || skipped > 0 || target.includes(HIDDEN) ? [] : [span];
  }
  // A string inside an expression is covered by it entirely.
  if (skipped === target.length) return templated[span.end] === EXPRESSION ? [span] : [];
  return [{ ...span, start: span.start + skipped, partial: true }];
}
