// The sections whose headings say that they are not about the page's subject.

import { type Element, isElement, isHeading, isWords, labelOf, type Node, neighbor } from "../tree.js";
import { linksFace } from "./cards.js";
import { holdsMark, Mark } from "./markup.js";
import { firstWith, linkShare, MAX_ASIDE_SHARE, MIN_MENU_LINK_SHARE, partsHolding } from "./measures.js";
import { hasPictures } from "./menus.js";
import { hasFewLinks, isRunningText, MIN_TEXT_SIZE } from "./shapes.js";

type SectionKind = "recommended" | "latest" | "related" | "author" | "customers" | "reviews";
type Sections = Record<SectionKind, Element[]>;

/** English comes first. German, French, Spanish, Portuguese, Italian, Dutch, Polish, Russian and CJK follow. */
const TITLES: readonly (readonly [SectionKind, readonly string[]])[] = [
  [
    "recommended",
    [
      "^(\\w+ )?(related|similar|recommended|sponsored) (blog )?(posts|articles|stories|products|items|reads|threads)$",
      "^.{0,40}\\b(also (like|love|enjoy|viewed|bought|be interested)|recently viewed|bought together)\\b",
      "^((read|up) next|keep (reading|exploring)|leave a (reply|comment))\\b",
      "^(ähnliche|verwandte|empfohlene) (beiträge|artikel|produkte)$|auch (gefallen|interessieren)\\W*$|^kunden kauften auch|^zuletzt angesehen",
      "^(articles|produits) (similaires|connexes|associés|recommandés)$|^vous (aimerez|pourriez) (aussi|également|aimer)|^[àa] lire (aussi|également)",
      "^(artículos|artigos|entradas|posts|produc?tos) (relacionad[oa]s|similares|recomendad[oa]s)$|(puede|podría) (interesar|gustar)\\W*$|^você também pode gostar",
      "^(articoli|prodotti) (correlati|simili|consigliati)$|^(ti )?potrebber?o? (anche )?(interessar|piacer)",
      "^(gerelateerde|vergelijkbare) (berichten|artikelen|producten)$|^(podobne|powiązane|polecane) (wpisy|artykuły|produkty)$",
      "^(похожие|рекомендуемые) (записи|статьи|товары)$|^читайте также|^вам (также )?может понравиться",
      "^(関連|おすすめの?)(記事|商品)$|^(相关|相關|推荐|推薦)(文章|商品|产品|產品|阅读|推荐)$|^猜你喜[欢歡]$|^(관련|추천) ?(글|기사|상품)$",
    ],
  ],
  [
    "latest",
    [
      "^(\\w+ )?(recent|latest|popular|trending|featured|more|other) (blog )?(posts|articles|stories|news|products|reads)\\b",
      "^(neueste|beliebte|weitere) (beiträge|artikel)$|^(derniers articles|articles récents)$|^(entradas recientes|(artigos|posts) recentes)$",
      "^(articoli recenti|recente berichten|ostatnie wpisy|свежие записи|(最新|人気)の?記事|(最新|热门)文章|최근 ?글)$",
    ],
  ],
  [
    "related",
    [
      "^(\\S+ ){0,2}(related|similar|recommended|you m(ay|ight)|more (from|on|in|like|to|about)|also (see|read)|read (more|also))\\b",
      "^(\\S+ ){0,2}((explore|discover) more|continue reading|featured|latest|recent|popular|trending|from (our|the) blog)\\b",
      "^(complete the look|people also|customers who (viewed|bought))\\b",
    ],
  ],
  [
    "author",
    [
      "^((about|meet) (the|this|your) authors?|written by)\\b",
      "^(über (den|die) autor|à propos de l.auteur|(sobre|acerca de) ?(el|l|la|o|a) autor)",
    ],
  ],
  ["customers", ["^(customer reviews|kunden(bewertungen|rezensionen)|avis clients)$"]],
  [
    "reviews",
    [
      "^(\\d[\\d,.]* )?((customer|product|user|seller|verified|top) )?(ratings? (&|and) )?(reviews|feedback)\\b.{0,20}$|^customers say",
      "^((kunden)?(bewertungen|rezensionen)|avis( clients?)?|opiniones|valoraciones|avaliações|recensioni|отзывы)( \\(\\d+\\))?$",
    ],
  ],
];

