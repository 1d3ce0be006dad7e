// The second stage: it turns the many ways to write code, formulas, tabs and notes into one plain form each.

import type { AssembledPage } from "../assemble/index.js";
import { Hint } from "../hints.js";
import { Trait } from "../tags.js";
import { anchorOf, type Element, find, isElement, isHeading, localTarget, neighbor } from "../tree.js";
import { baseUrl, resolveUrl } from "../urls.js";
import { recogniseAdmonition } from "./admonitions.js";
import { recogniseBrokenCode } from "./code/broken.js";
import { recogniseCodeFrame } from "./code/frames.js";
import { recogniseCode, splitCodeVariants } from "./code/index.js";
import { recogniseCodeTable } from "./code/line-numbers.js";
import { recogniseLooseCode } from "./code/loose.js";
import { recogniseComparisons } from "./comparisons.js";
import { recogniseChoices, recogniseField, recogniseTextArea, recogniseVariants } from "./controls.js";
import {
  chooseCopy,
  recogniseDrawing,
  recogniseEmbed,
  recogniseNavigation,
  recognisePermalink,
  recogniseSectionHeader,
  recogniseStateBadge,
  unlinkHeading,
} from "./decoration.js";
import { Dialogs } from "./dialogs.js";
import { Folds, recogniseSwitchLabel } from "./folds.js";
import {
  bracketReference,
  Footnotes,
  recogniseHeldNote,
  recogniseInlineNote,
  recogniseRaisedNote,
} from "./footnotes.js";
import {
  recogniseEquations,
  recogniseMathJax,
  recogniseMathMl,
  recognisePicture,
  recogniseTex,
  recogniseTexScript,
  splitTex,
  texDelimiters,
} from "./formulas.js";
import { recogniseIcon, recogniseItemIcon, recogniseTask, recogniseValueIcon } from "./icons.js";
import { recogniseScript, recogniseStyle, separateAround, separateBoxes } from "./inline.js";
import { recogniseList } from "./lists.js";
import { recogniseNamedPanel, recogniseTabs, recogniseToggle } from "./panels.js";
import { recogniseFlatGrid, recogniseTable, removeHiddenCell } from "./tables.js";

const STYLED = Hint.raised | Hint.lowered | Hint.struck | Hint.overlined | Hint.spaced | Hint.standIn;

const isPlainSpan = (span: Element): boolean =>
  span.name === "span" &&
  span.hints === 0 &&
  span.children.length === 1 &&
  typeof span.children[0] === "string" &&
  !anchorOf(span);

/** It is a class because V8 would compile closures anew for many pages. */
class Recogniser {
  readonly footnotes: Footnotes;
  readonly dialogs: Dialogs;
  /** The blocks of code. */
  readonly blocks: Element[] = [];
  readonly selects: Element[] = [];
  /** The icons that have a box to themselves. */
  readonly loneIcons: Element[] = [];
  readonly #folds: Folds;
  readonly #ids: AssembledPage["ids"];
  readonly #delimiters: ReturnType<typeof texDelimiters>;
  readonly #isInPage: (link: Element) => boolean;

