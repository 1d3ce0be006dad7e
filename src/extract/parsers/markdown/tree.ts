import type { MdastNode } from "satteri";
import { SitetrieError } from "../../../core/errors.js";
import { ignore, messageOf } from "../../../util/errors.js";
import { lazyRequire } from "../../../util/lazy-require.js";
import { padMdx } from "./padding.js";

type Satteri = typeof import("satteri");
const satteri = lazyRequire<Satteri>("satteri");

/** In the text of an MDX tree, this private-use character stands for the brace that opens a heading's `{#id}`. */
export const MASKED_BRACE = "\ue000";

/** The parser takes quadratic time on deeper nesting, or overflows its stack and ends the process. */
export const MAX_NESTING = 500;
const DEEP_BLOCKS = new RegExp(`^(?:[ \\t]*(?:>|[-+*][ \\t]|\\d{1,9}[.)][ \\t])){${MAX_NESTING + 1}}`, "m");

/** Whether a line opens more quotes and lists than the parser can take. */
export const nestsTooDeeply = (text: string): boolean => DEEP_BLOCKS.test(text);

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
const DESTINATION = /(?<=\]\( ?|^ {0,3}\[[^\]\n]{1,999}\]: {0,9})(?:\{[{%][^{}\n]*[}%]\}|[^\s()])+/gm;

/** A generator replaces `{% link a.md %}` before the Markdown is parsed. Until then, its spaces would end the link. */
export function maskTemplateTags(text: string): string {
  if (!TEMPLATE_TAG.test(text)) return text;
  const mask = (tag: string): string => `{{${"_".repeat(tag.length - 4)}}}`;
  return text.replace(DESTINATION, (target) => target.replace(/\{[{%][^{}]*[}%]\}/g, mask));
}

export interface MarkdownTree {
  readonly root: MdastNode;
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

/** Parses GitHub Flavored Markdown or MDX. The offsets in the tree are those of `text`. */
export function parseTree(text: string, isMdx: boolean): MarkdownTree {
  const { markdownToMdast, mdxToMdast } = loadMarkdownParser();
  // With single dollars, two prices in a paragraph would hide the links between them.
  const options = { features: { math: { singleDollarTextMath: false } } };
  if (!isMdx) return { root: markdownToMdast(text, options) };
  if (hasDeepBrackets(text)) {
    return { root: markdownToMdast(text, options), mdxError: `more than ${MAX_NESTING} brackets are open` };
  }
  // Strict MDX rejects heading ids, HTML comments and inline math, which site generators accept. Each replacement has
  // the length of the original.
  const strict = text.replace(/\{(?=:? ?#[^{}\r\n]+\}[ \t]*$)/gm, MASKED_BRACE);
  const lenient = strict.replaceAll("<!--", "{/* ").replaceAll("-->", "*/}");
  let mdxError: string | undefined;
  const attempts = [
    [strict, options],
    [lenient, options],
    [lenient, { features: { math: true } }],
  ] as const;
  // The padding goes by single lines, so it can be wrong. An error's position is that of the text without it.
  for (const isPadded of [true, false]) {
    for (const [attempt, settings] of attempts) {
      const padded = isPadded ? padMdx(attempt) : undefined;
      if (isPadded && !padded) break;
      try {
        const root = mdxToMdast(padded?.text ?? attempt, settings);
        if (padded) traverse(root, padded.restore, ignore);
        return { root };
      } catch (error) {
        mdxError = messageOf(error);
      }
    }
  }
  return { root: markdownToMdast(text, options), mdxError };
}

export const startOf = (node: MdastNode): number => node.position?.start.offset ?? 0;
export const endOf = (node: MdastNode): number => node.position?.end.offset ?? 0;

/** Visits the nodes in document order, and leaves each parent. It does not recurse, as lists may nest to any depth. */
export function traverse(root: MdastNode, enter: (node: MdastNode) => void, leave: (node: MdastNode) => void): void {
  const stack: (MdastNode | undefined)[] = [root];
  while (stack.length > 0) {
    const node = stack.pop();
    if (node === undefined) {
      leave(stack.pop() as MdastNode);
      continue;
    }
    enter(node);
    const { children } = node as { children?: MdastNode[] };
    if (!children) continue;
    // When the gap comes up again, all the children have been visited.
    stack.push(node, undefined);
    for (let at = children.length - 1; at >= 0; at--) stack.push(children[at]);
  }
}
