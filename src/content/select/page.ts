// The single-page rule.

import type { AssembledPage } from "../assemble/index.js";
import { Hint } from "../hints.js";
import { descendants, type Element, isHeading, lineage, textOf } from "../tree.js";
import { contentIn, judgeByShape, type Place } from "./beside.js";
import { isBadge, statesFact } from "./buttons.js";
import { Candidate } from "./candidate.js";
import { cardRunsIn, isTeaser, pricedItemsIn } from "./cards.js";
import { biographiesIn, callsToActionIn, isControl, isIdleLink, isStatus, promptsIn } from "./controls.js";
import { likelyLandmarkOf, surveyLandmarks } from "./landmarks.js";
import { DATE, hasMark, holdsMark, Mark } from "./markup.js";
import {
  drop,
  firstWith,
  linkShare,
  MAX_ASIDE_SHARE,
  MAX_DROPPED_SHARE,
  MAX_MARKED_SHARE,
  MAX_TEXT_LINK_SHARE,
  MIN_ARTICLE_PROSE,
  MIN_MENU_LINK_SHARE,
  partsHolding,
  sumOf,
} from "./measures.js";
import { isLinkList, isPageBody, isPageContents, isPointer, menusIn } from "./menus.js";
import { isLabelledValue, isRating, Product } from "./product.js";
import { copiesIn, isAction, recurringLabelsIn, restatementsInItem, titleCopiesIn, variantsIn } from "./repeats.js";
import {
  hasCode,
  hasPrice,
  hasSentence,
  isArticleFooter,
  isBareText,
  isByline,
  isCommentSection,
  isLayoutOnly,
  isLine,
  isName,
  isPlainText,
  isRunningText,
  isSection,
  isSideNote,
  isTier,
  isValue,
} from "./shapes.js";
import { sourcesIn } from "./sources.js";
import { type Subject, subjectOf } from "./subject.js";
import { isInPost, threadIn } from "./thread.js";
import { titledSectionsIn } from "./titles.js";
import { dropLeftovers, isStockLabel, pagersIn } from "./widgets.js";

/** A page with more prose than this is an article about a product, even if it declares the product or names a price. */
const MAX_OFFER_PROSE = 15_000;
/** Cards, teasers or captions that make up more of a page than this are the entries of an index. */
const MAX_CARD_SHARE = 0.35;
/** So are this many teasers, however long the text beside them is. */
const MIN_INDEX_TEASERS = 10;
/** A rating, a message or the caption of a gallery is shorter than this. */
const MAX_REMARK_SIZE = 200;

/** Finds the main content from the page alone. */
export function singlePageContent(root: Element, page: AssembledPage): Element[] {
  const { main, covers } = surveyLandmarks(root, true);
  return [...covers, ...new SinglePage(root, main, subjectOf(page)).content()];
}

/**
 * Each step drops one kind of boilerplate, and is skipped where it would drop most of the page: on a forum the comments
 * are the content, and on an index the links are.
 */
class SinglePage {
  readonly #main: Candidate;
  readonly #isWholePage: boolean;
  /** What the page declares itself to be. */
  readonly #kind: Subject["kind"];
  readonly #isProduct: boolean;
  readonly #product: Product | undefined;
  /** It offers one product, or else lists these. */
  #isOffer = false;
  #items: Element[] = [];

