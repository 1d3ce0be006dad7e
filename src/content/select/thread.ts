// Finds the posts of a discussion, and what its software repeats around each.

import { descendants, type Element, find, findOutermost, isElement, isHeading, labelOf, lineage } from "../tree.js";
import { DATE, hasMark, holdsMark, kindOf, Mark, marksOf, PRICE } from "./markup.js";
import { firstWith, MAX_MARKED_SHARE, MIN_ARTICLE_PROSE, partsHolding, sumOf } from "./measures.js";
import { hasPrice } from "./shapes.js";

/** The bodies of the posts hold at least this share of a thread's prose. Signatures and profiles have the rest. */
const MIN_BODY_SHARE = 0.5;
/** Three or more posts are a thread with less, because short replies weigh less than the page around them. */
const MIN_REPLY_SHARE = 0.3;
/** "Most posts" are this share of them. A deleted post has no body, and a guest has no profile. */
const MOST = 0.6;
/** A name or a date is shorter than this. */
const MAX_BYLINE_SIZE = 60;
/** The number of a post, as in "#12", is shorter than this. */
const MAX_COUNTER_SIZE = 8;
/** The rules and notices under a thread have less prose than this. */
const MAX_NOTICE_PROSE = 1000;

export interface Thread {
  readonly bodies: readonly Element[];
  /** The author and the date of each post. */
  readonly bylines: readonly Element[];
  /** The profiles and labels around the bodies, and the quotations of other posts. */
  readonly trimmings: readonly Element[];
  /** What lies between and after the posts. */
  readonly notices: readonly Element[];
  /** The element around all posts, unless the opening post lies outside it. */
  readonly container: Element | undefined;
}