/** A title alone does not show that a section is not content, so its markup has to agree. */
function hasShape(kind: SectionKind, part: Element): boolean {
  // "Written by Ann Miller" without a biography says who wrote the page.
  if (kind === "author") return part.size >= MIN_TEXT_SIZE && holdsMark(part, Mark.image | Mark.link);
  // Without ratings, authors or controls, "Reviews" heads what the press has said.
  if (kind === "customers" || kind === "reviews")
    return holdsMark(part, Mark.reviews | Mark.values | Mark.author | Mark.button | Mark.control | Mark.image);
  // Without cards or a form, the text under "Cats also love boxes" is the page's own.
  if (linksFace(part) || holdsMark(part, Mark.control) || hasPictures(part)) return true;
  return part.linkSize > 0 ? !isRunningText(part) : part.size < MIN_TEXT_SIZE && !holdsMark(part, Mark.reference);
}

let patterns: (readonly [SectionKind, RegExp])[] | undefined;

function kindOfTitle(heading: Element): SectionKind | undefined {
  patterns ??= TITLES.map(([kind, sources]) => [kind, new RegExp(sources.join("|"))]);
  const text = labelOf(heading)?.toLowerCase() ?? "";
  return patterns.find(([, pattern]) => pattern.test(text))?.[0];
}

/** It looks among this many siblings, which keeps the cost linear. */
const MAX_SIBLINGS = 500;

const firstPartOf = ({ children }: Element): Node | undefined =>
  children.find((node, at) => at > MAX_SIBLINGS || (isElement(node) ? node.size > 0 : isWords(node)));

function nextPartAfter(heading: Element): Element | undefined {
  const { children } = heading.parent as Element;
  const next = children.length > MAX_SIBLINGS ? undefined : neighbor(children, children.indexOf(heading), 1);
  return next !== undefined && isElement(next) ? next : undefined;
}

/** The label over a list of links is shorter than this. */
const MAX_LABEL_SIZE = 40;

/** Adds the small boxes of links whose titles are not marked up as headings. */
function addLabelled(parent: Element, sections: Sections, maxSize: number): void {
  for (const box of parent.children) {
    if (!isElement(box) || box.linkSize === 0 || box.linkSize === box.size) continue;
    const first =
      box.size < maxSize && (!hasFewLinks(box) || holdsMark(box, Mark.image)) ? firstPartOf(box) : undefined;
    const isLabel = first !== undefined && isElement(first) && first.linkSize === 0 && first.size < MAX_LABEL_SIZE;
    const kind = isLabel && !holdsMark(first, Mark.heading) ? kindOfTitle(first) : undefined;
    if (kind === "recommended" || kind === "latest") sections[kind].push(box);
    else if (box.name !== "p") addLabelled(box, sections, maxSize);
  }
}

/** Returns each such section, with its wrappers. A section starts with its heading, and has no other of the same rank. */
export function titledSectionsIn(root: Element): Sections {
  const sections: Sections = { recommended: [], latest: [], related: [], author: [], customers: [], reviews: [] };
  for (const heading of partsHolding(root, Mark.heading, isHeading)) {
    const kind = kindOfTitle(heading);
    if (!kind) continue;
    const isOther = (other: Element) =>
      other.name <= heading.name && other.linkSize === 0 && kindOfTitle(other) !== kind;
    // Without a wrapper, the section is the heading and the links after it.
    const next = kind === "author" ? undefined : nextPartAfter(heading);
    if (next?.isBlock && linkShare(next) > MIN_MENU_LINK_SHARE) sections[kind].push(heading, next);
    let box = heading;
    while (box.parent && box.parent !== root && firstPartOf(box.parent) === box) {
      if (firstWith(box.parent, Mark.heading, isOther)) break;
      box = box.parent;
      if (box.size > heading.size && hasShape(kind, box)) sections[kind].push(box);
    }
    // A section with nothing but its heading waits for a script.
    if (box !== heading && box.size === heading.size) sections[kind].push(box);
  }
  addLabelled(root, sections, MAX_ASIDE_SHARE * root.size);
  return sections;
}
