// A soft 404 is a missing page that is sent with the status of a working one.

import type { PageFacts } from "../core/facts.js";
import { type Graph, type Probe, probesOf } from "../core/graph.js";
import { originOf, withoutOrigin } from "../core/origin.js";
import { endOfRedirects } from "../core/redirects.js";
import { withoutIndex } from "../url/page-urls.js";
import { hashesOf, limitOf, runsPerHash } from "./sketch.js";

/** A page with more words than this is about the error, as in a manual. */
const MAX_WORDS = 150;
/** A word is in three runs, so this allows for three words that differ. */
const MAX_OTHER_RUNS = 9;
const MAX_EXTRA_WORDS = 2;
const NOT_FOUND =
  /^(?:(?:oops|sorry|error)\W+)?(?:404\W*(?:error\W*)?)?(?:(?:(?:the |that |this )?(?:page|file|product|article) )?(?:(?:was )?not found|(?:can.?t|cannot|could not) be found|does(?: not|n.t) exist)|we (?:can.?t|cannot|could ?n.t) find (?:the|that|this) page)?(?:\W+404)?\W*$/i;

const saysNotFound = (text = ""): boolean =>
  /404|found|find|exist/i.test(text) && text.length < 80 && NOT_FOUND.test(text);

/** Returns the part of a title that only says that the page is missing. */
export const notFoundIn = (title = ""): string | undefined => title.split(/ [|·•»–—-] /).find(saysNotFound);

const probeFor = (graph: Graph, url: string): Probe | undefined =>
  probesOf(graph.info).find((probe) => originOf(probe.url) === originOf(url));

/** Returns the evidence that a page with the status 200 is missing. */
export function softErrorOf(graph: Graph, node: number, facts: PageFacts): string | undefined {
  const { title, h1, words = 0, contentHash } = facts;
  const url = graph.url(node);
  const probe = probeFor(graph, url);
  if ((probe && withoutIndex(url) === withoutIndex(probe.home)) || url === probe?.page?.url) return undefined;
  if (probe?.page && words > 0 && contentHash === probe.page.contentHash && title === probe.page.title) {
    return "the same page as for a made-up URL";
  }
  if (probe && isNearly(graph, node, facts, probe)) return "nearly the same page as for a made-up URL";
  const claim = words > MAX_WORDS ? undefined : saysNotFound(h1) ? h1 : notFoundIn(title);
  return claim && `the page says ${JSON.stringify(claim)}`;
}

/** Whether a page is the probe's but for a few words, because an error page often quotes the URL, an id or the time. */
function isNearly(graph: Graph, node: number, { title, h1, words = 0 }: PageFacts, { url, page }: Probe): boolean {
  if (!page?.hashes?.length || Math.abs(words - (page.words ?? 0)) > MAX_EXTRA_WORDS) return false;
  const madeUpName = url.slice(url.lastIndexOf("/") + 1);
  const fits = (text = "", model = ""): boolean => {
    const [before, after] = model.split(madeUpName);
    return after === undefined ? text === model : text.startsWith(before) && text.endsWith(after);
  };
  const sharesName = (title && title === page.title) || (h1 && h1 === page.h1);
  if (!sharesName || !fits(title, page.title) || !fits(h1, page.h1)) return false;
  const hashes = hashesOf(graph.facts(node, ["sketch"]).sketch);
  const model = Uint32Array.from(page.hashes);
  const limit = Math.min(limitOf(hashes), limitOf(model));
  const others = hashes.filter((hash) => hash <= limit && !model.includes(hash)).length;
  return others < hashes.length && others * runsPerHash(hashes) <= MAX_OTHER_RUNS;
}

/** Whether a URL redirects to the page to which its host also redirects a made-up URL. */
export function redirectsAsMissing(graph: Graph, node: number): boolean {
  if (graph.state(node) !== "redirect" || graph.parent(node) < 0) return false;
  const url = graph.url(node);
  const probe = probeFor(graph, url);
  const end = endOfRedirects(graph, node);
  if (!probe?.page || probe.page.url === probe.url || end < 0 || graph.url(end) !== probe.page.url) return false;
  // These are other spellings of the home page, which lead there on purpose.
  return !/^\/((index|home|default)(\.\w+|\/)?)?(\?|$)/i.test(withoutOrigin(url)) && `${url}/` !== probe.page.url;
}