/** Of the kinds of element that occur once in each post, returns the one with the least text that is not prose. */
function bodiesIn(root: Element): Element[] {
  const kinds = new Map<string, Element[]>();
  const open = new Set<string>();
  const visit = (parent: Element, inPost: boolean): void => {
    for (const child of parent.children) {
      if (!isElement(child) || child.size === 0 || child.name === "p" || hasMark(child, Mark.signature)) continue;
      if (!inPost && !holdsMark(child, Mark.post)) continue;
      const isPost = inPost || hasMark(child, Mark.post);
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
    (group) =>
      group.length > 1 && sumOf(group, "prose") >= (group.length > 2 ? MIN_REPLY_SHARE : MIN_BODY_SHARE) * root.prose,
  );
  const most = groups.reduce((prose, group) => Math.max(prose, sumOf(group, "prose")), 0);
  const heavy = groups.filter((group) => sumOf(group, "prose") >= Math.min(MIN_BODY_SHARE * root.prose, MOST * most));
  const density = (group: Element[]) => sumOf(group, "prose") / sumOf(group, "size");
  return heavy.sort((a, b) => density(b) - density(a) || b.length - a.length)[0] ?? [];
}

/** Whether an element lies in one of several posts. */
export function isInPost({ parent }: Element): boolean {
  if (!parent?.parent) return false;
  const isPost = parent.name === "article" && hasMark(parent, Mark.post);
  return (isPost && parent.prose < MAX_MARKED_SHARE * parent.parent.prose) || isInPost(parent);
}

const isDate = (part: Element): boolean =>
  part.name === "time" ||
  (part.size < MAX_BYLINE_SIZE && part.children.some((text) => !isElement(text) && DATE.test(text)));

const isAuthor = (part: Element): boolean =>
  part.size > 1 &&
  part.size < MAX_BYLINE_SIZE / 2 &&
  ((marksOf(part, true) & Mark.author) !== 0 || /user|member|profile|\/u\//.test(part.attribute("href") ?? ""));

/** A profile is often named like the name in it. */
function nameIn(part: Element): Element {
  const inner = find(part, isAuthor);
  return inner ? nameIn(inner) : part;
}

const isLine = (part: Element): boolean =>
  part.isBlock &&
  part.size < MAX_BYLINE_SIZE &&
  (part.name === "dl" || !part.children.some((inner) => isElement(inner) && inner.isBlock));

function proseBefore(element: Element, root: Element): number {
  if (element === root || !element.parent) return 0;
  const siblings = element.parent.children.filter(isElement);
  return sumOf(siblings.slice(0, siblings.indexOf(element)), "prose") + proseBefore(element.parent, root);
}

/** A quotation is looked for in the opening post and in this much of the latest text, which keeps the cost linear. */
const MAX_QUOTED_DISTANCE = 30_000;
/** A shorter passage tells which point is answered, and costs the reader little. */
const MIN_PASSAGE_SIZE = 50;

/** Returns the quotations that repeat an earlier post of the page, or a passage of one. */
function quotesOfPosts(bodies: readonly Element[]): Element[] {
  if (!bodies.some((body) => holdsMark(body, Mark.quote))) return [];
  const [posts, quotes] = [new Set<string>(), [] as Element[]];
  let [opening, latest] = ["", ""];
  for (const body of bodies) {
    // Some forums put the whole of each post in a `<blockquote>`.
    const isQuote = (part: Element) => hasMark(part, Mark.quote) && part.size < body.size;
    const ownText = (node: Element | string): string =>
      !isElement(node) ? node.replace(/\s+/g, "") : isQuote(node) ? "" : node.children.map(ownText).join("");
    const knownSize = (node: Element | string): number => {
      const text = ownText(node);
      if (posts.has(text) || (text.length >= MIN_PASSAGE_SIZE && (latest.includes(text) || opening.includes(text))))
        return text.length;
      return isElement(node) ? node.children.reduce((sum: number, child) => sum + knownSize(child), 0) : 0;
    };
    // The rest of a quotation is its byline. More than that is a text that the page has nowhere else.
    for (const quote of partsHolding(body, Mark.quote, isQuote))
      if (knownSize(quote) >= Math.max(MOST * quote.size, quote.size - 2 * MAX_BYLINE_SIZE)) quotes.push(quote);
    const text = ownText(body);
    if (text) posts.add(text);
    opening ||= text.slice(0, MAX_QUOTED_DISTANCE);
    latest = (latest + text).slice(-MAX_QUOTED_DISTANCE);
  }
  return quotes;
}

/** Returns the notices and advertisements between the posts, and what follows the last one. */
function partsAmong(posts: Element[], container: Element, holdsPost: (part: Element) => boolean): Element[] {
  const [kinds, children] = [new Set(posts.map(kindOf)), container.children.filter(isElement)];
  const between = children
    .slice(children.findIndex(holdsPost))
    .filter((part) => !holdsPost(part) && !holdsMark(part, Mark.post) && !kinds.has(kindOf(part)));
  const following = [...lineage(posts.at(-1))].flatMap(
    (part) => part.parent?.children.slice(part.parent.children.indexOf(part) + 1).filter(isElement) ?? [],
  );
  return [...between, ...following.filter((part) => part.prose < MAX_NOTICE_PROSE && !hasPrice(part))];
}

/** Returns undefined unless most of the page is dated posts without titles of their own. */
export function threadIn(root: Element): Thread | undefined {
  const bodies = bodiesIn(root);
  if (bodies.length === 0) return undefined;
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
    bodies.filter((body) => firstWith(body, Mark.heading)).length > MOST * posts.length
  )
    return undefined;
  const before = proseBefore(posts[0], root);
  if (before >= MIN_ARTICLE_PROSE) return undefined;

  // "Posts: 98" and "Joined: Jan 2024" recur by their first word. A bare number may be a vote, and a price is a value.
  const lines = new Map<string, Element[]>();
  for (const line of beside((part) => isLine(part) && !isHeading(part)).flat()) {
    const text = labelOf(line) ?? "";
    const word = PRICE.test(text) ? undefined : /\p{L}+/u.exec(text)?.[0];
    if (word && !lines.get(word)?.push(line)) lines.set(word, [line]);
  }
  const isCounter = (part: Element) =>
    isHeading(part)
      ? /^re:/i.test(labelOf(part) ?? "")
      : part.size < MAX_COUNTER_SIZE && /^#\d+$/.test(labelOf(part) ?? "");
  const container = [...lineage(posts[0])].find((around) => counts.get(around) === posts.length) as Element;
  const trimmings = [
    ...[...lines.values()].filter((group) => group.length > 1).flat(),
    ...beside((part) => hasMark(part, Mark.poster) || (part.name === "dl" && !holdsMark(part, Mark.currency)))
      .flat()
      .flatMap((profile) => [profile, ...descendants(profile)]),
    ...beside(isCounter).flat(),
    ...quotesOfPosts(bodies),
  ];
  const bylines = [...dates, ...beside(isAuthor).flatMap((found) => found.slice(0, 1).map(nameIn))];
  for (const around of counts.keys()) if (around.name === "table") around.become("div", around.attributes);
  const notices = partsAmong(posts, container, (part) => counts.has(part));
  return { bodies, bylines, trimmings, notices, container: before < MIN_ARTICLE_PROSE / 10 ? container : undefined };
}
