// Finds the posts of a discussion, and what its software repeats around each.

import { type Element, find, findOutermost, isElement, isHeading, labelOf, lineage, type Node } from "../tree.js";
import { DATE, isNamed, kindOf, Name, PRICE } from "./markup.js";
import { MIN_ARTICLE_PROSE } from "./measures.js";

/** The bodies of the posts hold at least this share of a thread's prose. Signatures and profiles have the rest. */
const MIN_BODY_SHARE = 0.5;
/** "Most posts" are this share of them. A deleted post has no body, and a guest has no profile. */
const MOST = 0.6;
/** A name or a date is shorter than this. */
const MAX_BYLINE_SIZE = 60;

export interface Thread {
  readonly bodies: readonly Element[];
  /** The author and the date of each post. */
  readonly bylines: readonly Element[];
  /** The profiles, signatures and labels around the bodies. */
  readonly isTrimming: (part: Element) => boolean;
  /** The element around all posts, unless the opening post lies outside it. */
  readonly container: Element | undefined;
}

const sum = (parts: readonly Element[], measure: "prose" | "size"): number =>
  parts.reduce((total, part) => total + part[measure], 0);

/** Of the kinds of element that occur once in each post, returns the one with the least text that is not prose. */
function bodiesIn(root: Element): Element[] {
  const kinds = new Map<string, Element[]>();
  const open = new Set<string>();
  const visit = (parent: Element, inPost: boolean): void => {
    for (const child of parent.children) {
      if (!isElement(child) || child.size === 0 || child.name === "p") continue;
      const isPost = inPost || isNamed(child, Name.post);
      const kind = isPost && child.isBlock ? kindOf(child) : "";
      const counts = kind.includes(".") && !open.has(kind);
      if (counts && !kinds.get(kind)?.push(child)) kinds.set(kind, [child]);
      if (counts) open.add(kind);
      visit(child, isPost);
      if (counts) open.delete(kind);
    }
  };
  visit(root, false);
  const groups = [...kinds.values()].filter(
    (group) => group.length > 1 && sum(group, "prose") >= MIN_BODY_SHARE * root.prose,
  );
  const density = (group: Element[]) => sum(group, "prose") / sum(group, "size");
  return groups.sort((a, b) => density(b) - density(a) || b.length - a.length)[0] ?? [];
}

const isDate = (part: Element): boolean =>
  part.name === "time" ||
  (part.size < MAX_BYLINE_SIZE && part.children.some((text) => !isElement(text) && DATE.test(text)));

const isAuthor = (part: Element): boolean =>
  part.size > 1 &&
  part.size < MAX_BYLINE_SIZE / 2 &&
  (isNamed(part, Name.author) || /user|member|profile|\/u\//.test(part.attribute("href") ?? ""));

const isLine = (part: Element): boolean =>
  part.isBlock &&
  part.size < MAX_BYLINE_SIZE &&
  (part.name === "dl" || !part.children.some((inner) => isElement(inner) && inner.isBlock));

function proseBefore(element: Element, root: Element): number {
  if (element === root || !element.parent) return 0;
  const siblings = element.parent.children.filter(isElement);
  return sum(siblings.slice(0, siblings.indexOf(element)), "prose") + proseBefore(element.parent, root);
}

/** Returns the quotations that repeat the whole of an earlier post. */
function quotesOfPosts(bodies: readonly Element[]): Set<Element> {
  const [earlier, quotes] = [new Set<string>(), new Set<Element>()];
  const isQuote = ({ name }: Element) => name === "blockquote";
  const ownText = (node: Node): string =>
    !isElement(node) ? node.replace(/\s+/g, "") : isQuote(node) ? "" : node.children.map(ownText).join("");
  for (const body of bodies) {
    for (const quote of findOutermost(body, isQuote))
      if (find(quote, (part) => part.size >= MOST * quote.size && earlier.has(ownText(part)))) quotes.add(quote);
    earlier.add(ownText(body)).delete("");
  }
  return quotes;
}

/** Returns undefined unless most of the page is dated posts without titles of their own. */
export function threadIn(root: Element): Thread | undefined {
  const bodies = bodiesIn(root);
  const counts = new Map<Element, number>();
  for (const body of bodies) for (const around of lineage(body)) counts.set(around, (counts.get(around) ?? 0) + 1);
  const posts = bodies.map((body) => [...lineage(body)].findLast((around) => counts.get(around) === 1) as Element);
  const beside = (test: (part: Element) => boolean): Element[][] =>
    posts.map((post, at) =>
      post === bodies[at]
        ? []
        : findOutermost(post, (part) => part === bodies[at] || (!counts.has(part) && test(part))).filter(
            (part) => part !== bodies[at],
          ),
    );
  // A profile has the date on which its owner joined.
  const isProfile = (part: Element) => part.name === "dl" || /^\s*(join|regist)/i.test(labelOf(part) ?? "");
  const dates = beside((part) => isProfile(part) || isDate(part)).flatMap(
    (found) => found.find((part) => !isProfile(part)) ?? [],
  );
  if (
    dates.length === 0 ||
    dates.length < MOST * posts.length ||
    bodies.filter((body) => find(body, isHeading)).length > MOST * posts.length
  )
    return undefined;
  const before = proseBefore(posts[0], root);
  if (before >= MIN_ARTICLE_PROSE) return undefined;

  // "Posts: 98" and "Joined: Jan 2024" recur by their first word. A bare number may be a vote, and a price is a value.
  const lines = new Map<string, Element[]>();
  for (const line of beside((part) => isLine(part) && (!isHeading(part) || /^re:/i.test(labelOf(part) ?? ""))).flat()) {
    const text = labelOf(line) ?? "";
    const word = PRICE.test(text) ? undefined : /\p{L}+/u.exec(text)?.[0];
    if (word && !lines.get(word)?.push(line)) lines.set(word, [line]);
  }
  const trimmings = new Set([
    ...[...lines.values()].filter((group) => group.length > 1).flat(),
    ...beside((part) => isNamed(part, Name.poster)).flatMap((parts) =>
      parts.flatMap((part) => [part, ...findOutermost(part, isLine)]),
    ),
  ]);
  const quotes = quotesOfPosts(bodies);
  for (const around of counts.keys()) if (around.name === "table") around.become("div", around.attributes);
  return {
    bodies,
    bylines: [...dates, ...beside(isAuthor).flatMap((found) => found.slice(0, 1))],
    isTrimming: (part) => trimmings.has(part) || quotes.has(part) || isNamed(part, Name.signature),
    container:
      before < MIN_ARTICLE_PROSE / 10
        ? [...lineage(posts[0])].find((around) => counts.get(around) === posts.length)
        : undefined,
  };
}