  constructor({ ids, scripts, html, baseHref }: AssembledPage, url: string) {
    this.footnotes = new Footnotes(ids);
    this.dialogs = new Dialogs(ids);
    this.#folds = new Folds(html);
    this.#ids = ids;
    this.#delimiters = texDelimiters(scripts, html);
    this.#isInPage = (link) => {
      const href = link.attribute("href");
      return (
        localTarget(link) !== undefined || (!!href && resolveUrl(href, baseUrl(url, baseHref))?.split("#")[0] === url)
      );
    };
  }

  /** Returns whether the content of the element is still to be visited. */
  #enter(element: Element, index: number): boolean {
    if (element.hints !== 0) {
      if (element.has(Hint.formula) && recogniseTex(element)) return false;
      if (element.has(Hint.formula) && element.name === "table") recogniseEquations(element);
      if (element.has(Hint.code | Hint.spaced) || element.name === "code") recogniseLooseCode(element);
      if (element.has(Hint.footnote) && element.name === "sup") recogniseRaisedNote(element);
      if (element.has(STYLED)) recogniseStyle(element, index);
      if (element.has(Hint.panel)) recogniseNamedPanel(element, this.#ids);
      if (element.has(Hint.tabs)) recogniseTabs(element, this.#ids);
      if (element.has(Hint.hidden)) this.#folds.recognise(element, index);
      if (element.has(Hint.table)) recogniseTable(element);
      if (element.has(Hint.eyeOnly | Hint.readerOnly)) chooseCopy(element, index);
      // A style sheet takes text for screen readers out of its line, which makes it a block to the browser.
      if (element.has(Hint.block) && !element.has(Hint.readerOnly) && element.name === "span") element.isBlock = true;
    }
    if (element.children.length > 2 && (element.name === "code" || (element.name === "div" && element.has(Hint.code))))
      recogniseBrokenCode(element);
    if (element.name === "a" || element.name === "button" || element.has(Hint.toggle | Hint.opener))
      this.dialogs.add(element);
    if (element.name === "button" || element.has(Hint.toggle)) recogniseToggle(element, index, this.#ids);
    if (element.name === "table") recogniseCodeTable(element);
    if (element.name === "pre") splitCodeVariants(element);
    // Once a script has drawn a diagram, its source is gone.
    if (element.has(Hint.diagram) && find(element, ({ name }) => name === "svg")) element.become("div");
    else if (element.is(Trait.preformatted) || element.has(Hint.diagram)) {
      if (recogniseCode(element)) this.blocks.push(element);
      return false;
    }
    switch (element.name) {
      case "a":
        if (element.has(Hint.step)) recogniseNavigation(element.parent as Element);
        if (this.footnotes.addReference(element)) return true;
        if (element.has(Hint.footnote)) recogniseHeldNote(element);
        recognisePermalink(element);
        bracketReference(element, index);
        return true;
      case "img":
        recognisePicture(element);
        return false;
      case "ol":
      case "ul":
        recogniseList(element);
        return true;
      case "input":
        recogniseField(element);
        return false;
      case "textarea":
        if (recogniseTextArea(element) && recogniseCode(element)) this.blocks.push(element);
        return false;
      case "label":
        recogniseSwitchLabel(element, index);
        return true;
      case "select":
        if (!recogniseChoices(element)) this.selects.push(element);
        return false;
      case "time":
        // A script may fill it in.
        if (element.children.length === 0) element.append(element.attribute("datetime") ?? "");
        return true;
      case "td":
      case "th":
        if (element.has(Hint.hidden)) removeHiddenCell(element);
        return true;
      case "li":
        if (!recogniseTask(element)) recogniseItemIcon(element);
        return true;
      case "i":
      case "span":
        if (element.has(Hint.box)) recogniseStateBadge(element);
        if (index < 2 && element.attributes.length > 2) recogniseValueIcon(element, index);
        return true;
      case "small":
        // In a heading, small print is a subtitle or a namespace.
        if (isHeading(element.parent as Element)) element.hints |= Hint.box;
        return true;
      case "q":
        element.children = ["“", ...element.children, "”"];
        return true;
      case "svg":
        recogniseDrawing(element);
        separateAround((element.parent as Element).children, index);
        return false;
      case "mjx-container":
        return !recogniseMathJax(element);
      case "m:math":
      case "mml:math":
      case "math":
        recogniseMathMl(element);
        return false;
      case "#formula":
        return false;
      case "script":
        recogniseTexScript(element, index);
        return false;
      case "audio":
      case "embed":
      case "frame":
      case "iframe":
      case "object":
      case "video":
        recogniseEmbed(element);
        return true;
      case "rp":
      case "rt":
      case "rtc":
        // A reading stands above its word, and in a line of text it would split the word.
        element.clear();
        return false;
      default:
        return element.name !== "style" && element.name !== "template";
    }
  }

  #addLoneIcon({ children }: Element): void {
    const icon = neighbor(children, -1, 1);
    if (icon === undefined || !isElement(icon) || (icon.name !== "svg" && icon.name !== "img" && icon.name !== "i"))
      return;
    if (neighbor(children, children.length, -1) === icon) this.loneIcons.push(icon);
  }

  visit(parent: Element, inCode: boolean): void {
    if (this.#delimiters && !inCode) splitTex(parent, this.#delimiters);
    const { children } = parent;
    for (let index = 0; index < children.length; index++) {
      const child = children[index];
      if (typeof child === "string" || !this.#enter(child, index)) continue;
      if (child.children.length > 0) this.visit(child, inCode || child.name === "code");
      // Most elements of a reference are the spans that color its names, and no later stage needs them.
      if ((inCode || (child.name === parent.name && children.length === 1)) && isPlainSpan(child))
        children[index] = child.children[0];
      else if (child.name === "sup" || child.name === "sub") recogniseScript(child, children, index);
      else if (child.name === "td" || child.name === "th") recogniseIcon(child);
      else if (child.has(Hint.admonition)) recogniseAdmonition(child);
      else if (isHeading(child)) unlinkHeading(child, this.#isInPage);
      else if (child.has(Hint.footnote | Hint.popup) && (child.name === "span" || child.name === "label")) {
        bracketReference(child, index);
        recogniseInlineNote(child, index);
      }
    }
    if (parent.name === "div" && children.length <= 3) this.#addLoneIcon(parent);
    if (children.length < 2 || inCode) return;
    separateBoxes(parent);
    if (parent.name === "div") recogniseFlatGrid(parent);
    else if (parent.name === "section") recogniseSectionHeader(parent);
  }
}

/**
 * Afterwards, code is a `pre` with one text, a `language` and a `title`. A formula is a `#formula` that holds TeX. The label
 * of a panel is a `dt`, an admonition is a `blockquote`, and an embed is a link. A footnote is a `#note`, which a
 * `#noteref` with the same `label` refers to. It returns those notes.
 */
export function recognise(page: AssembledPage, url: string): Element[] {
  const recogniser = new Recogniser(page, url);
  recogniser.visit(page.root, false);
  for (const block of recogniser.blocks) recogniseCodeFrame(block);
  recogniseVariants(recogniser.selects);
  recogniseComparisons(recogniser.loneIcons);
  recogniser.dialogs.finish();
  return recogniser.footnotes.finish();
}
