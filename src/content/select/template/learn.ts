import { detached } from "../../../util/text.js";
import { headingLevel, names } from "../../tags.js";
import { type Element, find, labelOf, textOf } from "../../tree.js";
import { isAround, isFrame, isMainLandmark, isNote } from "../markup.js";
import { MAX_TEXT_LINK_SHARE, MIN_MENU_LINK_SHARE } from "../measures.js";
import { isPropertyList, isSection } from "../shapes.js";
import { namedChildren, type Region } from "./regions.js";
import { MIN_PAGES, type RepeatedTexts, Tally, valuesOf } from "./texts.js";
import { Variants } from "./variants.js";

/** The spine holds this share of the own text of the pages that have it. */
const MIN_SPINE_SHARE = 0.7;
/** The regions in an element are only counted on the pages where it holds this share. */
const MIN_DESCENT_SHARE = 0.3;
const MAX_REGIONS_PER_PARENT = 500;
/** A template region is kept on a page that has more own text in it than this, and three times the usual amount. */
export const MAX_OWN_SIZE = 100;
const MAX_OWN_SIZE_IN_MAIN = 25;

/** Near the content, a region is only template if nearly every page has it. An index or a home page may not. */
const MIN_PRESENCE = 0.8;
/** A region repeats if this much of its text does. The rest is the name of the page or of its neighbors. */
export const MIN_REPEATED_SHARE = 0.8;
/** A region with no more own text than this is links and labels. */
const MAX_OWN_SHARE = 0.25;
/** In a menu, this share of the texts are links that recur. Beside the content, "Prev" and "Next" come with titles. */
export const MIN_MENU_SHARE = 1 / 2;
const MIN_MENU_SHARE_BESIDE = 1 / 3;
/** A container of the content occurs once on a page, with a margin for odd pages. */
const MAX_SPINES_PER_PAGE = 1.2;

const TEXT_BLOCKS = names("p pre blockquote dl ul ol li figure details");
const isTextBlock = ({ name }: Element): boolean => TEXT_BLOCKS.has(name) || headingLevel(name) > 0;

/** What the sample shows of one region. */
class Evidence {
  readonly children = new Map<string, Evidence>();
  readonly total = new Tally();
  /** The first element that was seen in this region says what its markup is. */
  readonly isTextBlock: boolean;
  readonly isNote: boolean;
  readonly isPeripheral: boolean;
  readonly isFrame: boolean;
  readonly isMain: boolean;
  readonly isSection: boolean;
  /** The own text of the sample pages that have the region, by page. */
  readonly pages = new Map<number, number>();
  /** The values that it has on those pages. Two are enough to tell that they differ. */
  readonly values = new Set<string>();
  /** The same for the text of a list of properties, whose values may be links. */
  readonly properties = new Set<string>();
  readonly variants = new Variants();
  /** The titles that precede it in the same box. If there are two, it lies in the content of its pages. */
  readonly titles = new Set<string>();
  /** The number of pages on which its children were counted. */
  descents = 0;
  /** The number of its elements, of those that precede all own text of their parent, and of those in the midst of it. */
  elements = 0;
  leading = 0;
  enclosed = 0;

  constructor(element: Element) {
    this.isTextBlock = isTextBlock(element);
    this.isNote = isNote(element);
    this.isPeripheral = isAround(element);
    this.isFrame = isFrame(element);
    this.isMain = isMainLandmark(element) || element.name === "article";
    this.isSection = isSection(element);
  }

  /** The share of their own text that the pages with this region have in it. */
  get share(): number {
    let own = 0;
    for (const size of this.pages.values()) own += size;
    return own === 0 ? 0 : this.total.own / own;
  }

  isInContent(isInMain: boolean): boolean {
    return isInMain || (this.titles.size > 1 && !this.isPeripheral);
  }

  variantKeys(isInMain: boolean): string[] {
    return this.variants.keys(this.pages.size, this.isInContent(isInMain));
  }

