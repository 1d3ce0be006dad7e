// What the index holds of a page: its sections in passages, the terms of each, and the names that each defines.

import { contentOf, type PageSource, sizeOf } from "../content/page-source.js";
import { PageSections } from "../content/sections.js";
import type { Job } from "../content/threads/job.js";
import { type Element, isElement } from "../content/tree.js";
import type { MainContent } from "../content/types.js";
import { decoded, lastSegment } from "../url/address.js";
import { stemOf } from "../url/page-urls.js";
import { FIELD } from "./reader.js";
import { type CountedTerms, TermCounter } from "./term-counter.js";
import { definitionTerm, formsOf, isName, tokensOf } from "./terms.js";

/** A longer section is cut into passages, so that words count for more where they stand close together. */
const MAX_PASSAGE_LENGTH = 1200;
const [ANY_TEXT, LONG_TEXT] = [1, MAX_PASSAGE_LENGTH / 2].map((least) => `[^]{${least},${MAX_PASSAGE_LENGTH}}`);
const PASSAGE = new RegExp(String.raw`${ANY_TEXT}$|${LONG_TEXT}\n|${LONG_TEXT}\s|${ANY_TEXT}`, "gu");
/** The start of a page says what it is about. */
const LEAD_LENGTH = 300;
const MAX_NAME_LENGTH = 500;
/** What follows the name in a heading: parameters, a type, a value or a summary. */
const AFTER_NAME = /[(<[=|]| [-–—·] |: /;
/** A line that holds only a name and its parameters, or a table row that starts with one. */
const LEADING_NAMES = /^[^\s(=<[,]{2,80}(?=$|\t|, -|[=<[]| <| \( )|-(?<=^-\S{1,40}, -)[\w-]+/gm;
/** A list of changes mentions everything and explains little. */
const CHANGE_LIST = /\b(change ?log|release[ -]?notes|what.?s ?new|release[ -]\d+)/i;

export interface Passage {
  readonly heading: string;
  readonly anchor: string | undefined;
  readonly text: string;
  /** The number of its words. */
  readonly length: number;
}

const passagesOf = (text: string): string[] =>
  text !== "" && text.length <= MAX_PASSAGE_LENGTH ? [text] : (text.match(PASSAGE) ?? []);

/** Returns the name that a heading defines, as `work_mem (integer)` and `class json.JSONEncoder(…)` do. */
function definedBy(heading: string): string[] {
  const [head] = heading.split(AFTER_NAME, 1);
  const tokens = tokensOf(head).filter((token) => /\p{L}/u.test(token) && !/^[A-Z]\.\d/.test(token));
  const last = tokens.at(-1);
  const isSignature = heading[head.length] === "(" && !head.endsWith(" ");
  return last && (tokens.length === 1 || (tokens.length <= 4 && (isSignature || isName(last)))) ? [last] : [];
}

/** The manual page of a subcommand has the name of its program first, as `git-cherry-pick(1)` does. */
const definedByTitle = (title: string): string[] =>
  definedBy(title).flatMap((name) => (/^[\w-]+\(\d\)/.test(title) ? [name, name.replace(/^\w+-/, "")] : name));

/** Gives the terms of a page to `writer`. It has at least one passage, which also has its title and its file's name. */
function addPassages(writer: TermCounter, url: string, title: string, content: MainContent): Passage[] {
  function define(name: string, field: number): void {
    for (const [at, form] of formsOf(name).entries()) {
      // `open` means the function of that name before it means a method such as `Path.open`.
      const place = at > 0 && field === FIELD.heading ? FIELD.outerHeading : field;
      for (const spelling of [form, form.toLowerCase()]) writer.addTerm(definitionTerm(spelling), place);
    }
  }
  const shortTitle = title.slice(0, MAX_NAME_LENGTH);
  writer.addText(`${shortTitle} ${decoded(lastSegment(stemOf(url))).slice(0, MAX_NAME_LENGTH)}`, FIELD.title);
  for (const name of definedByTitle(shortTitle)) define(name, FIELD.title);
  const passages: Passage[] = [];
  let leadLeft = LEAD_LENGTH;
  for (const { heading, headings, anchor, continued, text: whole } of new PageSections(content).all) {
    for (const name of continued ? [] : definedBy(heading)) {
      // The anchor of a method often has its full name, which its heading lacks.
      define(anchor?.endsWith(`.${name}`) ? anchor.slice(-MAX_NAME_LENGTH) : name, FIELD.heading);
    }
    const outerHeadings = headings.slice(-3, -1).join(" ");
    for (const text of passagesOf(whole)) {
      for (const line of text.match(LEADING_NAMES) ?? []) {
        const [name = ""] = tokensOf(line);
        if (isName(name)) define(name, FIELD.line);
      }
      if (leadLeft > 0) writer.addText(text.slice(0, leadLeft), FIELD.lead);
      leadLeft -= text.length;
      writer.addText(heading, FIELD.heading);
      writer.addText(outerHeadings, FIELD.outerHeading);
      passages.push({ heading, anchor, text, length: writer.addText(text, FIELD.count) });
      writer.endPassage();
    }
  }
  if (passages.length > 0) return passages;
  writer.endPassage();
  return [{ heading: "", anchor: undefined, text: "", length: 0 }];
}

/** What a match on this page counts for. An index or a table of contents only points to the answer. */
function weightOf(url: string, title: string, { root }: MainContent): number {
  let [all, linked] = [1, 0];
  function measure(element: Element, isLink: boolean): void {
    for (const child of element.children) {
      if (isElement(child)) measure(child, isLink || (child.name === "a" && child.attribute("href") !== undefined));
      else {
        const { length } = child.trim();
        all += length;
        if (isLink) linked += length;
      }
    }
  }
  measure(root, false);
  const byLinks = Math.min(1, Math.max(0.3, 1.45 - (1.5 * linked) / all));
  return CHANGE_LIST.test(`${title} ${url}`) ? 0.7 * byLinks : byLinks;
}

export interface IndexedBatch {
  readonly pages: { url: string; title: string; weight: number; passages: Passage[] }[];
  readonly terms: CountedTerms;
}

export const indexJob: Job<undefined, PageSource, IndexedBatch> = {
  name: "index",
  sizeOf,
  start() {
    const counter = new TermCounter();
    function read(source: PageSource): IndexedBatch["pages"][number] {
      const [{ url, title }, content] = [source, contentOf(source)];
      return { url, title, passages: addPassages(counter, url, title, content), weight: weightOf(url, title, content) };
    }
    return (batch) => ({ pages: batch.map(read), terms: counter.take() });
  },
};
