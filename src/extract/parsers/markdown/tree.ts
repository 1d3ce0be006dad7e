import type { Features } from "satteri";
import { SitetrieError } from "../../../core/errors.js";
import { messageOf } from "../../../util/errors.js";
import { lazyRequire } from "../../../util/lazy-require.js";
import { unindentClosingTags } from "./closing-tags.js";
import { MarkdownNodes } from "./nodes.js";
import { type Padded, padMdx } from "./padding.js";

type Satteri = typeof import("satteri");
const satteri = lazyRequire<Satteri>("satteri");

/** In the text of an MDX tree, this private-use character stands for the brace that opens a heading's `{#id}`. */
export const MASKED_BRACE = "\ue000";

/** The parser takes quadratic time on deeper nesting, or overflows its stack and ends the process. */
export const MAX_NESTING = 500;
const DEEP_BLOCKS = new RegExp(`^(?:[ \\t]*(?:>|[-+*][ \\t]|\\d{1,9}[.)][ \\t])){${MAX_NESTING + 1}}`, "m");

const PROBE_LENGTH = MAX_NESTING / 2;
const ONLY_MARKERS = new RegExp(`[-+*>\\d.) \\t]{${PROBE_LENGTH}}`, "y");

/** Whether a line opens more quotes and lists than the parser can take. */
export function nestsTooDeeply(text: string): boolean {
  // The markers of such a line cover at least one whole probe, so most of the text need not be searched.
  for (let at = 0; at < text.length; at += PROBE_LENGTH) {
    ONLY_MARKERS.lastIndex = at;
    if (ONLY_MARKERS.test(text)) return DEEP_BLOCKS.test(text);
  }
  return false;
}

function hasDeepBrackets(text: string): boolean {
  let depth = 0;
  for (const bracket of text.match(/[{([\])}]/g) ?? []) {
    depth = "{([".includes(bracket) ? depth + 1 : Math.max(0, depth - 1);
    if (depth > MAX_NESTING) return true;
  }
  return false;
}

/** The start of a tag of Jekyll, Hugo or the like. */
export const TEMPLATE_TAG = /\{[{%]/;
/** A tag may wrap, but one with a blank line is taken for text. */
const DESTINATION =
  /(?<=\]\( ?|^ {0,3}\[[^\]\n]{1,999}\]: {0,9})(?:\{[{%][^{}\n]*(?:\n(?![ \t\r]*\n)[^{}\n]*){0,9}[}%]\}|[^\s()])+/gm;

/** A generator replaces `{% link a.md %}` before the Markdown is parsed. Until then, its spaces would end the link. */
export function maskTemplateTags(text: string): string {
  if (!TEMPLATE_TAG.test(text)) return text;
  const mask = (tag: string): string => `{{${"_".repeat(tag.length - 4)}}}`;
  return text.replace(DESTINATION, (target) => target.replace(/\{[{%][^{}]*[}%]\}/g, mask));
}

const FORMULA = /\$\$(?:(?!\$\$|\n#|~~~)[^`]){0,5000}\$\$/g;
/** Matches a formula whose marks have lines of their own. */
const FENCED_FORMULA = /(?<=^[ \t>]{0,40})\$\$[ \t]*$(?:(?!\$\$).)*^[ \t>]*\$\$[ \t]*$/msy;

/** The parser only ends a formula at a line that has nothing but `$$`. Without one, it would take the rest of the text for math. */
export function maskFormulas(text: string): string {
  return text.replace(FORMULA, (formula, at: number) => {
    FENCED_FORMULA.lastIndex = at;
    return !formula.includes("\n") || FENCED_FORMULA.test(text) ? formula : formula.replace(/[^\s>]/g, "x");
  });
}

export interface MarkdownTree {
  readonly nodes: MarkdownNodes;
  /** Why the text is not valid MDX. It was then parsed as Markdown. */
  readonly mdxError?: string;
}

/** The parser is a native module, which does not exist for every platform. */
export function loadMarkdownParser(): Satteri {
  try {
    return satteri();
  } catch (cause) {
    const problem = `Cannot read Markdown: the package satteri does not load on ${process.platform}-${process.arch}.`;
    const remedy = "Install sitetrie again with its optional dependencies, or check the built HTML instead.";
    throw new SitetrieError("LOCAL_ERROR", `${problem} ${remedy}`, { cause });
  }
}

/** With single dollars, two prices in a paragraph would hide the links between them. */
const FEATURES: Features = { math: { singleDollarTextMath: false } };

function read(text: string, isMdx: boolean, features = FEATURES, padded?: Padded): MarkdownNodes {
  const parser = loadMarkdownParser();
  const handle = (isMdx ? parser.createMdxMdastHandle : parser.createMdastHandle)(text, features, true);
  try {
    const buffer = parser.serializeHandle(handle);
    return new MarkdownNodes(new parser.MdastReader(buffer), buffer, text, padded);
  } finally {
    parser.dropHandle(handle);
  }
}

/** The parser ends an export at a blank line, even at one inside a template literal. */
const EXPORT_WITH_TEMPLATES = /^export (?:[^`\n]+|\n(?!\r?\n)|`(?:[^`\\]|\\.)*`)*/gms;
const closeUpLines = (code: string): string => code.replace(/\n(?=[ \t\r]*\n)/g, " ");

/** Parses GitHub Flavored Markdown or MDX. The offsets in the tree are those of `text`. */
export function parseTree(text: string, isMdx: boolean): MarkdownTree {
  const asMarkdown = (mdxError?: string): MarkdownTree => ({ nodes: read(text, false), mdxError });
  if (!isMdx) return asMarkdown();
  if (hasDeepBrackets(text)) return asMarkdown(`more than ${MAX_NESTING} brackets are open`);
  // Strict MDX rejects heading ids, HTML comments and inline math, which site generators accept. Each replacement has
  // the length of the original.
  const strict = unindentClosingTags(text).replace(/\{(?=:? ?#[^{}\r\n]+\}[ \t]*$)/gm, MASKED_BRACE);
  const lenient = strict.replaceAll("<!--", "{/* ").replaceAll("-->", "*/}").replaceAll("{#", `${MASKED_BRACE}#`);
  let mdxError: string | undefined;
  const attempts = [
    [strict, FEATURES],
    [lenient, FEATURES],
    [lenient, { math: true }],
    [lenient.replace(EXPORT_WITH_TEMPLATES, closeUpLines), FEATURES],
  ] as const;
  // The padding goes by single lines, so it can be wrong. An error's position is that of the text without it.
  for (const isPadded of [true, false]) {
    for (const [attempt, features] of attempts) {
      const padded = isPadded ? padMdx(attempt) : undefined;
      if (isPadded && !padded) break;
      try {
        return { nodes: read(padded?.text ?? attempt, true, features, padded) };
      } catch (error) {
        mdxError = messageOf(error);
      }
    }
  }
  return asMarkdown(mdxError);
}