  /** The paragraphs and sections of an article are many, and their container is one. */
  get isSpine(): boolean {
    if (this.isTextBlock || this.pages.size < MIN_PAGES || this.elements > MAX_SPINES_PER_PAGE * this.pages.size)
      return false;
    return this.share >= MIN_SPINE_SHARE;
  }
}

/** The header of a text has its title, and little more. */
const MAX_HEADER_SIZE = 300;

/** Returns the title that a part of a box has. In the body itself, a title is followed by the footer too. */
function titleIn(part: Element, box: Element): string | undefined {
  if (box.parent === undefined || part.size > MAX_HEADER_SIZE) return undefined;
  const title = part.name === "h1" ? part : find(part, ({ name }) => name === "h1");
  return title && detached(labelOf(title) ?? "");
}

/** A page of the sample, with the size of its own text. */
interface SamplePage {
  readonly page: number;
  readonly pageOwn: number;
  readonly tallies: ReadonlyMap<Element, Tally>;
  readonly texts: RepeatedTexts;
}

function observe(evidence: Evidence, element: Element, sample: SamplePage, isInMain: boolean): void {
  const { page, pageOwn, tallies, texts } = sample;
  const { own } = tallies.get(element) as Tally;
  let ownBefore = 0;
  let title: string | undefined;
  evidence.descents++;
  for (const [name, child] of namedChildren(element)) {
    const tally = tallies.get(child);
    if (!evidence.children.has(name) && evidence.children.size < MAX_REGIONS_PER_PARENT) {
      evidence.children.set(detached(name), new Evidence(child));
    }
    const region = evidence.children.get(name);
    if (!tally || !region) continue;
    region.total.add(tally);
    region.pages.set(page, pageOwn);
    region.elements++;
    if (tally.repeated > 0 && tally.own <= MIN_DESCENT_SHARE * pageOwn + MAX_OWN_SIZE)
      region.variants.add(child, page, texts);
    if (title !== undefined && region.titles.size < 2) region.titles.add(title);
    title ??= titleIn(child, element);
    if (region.values.size < 2) region.values.add(detached(valuesOf(child, isInMain)));
    if (region.properties.size < 2 && isPropertyList(child)) region.properties.add(detached(textOf(child)));
    if (ownBefore === 0) region.leading++;
    else if (own - ownBefore - tally.own > 0.1 * own) region.enclosed++;
    ownBefore += tally.own;
    if (tally.own > MIN_DESCENT_SHARE * pageOwn) observe(region, child, sample, isInMain || region.isMain);
  }
}

/** Where a region lies. The nearer it is to the content, the more it takes to call it a template. */
interface Place {
  /** The share of the parent's pages that have the region. */
  readonly presence: number;
  /** Most of those pages have their content in a sibling of the region. */
  readonly isBesideSpine: boolean;
  /** An ancestor is marked up as the main content. */
  readonly isInMain: boolean;
  readonly isAtTop: boolean;
}

/** The links of a menu recur, or it has little else. */
function isMenu({ total }: Evidence, { isBesideSpine }: Place): boolean {
  if (total.repeatedLinks >= total.texts * (isBesideSpine ? MIN_MENU_SHARE_BESIDE : MIN_MENU_SHARE)) return true;
  return total.linkSize > MIN_MENU_LINK_SHARE * total.size;
}