  constructor(root: Element, landmark: Element | undefined, subject: Subject) {
    const { kind } = subject;
    this.#main = new Candidate(likelyLandmarkOf(root, landmark), root);
    this.#main.keep(landmark);
    this.#isWholePage = this.#main.element === root;
    this.#kind = kind;
    this.#isProduct = kind === "product";
    this.#product = this.#isProduct ? new Product(this.#main.element, subject) : undefined;
    for (const part of this.#product?.parts ?? []) this.#main.keepWhole(part);
  }

  content(): Element[] {
    const main = this.#main;
    main.removeAll(sourcesIn(main.element));
    main.removeAll(promptsIn(main.element), MAX_ASIDE_SHARE);
    // The header and the side of a post have its author and its date, so they wait until the thread is known.
    this.#dropDeclared((part) => !isInPost(part));
    main.remove(Mark.contents, isPageContents);
    this.#findOffer();
    main.remove(Mark.control, (part) => isControl(part) && this.#isSmall(part) && !(this.#isOffer && hasPrice(part)));
    this.#dropTitled();
    const isComplete = [this.#keepContents(), this.#keepThread()].includes(true);
    this.#dropDeclared(() => true);
    this.#dropNamed();
    if (this.#isWholePage || this.#isOffer) this.#dropPreamble();
    main.removeAll(pagersIn(main.element));
    if (this.#kind === "article" && main.element.prose > MIN_ARTICLE_PROSE)
      main.removeAll(callsToActionIn(main.element), MAX_ASIDE_SHARE / 2);
    main.remove(
      Mark.link | Mark.button | Mark.heading | Mark.state | Mark.readerOnly,
      (part) => isIdleLink(part) || isStockLabel(part),
    );
    const scope = main.element;
    if (!isComplete) this.#dropOtherPages();
    this.#dropRepeats(scope, isComplete);
    const parts = main.parts((box, place) => contentIn(box, (part) => this.#judge(part, place, isComplete)), scope);
    if (main.element.prose > MIN_ARTICLE_PROSE) dropLeftovers(parts, (part) => main.keeps(part));
    return [...parts, ...(this.#product?.missingFrom(parts) ?? [])];
  }

  #judge(part: Element, place: Place, isThread: boolean): boolean | undefined {
    if ((place !== "outside" && isSideNote(part)) || (place === "inside" && this.#product?.owns(part))) return true;
    if (place !== "outside" && isLine(part)) {
      // The header of a thread repeats the author and the date of its first post.
      if (isThread) return isRunningText(part) && part.linkSize === 0;
      // Beside a product, a line without a number is the shop's own.
      if (this.#isProduct && place === "inside" && !/\d/.test(textOf(part))) return false;
    }
    return judgeByShape(part, place);
  }

  /** Without a landmark, and in a shop, the title shows where the page begins. */
  #dropPreamble(): void {
    const main = this.#main;
    const isContent = (part: Element) =>
      part.name === "p" ||
      part.name === "blockquote" ||
      hasCode(part) ||
      (isSection(part) && isRunningText(part)) ||
      (this.#isProduct && hasPrice(part));
    const all = main.preamble();
    // What follows a paragraph in the same box is a part of the text, which then begins before its title.
    const isInText = (part: Element, at: number) =>
      at > 0 && all[at - 1].name === "p" && all[at - 1].parent === part.parent && /^(dl|ol|table|ul)$/.test(part.name);
    const parts = all.filter((part, at) => !isContent(part) && !isInText(part, at));
    main.removeAll(parts, MAX_CARD_SHARE);
  }

  #dropRepeats(element: Element, isComplete: boolean): void {
    const main = this.#main;
    const { title } = main;
    const copies = [...copiesIn(element), ...(title ? titleCopiesIn(element, title) : [])];
    if (!isComplete) main.removeAll([...copies, ...variantsIn(element), ...recurringLabelsIn(element)]);
    const isShop = this.#isOffer && this.#isProduct;
    const restated = isShop ? restatementsInItem(element).filter(hasPrice) : this.#items.flatMap(restatementsInItem);
    // Posts, prices and the headings of items are kept from every other step, but once is enough.
    const aroundTitle = lineage(title);
    for (const part of isComplete ? [...copies, ...restated] : restated) if (!aroundTitle.has(part)) drop(part);
  }

  #isSmall(part: Element): boolean {
    return part.prose <= this.#main.share(MAX_DROPPED_SHARE);
  }

  /** Whether some parts are few enough to be an addition to the page. Links count here, unlike in its prose. */
  #areFew(parts: Element[]): boolean {
    return sumOf(parts, "size") < MAX_CARD_SHARE * this.#main.element.size;
  }

  /** Drops the landmarks around the content, and the parts whose names are as plain as "footer". */
  #dropDeclared(test: (part: Element) => boolean): void {
    const main = this.#main;
    const isDeclared = (part: Element) => {
      if (isArticleFooter(part) && !isInPost(part)) return false;
      if (hasMark(part, Mark.peripheral))
        return !(isSideNote(part) || statesFact(part) || isBadge(part) || isPageBody(part)) || isInPost(part);
      // The header of a part of the text is no banner.
      const isOwn =
        /^(article|section)$/.test(part.parent?.name ?? "") ||
        (holdsMark(part, Mark.heading) &&
          (part.linkSize === 0 || (part.size < MAX_REMARK_SIZE && DATE.test(textOf(part)))));
      if (isOwn && !hasMark(part, Mark.frame)) return false;
      return this.#isSmall(part) || !isRunningText(part);
    };
    main.remove(
      Mark.peripheral | Mark.frame | (this.#isWholePage ? Mark.header : 0),
      (part) => part.prose <= main.share(MAX_MARKED_SHARE) && isDeclared(part) && test(part),
    );
  }

  #findOffer(): void {
    const main = this.#main;
    // A shop's page has hidden lines with the prices of other states and variants.
    if (this.#isProduct)
      main.remove(
        Mark.unseen,
        (part) => !part.has(Hint.panel) && part.prose <= part.size && !holdsMark(part, Mark.heading),
      );
    main.removeAll(this.#product?.terms ?? []);
    main.keepPrice();
    // The first price on a list of products is that of an item, and every item is content.
    this.#items = pricedItemsIn(main.element);
    const around = lineage(main.price);
    const isList = this.#items.some((item) => around.has(item));
    this.#isOffer = !isList && (main.price !== undefined || (this.#isProduct && main.element.prose < MAX_OFFER_PROSE));
    if (!isList) return;
    for (const part of this.#items.flatMap((item) => descendants(item)))
      if ((part.name === "a" && part.parent?.name !== "label" && !isAction(part)) || isHeading(part) || hasPrice(part))
        main.keep(part);
  }

  #dropTitled(): void {
    const main = this.#main;
    const { recommended, latest, related, author, customers, reviews } = titledSectionsIn(main.element);
    main.removeAll(recommended.filter((part) => this.#isSmall(part) || hasPrice(part)));
    // The latest posts are beside the point of most pages, but they are the point of a home page.
    main.removeAll(latest, MAX_DROPPED_SHARE);
    // A manual has sections such as "Related topics" too, but without pictures, and it is not declared as an article.
    const isAdvertised = (part: Element) =>
      part.linkSize > 0 &&
      (holdsMark(part, Mark.image) || (this.#kind === "article" && linkShare(part) > MAX_TEXT_LINK_SHARE)) &&
      !holdsMark(part, Mark.reference);
    // On a page that is no long text and offers no product, "Popular tours" are what it has to say.
    if (this.#isOffer || this.#kind === "article" || main.element.prose > MIN_ARTICLE_PROSE)
      main.removeAll(related.filter(isAdvertised), MAX_CARD_SHARE);
    main.removeAll(author, MAX_ASIDE_SHARE);
    main.removeAll(customers, this.#isOffer ? MAX_MARKED_SHARE : MAX_DROPPED_SHARE);
    // Elsewhere, "Reviews" may be about code or books.
    if (!this.#isOffer || !(this.#isProduct || holdsMark(main.element, Mark.field))) return;
    main.removeAll(reviews, MAX_MARKED_SHARE);
    if (this.#isProduct || main.element.prose < MAX_OFFER_PROSE)
      main.remove(Mark.reviews, (part) => !isRating(part), MAX_MARKED_SHARE);
  }

  /** A table of contents that is most of the page is what the page is for. */
  #keepContents(): boolean {
    const main = this.#main;
    const contents = firstWith(
      main.element,
      Mark.contents,
      (part) => part.size > main.element.size / 2 && linkShare(part) > MIN_MENU_LINK_SHARE,
    );
    if (contents) main.keepWhole(contents);
    return contents !== undefined;
  }

  #keepThread(): boolean {
    const main = this.#main;
    const thread = threadIn(main.element);
    if (!thread) return false;
    for (const body of thread.bodies) main.keep(body);
    for (const line of thread.bylines) main.keepWhole(line);
    // The specifications of a product may follow its questions and answers.
    main.removeAll(this.#isOffer ? thread.trimmings : [...thread.trimmings, ...thread.notices]);
    main.remove(Mark.signature, () => true);
    main.element = thread.container ?? main.element;
    return true;
  }

  /** Drops the parts whose names suggest it. The weaker a name is, the more the shape of the part has to agree. */
  #dropNamed(): void {
    const [main, isOffer] = [this.#main, this.#isOffer];
    // A row or a definition belongs to its table or list, whatever its name.
    const removeSmall = (marks: number, test: (part: Element) => boolean) =>
      main.remove(
        marks,
        (part) => this.#isSmall(part) && test(part) && !hasCode(part) && !/^(tr|dd)$/.test(part.name),
        MAX_DROPPED_SHARE,
      );
    const isRemark = (part: Element) =>
      part.size < MAX_REMARK_SIZE && !hasPrice(part) && !isRunningText(part) && !DATE.test(textOf(part));

    main.remove(Mark.comments, isCommentSection, 1 - MIN_ARTICLE_PROSE / (main.element.prose + 1));
    if (isOffer) main.remove(Mark.carousel, hasPrice);
    // A class such as `hidden` is found on stale states and notices, but also on tabs that have no other markup.
    // Those have paragraphs, whose prose is three times their size.
    main.remove(
      Mark.unseen,
      (part) => !part.has(Hint.panel) && part.prose <= 2 * part.size,
      isOffer ? 1 : MAX_DROPPED_SHARE,
    );
    removeSmall(Mark.around, (part) => !(isPlainText(part) && isRunningText(part)) && !isValue(part));
    removeSmall(
      Mark.layout,
      (part) =>
        isLayoutOnly(part) &&
        (isOffer || !hasSentence(part)) &&
        !isValue(part) &&
        !(hasPrice(part) && (!isOffer || isTier(part))),
    );
    // The tags of one text lead to its neighbors. On an index, they tell its items apart.
    const tags = main.partsWith(Mark.about, (part) => /tags/.test(part.attribute("class") ?? ""));
    if (tags.length >= MIN_INDEX_TEASERS / 2 && this.#kind !== "article") for (const list of tags) main.keepWhole(list);
    removeSmall(
      Mark.about,
      (part) =>
        !hasPrice(part) &&
        !isPlainText(part) &&
        !isByline(part) &&
        !isName(part) &&
        (!hasMark(part, Mark.post) || !part.isBlock || isCommentSection(part)),
    );
    // The article number and the rating of a product are among its values.
    if (!this.#isProduct && this.#items.length === 0 && this.#areFew(main.partsWith(Mark.values, () => true)))
      removeSmall(
        Mark.values,
        (part) => isRemark(part) && !isBareText(part) && (this.#kind === "article" || !isRating(part)),
      );
    // The name of an item may share a box with its rating.
    const hasFacts = (part: Element) =>
      hasPrice(part) || (isOffer ? isRating(part) : this.#items.length > 0 && isTeaser(part));
    removeSmall(Mark.reviews, (part) => !hasFacts(part) && (this.#isProduct || !isRunningText(part)));
    const links = main.partsWith(Mark.links, (part) => !hasPrice(part) && isLinkList(part, true));
    if (sumOf(links, "size") < MAX_DROPPED_SHARE * main.element.size) main.removeAll(links);
    main.remove(Mark.state, (part) => part.size < MAX_REMARK_SIZE && isStatus(part), MAX_ASIDE_SHARE);
  }

  /** Drops what leads to other pages, unless the page is an index of them. */
  #dropOtherPages(): void {
    const [main, isOffer, product] = [this.#main, this.#isOffer, this.#product];
    // A page that declares an article and has the prose of one is no index, however many links follow it.
    const isArticle = this.#kind === "article" && main.element.prose > MIN_ARTICLE_PROSE;
    const runs = cardRunsIn(main.element, isOffer ? "anywhere" : "after the text");
    // Many cards that have no heading over them are the list that the text introduces.
    const isUntitled = (run: Element) => (firstWith(run, Mark.heading)?.linkSize ?? 0) > 0;
    const isIndex = runs.every(isUntitled) && sumOf(runs, "size") >= MAX_ASIDE_SHARE * main.element.size;
    const priced = runs.filter(hasPrice);
    // A page that declares no product is a catalog if its first price is in a card, or if the cards are much of it.
    const isCatalog = priced.some((run) => lineage(main.price).has(run)) || !this.#areFew(priced);
    if (isOffer) main.removeAll(this.#isProduct ? runs : isCatalog ? [] : priced, MAX_MARKED_SHARE);
    else if (main.element.prose - sumOf(runs, "prose") > MIN_ARTICLE_PROSE && (isArticle || !isIndex))
      main.removeAll(runs, isArticle ? MAX_DROPPED_SHARE : MAX_CARD_SHARE);
    const teasers = partsHolding(main.element, Mark.heading, (part) => !main.keeps(part) && isTeaser(part));
    const areAddition = teasers.length < MIN_INDEX_TEASERS && this.#areFew(teasers);
    // One linked heading without a picture starts a section.
    const isSingle = teasers.length === 1 && !holdsMark(teasers[0], Mark.image);
    if ((isArticle || areAddition) && !isSingle) main.removeAll(teasers, isArticle ? MAX_CARD_SHARE : MAX_ASIDE_SHARE);
    main.removeAll(partsHolding(main.element, Mark.link, isPointer));
    if (main.element.prose > MIN_ARTICLE_PROSE) main.removeAll(biographiesIn(main.element), MAX_ASIDE_SHARE / 2);
    main.narrow();
    // Links with prices are the items of a list of products, unless the page is about one product. A price keeps its name.
    const aroundPrice = lineage(product?.priceLine);
    const isOwn = (part: Element) =>
      aroundPrice.has(part) || (product && (isLabelledValue(part) || isLabelledValue(part.parent as Element)));
    const namesPrice = (part: Element) =>
      (part.parent as Element).size < MAX_REMARK_SIZE && !hasPrice(part) && hasPrice(part.parent as Element);
    const isList = (part: Element) =>
      isLinkList(part) && !main.keeps(part) && !namesPrice(part) && !isOwn(part) && (isOffer || !hasPrice(part));
    if (linkShare(main.element) < MAX_TEXT_LINK_SHARE || isArticle)
      main.removeAll(menusIn(main.element, isList), MAX_ASIDE_SHARE);
  }
}
