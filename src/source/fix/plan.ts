import { type Graph, mountsOf } from "../../core/graph.js";
import type { Documents } from "../../fetch/folder/generators/markdown/documents.js";
import type { Report } from "../../findings/report.js";
import type { Finding } from "../../findings/rule.js";
import { addTo, groupBy, only } from "../../util/collections.js";
import { parseAddress } from "../address.js";
import type { Mention, Target } from "../file.js";
import type { Sources } from "../index.js";
import { linksOf, type PageLink } from "../links.js";
import { couldWrite, isLiteral, MentionIndex } from "../match.js";
import { Answers } from "./answers.js";
import { Evidence, GENERATED, NO_RENAME } from "./evidence.js";
import { FileLinks } from "./file-links.js";
import { differInLettersOnly } from "./proof.js";
import { rewrite } from "./rewrite.js";
import { SiteLinks } from "./site-links.js";
import type { Replacement } from "./types.js";

/** The repository may only hold the content of a site, whose generator names many different headings in its own way. */
const MASS = { links: 25, anchors: 5, files: 5 };
const OTHER_SLUGS =
  "so many anchors have other punctuation than on GitHub that a generator probably publishes the files. Name it with --generator, or use --generator none.";

const [DO_NOT_EDIT, MAX_HEAD] = [
  /\bDO NOT (EDIT|MODIFY)\b|\b[Dd]o(n't| not) (edit|modify) (this file|manually|by hand|directly)/,
  500,
];
const OUTPUT = "the file says that it must not be edited. Correct the file that it is made from.";

/** One target to rewrite, and the findings that this removes. */
export interface Edit extends Replacement {
  readonly target: Target;
  readonly findings: readonly Finding[];
}

/** What one bad link would have its mention become. */
interface Vote {
  readonly finding: Finding;
  readonly mention: Mention;
  readonly replacement: Replacement | undefined;
}

const fragmentOf = ({ value }: PageLink): string => parseAddress(value).fragment.slice(1);
/** Links that have this in common are bad in the same way. */
const destinationOf = (link: PageLink): string => `${link.node}#${fragmentOf(link)}`;

/** Decides which targets to rewrite. One is only rewritten if every link that it writes calls for the same text. */
export function planEdits(report: Report, sources: Sources): Edit[] {
  const { graph } = report;
  const replacementFor = replacer(report, sources);
  const votes = new Map<Target, Vote[]>();
  const findings = new Map<string, Finding>();
  for (const [page, some] of groupBy(report.findings, (finding) => finding.page)) {
    const links = linksOf(graph, page);
    for (const finding of some) {
      const link = links[finding.occurrence];
      const mention = link && sources.mentionOf(page, finding.occurrence);
      if (link) findings.set(destinationOf(link), finding);
      if (mention)
        addTo(votes, mention.target, { finding, mention, replacement: replacementFor(finding, link, mention) });
    }
  }
  const edits = new Map<Target, Edit>();
  const shared: Mention[] = [];
  for (const [target, all] of votes) {
    // A document is written for its own page, whatever becomes of a relative link in its summary on another.
    const own = all.filter(({ finding, mention }) => sources.isOwn(finding.page, mention));
    const deciding = own.length > 0 ? own : all;
    const [{ replacement, mention }] = deciding;
    if (!replacement || only(deciding.map((vote) => vote.replacement?.text)) === undefined) continue;
    const fixed = all.filter((vote) => vote.replacement?.text === replacement.text).map(({ finding }) => finding);
    const isOutput = DO_NOT_EDIT.test(target.file.bytes.slice(0, MAX_HEAD));
    const doubt = isOutput ? OUTPUT : deciding.find((vote) => vote.replacement?.doubt)?.replacement?.doubt;
    edits.set(target, { ...replacement, doubt, target, findings: fixed });
    if (own.length === 0 && !doubt) shared.push(mention);
  }
  for (const [link, mention] of linksWrittenBy(graph, shared)) {
    const edit = edits.get(mention.target);
    const traced = sources.mentionOf(link.page, link.occurrence);
    if (!edit || traced) continue;
    const finding = findings.get(destinationOf(link));
    if (!finding || replacementFor(finding, link, mention)?.text !== edit.text) edits.delete(mention.target);
  }
  const respelled = new Set([...edits.values()].filter((edit) => respellsAnchor(edit, votes, sources)));
  const isMass =
    respelled.size >= MASS.links &&
    groupBy(respelled, ({ text }) => parseAddress(text).fragment).size >= MASS.anchors &&
    groupBy(respelled, ({ target }) => target.file).size >= MASS.files &&
    mountsOf(graph.info).every(({ generator }) => generator !== "none");
  return Array.from(edits.values(), (edit) => (isMass && respelled.has(edit) ? { ...edit, doubt: OTHER_SLUGS } : edit));
}

/** Whether an edit changes the punctuation of an anchor in Markdown that no known generator publishes. */
function respellsAnchor({ kind, text, target }: Edit, votes: Map<Target, Vote[]>, sources: Sources): boolean {
  const [{ finding, mention }] = votes.get(target) ?? [];
  const isPlain = kind === "anchor" && sources.isRepository(finding.page) && !sources.siteFileOf(finding.page);
  return isPlain && !differInLettersOnly(parseAddress(mention.value).fragment, parseAddress(text).fragment);
}

/** Yields every link of the site, good or bad, that one of the mentions could have written. */
function* linksWrittenBy(graph: Graph, mentions: readonly Mention[]): Generator<[PageLink, Mention]> {
  if (mentions.length === 0) return;
  const index = new MentionIndex(graph, mentions);
  for (let page = 0; page < graph.size; page++) {
    for (const link of linksOf(graph, page))
      for (const mention of index.find(link, Infinity) ?? [])
        if (couldWrite(graph, mention, link)) yield [link, mention];
  }
}

type Replacer = (finding: Finding, link: PageLink, mention: Mention) => Replacement | undefined;

function replacer({ graph, summary }: Report, sources: Sources): Replacer {
  const { tree } = sources;
  // The files of a folder are all known, even if the check did not read them all.
  const sawAll = summary.baseUrl === undefined && (summary.gaps.length === 0 || mountsOf(graph.info).length > 0);
  const answers = new Answers(graph, tree, sawAll);
  const fileLinks = tree && new FileLinks(graph, tree, answers);
  const cleanUrls = mountsOf(graph.info).length > 0 && graph.info.options.host !== "vercel";
  const evidence = new Evidence(graph, sources);
  const fixers = new Map<Documents, SiteLinks>();
  return (finding, link, mention) => {
    const owner = sources.siteFileOf(link.page);
    if (owner && !owner.isForGitHub && parseAddress(mention.value).origin === "") {
      const { documents, path } = owner;
      const fixer =
        fixers.get(documents) ?? new SiteLinks(documents, () => evidence.historyOf(documents.site.files.root));
      fixers.set(documents, fixer);
      return fixer.replacementFor(path, mention.unit ?? -1);
    }
    const isGenerated = tree !== undefined && !sources.isRepository(link.page);
    const judged = (replacement: Replacement | undefined, isGuess?: boolean): Replacement | undefined => {
      if (!replacement) return undefined;
      // A built site shows which letter case and which anchor work, but not how its generator would write another path.
      if (isGenerated) return replacement.kind === "path" ? { ...replacement, doubt: GENERATED } : replacement;
      return {
        ...replacement,
        doubt: evidence.doubtAbout(replacement, link, mention) ?? (isGuess ? NO_RENAME : undefined),
      };
    };
    if (finding.rule.problem === "broken" && fileLinks?.handles(mention, link))
      return judged(fileLinks.replacementFor(mention, link));
    const answer = answers.to(finding, fragmentOf(link), () =>
      isGenerated ? undefined : evidence.movedTarget(link, mention),
    );
    const context = {
      url: graph.url(link.node),
      page: graph.url(link.page),
      literal: isLiteral(mention, link),
      cleanUrls: cleanUrls && !sources.isRepository(link.page),
    };
    const text = answer && rewrite(mention, answer, context);
    return answer && text !== undefined ? judged({ kind: answer.kind, text }, answer.isGuess) : undefined;
  };
}