function isTemplate(region: Evidence, place: Place): boolean {
  const { presence, isBesideSpine, isInMain, isAtTop } = place;
  if (region.pages.size < MIN_PAGES || region.isMain || (region.properties.size > 1 && !region.isPeripheral))
    return false;
  const { size, own, repeated, texts, repeatedLinks } = region.total;
  const isEverywhere = presence >= MIN_PRESENCE;
  // A notice above the text of some pages is about those pages, whatever its name.
  const isNotice = region.leading === region.elements && region.total.linkSize < MAX_TEXT_LINK_SHARE * size;
  if (isInMain && !isEverywhere && isNotice && !region.isFrame) return false;
  if (
    region.isPeripheral &&
    (isBesideSpine || isEverywhere) &&
    region.share < MIN_DESCENT_SHARE &&
    !region.isTextBlock
  ) {
    if (isBesideSpine || region.enclosed < region.elements / 2) return true;
  }
  // The versions of a page repeat its text, and other pages have another text in that place.
  if (region.isInContent(isInMain) && region.variants.size(region.pages.size) > size / 2) return false;
  // A value is content if it differs between pages, and in the main content even if it does not.
  if (!isMenu(region, place) && (region.values.size > 1 || (region.isInContent(isInMain) && !region.values.has(""))))
    return false;
  const isRepeated =
    repeated >= MIN_REPEATED_SHARE * size ||
    repeatedLinks >= texts * (isBesideSpine ? MIN_MENU_SHARE_BESIDE : MIN_MENU_SHARE);
  const isLinks = own <= MAX_OWN_SHARE * size && presence >= 0.5;
  if (isBesideSpine && !isInMain) return isRepeated || isLinks;
  // Authors repeat warnings and stock phrases within their content, so only its edges are judged.
  if (!isEverywhere || region.enclosed > region.elements / 4) return false;
  if (isInMain && region.isSection) return false;
  if ((region.isTextBlock || region.isNote) && !isAtTop) return false;
  return isRepeated || (isLinks && region.leading > region.elements / 2);
}

function spineOf(parent: Evidence, isInMain: boolean, isAtTop: boolean): Region {
  const spines = new Set([...parent.children.values()].filter((region) => region.isSpine));
  const pagesWithSpine = new Set([...spines].flatMap((spine) => [...spine.pages.keys()]));
  const children = new Map<string, Region>();
  for (const [name, region] of parent.children) {
    const pages = [...region.pages.keys()];
    const presence = pages.length / parent.descents;
    const isBesideSpine = pages.filter((page) => pagesWithSpine.has(page)).length > pages.length / 2;
    const place = { presence, isBesideSpine, isInMain, isAtTop };
    if (spines.has(region)) {
      // A wrapper around the whole page leaves its children at the top.
      const isWrapper = isAtTop && parent.children.size === 1 && !region.isMain;
      children.set(name, spineOf(region, isInMain || region.isMain, isWrapper));
    } else if (isTemplate(region, place)) {
      const maxOwnSize = Math.max(
        isInMain ? MAX_OWN_SIZE_IN_MAIN : MAX_OWN_SIZE,
        (3 * region.total.own) / region.elements,
      );
      const values = region.isPeripheral || isMenu(region, place) ? undefined : [...region.values][0];
      children.set(name, {
        role: "template",
        maxOwnSize: isInMain && values !== undefined ? 0 : maxOwnSize,
        values,
        isInMain,
        isVaried:
          region.total.own + region.total.varied + region.total.resources + region.variantKeys(isInMain).length > 0,
        children: new Map(),
      });
    }
  }
  return { role: "spine", maxOwnSize: 0, isInMain, children };
}

const variantsAlong = (spine: Evidence, isInMain: boolean): string[] =>
  [...spine.children.values()].flatMap((region) =>
    region.isSpine ? variantsAlong(region, isInMain || region.isMain) : region.variantKeys(isInMain),
  );

export interface Layout {
  readonly root: Region | undefined;
  /** The keys of the repeated texts that only some pages have in their place, as they have "Stable" or "Experimental". */
  readonly variants: ReadonlySet<string>;
}

/** Finds the spine of a site, which is the chain of regions around its content, and the template regions along it. */
export function learnLayout(sample: Iterable<Element>, texts: RepeatedTexts): Layout {
  let evidence: Evidence | undefined;
  let page = 0;
  for (const root of sample) {
    const tallies = new Map<Element, Tally>();
    evidence ??= new Evidence(root);
    observe(evidence, root, { page: page++, pageOwn: texts.tally(root, tallies).own, tallies, texts }, false);
  }
  return {
    root: evidence && spineOf(evidence, false, true),
    variants: new Set(evidence && variantsAlong(evidence, false)),
  };
}
