// Writes an answer in the style of the link that it replaces.

import { unescape as percentDecoded } from "node:querystring";
import { hasPlaceholderOrigin } from "../../url/mounts.js";
import { type Address, isIndex, isRelative, levelsUp, parseAddress, routeOf, startsWith } from "../address.js";
import { type Mention, unescaped, writtenAt } from "../file.js";
import type { Answer } from "./types.js";

/** How a mention became a link. */
export interface Context {
  /** The URL that the link led to, and that of its page. */
  readonly url: string;
  readonly page: string;
  /** The generator left the link as it was written. */
  readonly literal: boolean;
  /** The host serves `a.html` for `a`. */
  readonly cleanUrls: boolean;
}

/** Anything else could end the link or start markup, in one of the languages that a source may be written in. */
const UNSAFE = /[^\w\-.~!$*+,;=:@/?&%\u00a1-\u{10ffff}]|[\p{C}\p{Z}]/gu;

const percentEncoded = (text: string): string => Buffer.from(text).toString("hex").toUpperCase().replace(/../g, "%$&");

const escapeUrl = (part: string): string => part.replace(UNSAFE, percentEncoded);

/** Returns undefined if the answer cannot be written in the place of the mention. */
export function rewrite(mention: Mention, answer: Answer, context: Context): string | undefined {
  const text = writtenAt(mention.target);
  // These escapes hide the characters at which a link is split.
  if (/&#|\\[/#?]/.test(text)) return undefined;
  const written = parseAddress(text);
  const spell = spellingOf(text, written);
  const old = parseAddress(context.url);
  const url = answer.url === undefined || isOnlyEnding(answer, context) ? undefined : parseAddress(answer.url);
  const path = url
    ? pathTo(url, written, spell, answer, context, mention)
    : text.slice(0, text.length - written.query.length - written.fragment.length);
  if (path === undefined) return undefined;
  const isHtml = text.includes("&amp;") || (mention.syntax === "attribute" && !text.includes("&"));
  const newQuery = url && url.query !== old.query ? escapeUrl(url.query) : undefined;
  const query = newQuery?.replaceAll("&", isHtml ? "&amp;" : "&") ?? written.query;
  const added = url?.fragment ? `#${escapeUrl(url.fragment.slice(1))}` : undefined;
  const fragment = added ?? (answer.fragment ? `#${spell(answer.fragment)}` : written.fragment);
  return path + query + fragment === text ? undefined : path + query + fragment;
}

/** A host's rule for slashes and `.html` is no fault of a source whose links the generator rewrites. */
function isOnlyEnding({ kind, url = "" }: Answer, context: Context): boolean {
  const bare = (some: string): string => JSON.stringify({ ...parseAddress(some), ending: "" });
  return kind === "redirect" && !context.literal && bare(url) === bare(context.url);
}

/** Returns a function that writes a name as the link did, or else with the link's kind of escapes. */
export function spellingOf(text: string, { names, fragment }: Address): (name: string) => string {
  const known = new Map([...names, fragment.slice(1)].map((name) => [percentDecoded(unescaped(name)), name]));
  const escapesLetters = /%[89a-f][\da-f]/i.test(text);
  return (name) => {
    if (known.has(name)) return known.get(name) as string;
    // A link that only changes its case has shown that it needs no escapes.
    if ([...known.values()].some((one) => one.toLowerCase() === name.toLowerCase() && !one.includes("%"))) return name;
    const escaped = name
      .replace(/[%?&]/g, percentEncoded)
      .replace(UNSAFE, (char) => (char === " " && text.includes(" ") ? char : percentEncoded(char)));
    return escapesLetters ? escaped.replace(/\P{ASCII}/gu, percentEncoded) : escaped;
  };
}

function pathTo(
  url: Address,
  written: Address,
  spell: (name: string) => string,
  { kind }: Answer,
  context: Context,
  { partial }: Mention,
): string | undefined {
  const old = parseAddress(context.url);
  const [from, to] = [routeOf(context.url), url.names.map((name) => percentDecoded(name))];
  const names = written.names.map((name) => percentDecoded(unescaped(name)));
  const prefix = from.slice(0, from.length - names.length);
  const ending = endingFor(written, old, url, kind, context);
  // A server may tell `%2B` from `+`, so the new names of a redirect keep its escapes.
  const sent = new Map(kind === "redirect" ? to.map((name, at) => [name, escapeUrl(url.names[at])]) : []);
  const nameOf = (name: string): string => (names.includes(name) ? undefined : sent.get(name)) ?? spell(name);
  const join = (lead: string, rest: readonly string[]): string => {
    const end = isIndex(ending) || rest.length === 0 ? ending.replace(/^\/?/, rest.length > 0 ? "/" : "") : ending;
    return lead + rest.map(nameOf).join("/") + end;
  };
  if (url.origin !== old.origin) {
    if (!context.literal || hasPlaceholderOrigin(`${url.origin}/`) || /[^\w.:/[\]-]/.test(url.origin)) return undefined;
    const origin = written.origin.startsWith("//") ? url.origin.replace(/^\w+:/, "") : url.origin;
    return join(to.length === 0 && written.lead + names.join() === "" ? origin : `${origin}/`, to);
  }
  if (!startsWith(from.slice(prefix.length), names)) return undefined;
  // What a generator or a template puts before the link has to stay right.
  if (!isRelative(written) || partial || (!context.literal && levelsUp(written) === 0 && startsWith(to, prefix))) {
    const lead = written.origin === "" ? written.lead : `${written.origin}/`;
    return startsWith(to, prefix) ? join(lead, to.slice(prefix.length)) || undefined : undefined;
  }
  const folder = folderOf(written, prefix, context);
  if (!folder) return undefined;
  const limit = Math.min(kind === "case" ? prefix.length : folder.length, isIndex(ending) ? to.length : to.length - 1);
  let common = 0;
  while (common < limit && folder[common] === to[common]) common++;
  const rest = to.slice(common);
  const needsDot = written.lead.startsWith("./") || rest[0]?.includes(":") || join("", rest) === "";
  return join("../".repeat(folder.length - common) || (needsDot ? "./" : ""), rest);
}

/** Returns the folder that a relative link starts from. `prefix` is where its `../` led. */
function folderOf(
  written: Address,
  prefix: readonly string[],
  { page, literal }: Context,
): readonly string[] | undefined {
  const up = levelsUp(written);
  if (up === 0) return prefix;
  const route = routeOf(literal ? new URL(".", page).href : page);
  // A browser ignores each `../` above the root.
  if (literal && prefix.length === 0 && route.length < up) return route;
  return startsWith(route, prefix) && route.length >= prefix.length + up
    ? route.slice(0, prefix.length + up)
    : undefined;
}

function endingFor(written: Address, old: Address, url: Address, kind: Answer["kind"], context: Context): string {
  if (!context.literal || old.ending === url.ending) return written.ending;
  const works = isIndex(url.ending)
    ? /^(\/|\/?index\.html?)$/.test(url.ending) && /^\/?$/.test(written.ending)
    : written.ending === "" && url.ending === ".html" && context.cleanUrls;
  return works && kind !== "redirect" ? written.ending : url.ending;
}
