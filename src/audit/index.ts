import { mountsOf, probesOf } from "../core/graph.js";
import type { Rule, RuleSet } from "../findings/rule.js";
import { mountOf } from "../url/mounts.js";
import { count, digits } from "../util/text.js";
import { NEWER_RULES, RULES } from "./rules.js";
import { SiteIndex } from "./site.js";

/** Says which pages were not judged, and what a stored crawl lacks, because its audit would pass for a whole one. */
function* notes(site: SiteIndex, rules: readonly Rule[]): Generator<string> {
  const { info } = site.graph;
  const { pages } = site.model;
  const left = { all: 0, noindex: 0, "with another page as canonical": 0, "soft 404": 0 };
  for (let node = 0; node < site.graph.size; node++) {
    if (pages.role(node) !== "page" || site.isJudged(node)) continue;
    left.all++;
    if (pages.isNoindex(node)) left.noindex++;
    else if (pages.namesOtherPage(node)) left["with another page as canonical"]++;
    else left["soft 404"]++;
  }
  const { all, ...kinds } = left;
  const reasons = Object.entries(kinds).flatMap(([kind, amount]) => (amount > 0 ? [`${digits(amount)} ${kind}`] : []));
  const why = reasons.length > 0 ? ` (${reasons.join(", ")})` : "";
  if (all > 0) yield `Only checked for links: ${count(all, "page")} that cannot be indexed${why}.`;
  if (site.archives > 0) {
    const what = "Their descriptions, tags, depth and repeated text are not judged.";
    yield `Archives, by tag, category, author, date or page number: ${count(site.archives, "page")}. ${what}`;
  }
  const unjudged = NEWER_RULES.filter((name) => rules.some((rule) => rule.name === name));
  if (site.delivery.outdated > 0) {
    const cause = `An earlier version of sitetrie read ${count(site.delivery.outdated, "page")}`;
    const what = [...unjudged, "relative hreflang URLs and the hreflang of sitemaps"].join(", ");
    yield `${cause}. Not judged: ${what}. To judge these too, repeat the crawl with --refresh.`;
  }
  if (!info.options.audit) {
    yield "This crawl was not made by an audit, so only the assets and sitemaps that it visited were checked.";
  }
  if (!info.options.probes && rules.some(({ name }) => name === "soft-404")) {
    yield "This crawl requested no made-up URL, so soft 404s may be missed.";
  }
  const [probe, ...others] = probesOf(info).filter(({ url }) => !mountOf(mountsOf(info), url));
  const intro = `To find soft 404s, one made-up URL was requested on each host${others.length > 0 ? ", such as" : ":"}`;
  if (probe) yield `${intro} ${probe.url}`;
}

export const AUDIT: RuleSet<SiteIndex> = {
  command: "audit",
  rules: Object.entries(RULES).map(([name, rule]) => ({ ...rule, name })),
  columns: [
    ...["rule", "severity", "page", "note", "url", "file", "line", "column", "href", "text", "level", "message"],
    ...["fragment", "suggestion", "source_file", "source_line", "source_column"],
  ],
  load: (model, wording) => new SiteIndex(model, wording).load(),
  judges: (node, site) => site.isJudged(node),
  lacksFacts: ({ name }, site) => site.delivery.outdated > 0 && NEWER_RULES.some((newer) => newer === name),
  judgesUnvisited: (node, site) => site.isListed(node) && site.isBlocked(node),
  notes,
};
