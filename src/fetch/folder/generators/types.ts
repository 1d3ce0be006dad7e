import type { Heading, MarkdownLink } from "../../../extract/parsers/markdown/scan.js";
import type { Data } from "./config/data.js";

/** Where a file is published. Routes are decoded paths from the root of the host, so they include the base path. */
export interface Placement {
  /** The page's relative URLs start from here. */
  readonly route: string;
  /** The generator leaves the page out, as it does a draft or a partial. */
  readonly isHidden?: boolean;
  /** No page can show the file either, as none shows a translation whose language is switched off. */
  readonly isUnused?: boolean;
  /** The route of the home page in this page's language, and the content folders of its language and version. */
  readonly home?: string;
  readonly folders?: readonly string[];
}

export interface Page extends Placement {
  /** The path in the repository by which the generator finds the file, which may be a symlink. */
  readonly path: string;
  readonly matter: Data | undefined;
}

/** Places a file by its path below a content folder. It returns undefined for a file that is no page. */
export type Router = (name: string, matter: Data | undefined, path: string) => Placement | undefined;

/** A link that stays on the site. */
export interface Reference {
  /** Decoded, and without the query and the fragment. */
  readonly path: string;
  /** The element or the template tag that holds it. A link in Markdown's own syntax has none. */
  readonly tag: string | undefined;
  readonly embedded: boolean;
  /** The file that has the link. It differs from the page's if it is a partial. */
  readonly file: string;
  /** Where it is in that file. The entry of a menu has none. */
  readonly offset?: number;
  /** Where its target starts in that file. */
  readonly start?: number;
}

export type Target =
  /** If `isOpaque`, the page is made from this file, but its anchors cannot be read there. */
  | { readonly kind: "file"; readonly path: string; readonly isOpaque?: boolean }
  /** The path is a route if it starts with a slash, and otherwise that of a file. */
  | { readonly kind: "missing"; readonly path: string }
  /** The link leads to another site, or to a part of the host that this site does not fill. */
  | { readonly kind: "outside"; readonly cause?: string }
  /** `cause` completes the sentence "The link is not checked because …". */
  | { readonly kind: "unchecked"; readonly cause?: string };

export const OUTSIDE: Target = { kind: "outside" };
export const unchecked = (cause: string): Target => ({ kind: "unchecked", cause });
export const REWRITTEN = unchecked("the site's own code may rewrite the link");

/** Five links, and three in four of their kind, show what a site's own code does with that kind. */
export const isHabit = (count: number, total: number): boolean => count >= Math.max(5, total * 0.75);

/** What may add anchors in a build: whether a page has it, its name, and the form of those anchors if that is known. */
export type Adder = readonly [isPresent: unknown, name: string, form?: Pick<RegExp, "test">];

/** How a generator reads Markdown. */
export interface Rules {
  resolve(link: Reference, page: Page): Target;
  /** Names what may make a link that is only a fragment lead to another page. */
  movesFragment?(link: Reference, page: Page): string | false;
  /** The first gives a heading its anchor. Other versions may use the others, so a link to those is not checked. */
  readonly slugs: readonly ((heading: Pick<Heading, "text" | "typeset" | "source">) => string)[];
  /** What stands before the number of a repeated anchor. The default is "-". */
  readonly separator?: string;
  /** `{#id}` is only text. */
  readonly hasNoIds?: boolean;
  /** A heading of the first level gets no anchor. */
  readonly hasNoTitleId?: boolean;
  /** The anchors that a page has besides those of its headings and elements. */
  anchors?(text: string, path: string): string[];
  /** The texts that get an anchor as a heading does, and are numbered with the headings. */
  terms?(text: string): string[];
  /** What may add anchors to a page with this text, which lacks its code and includes. */
  adders(text: string, path: string): Adder[];
  /** Matches the bare URLs that become links. By default they are those that GitHub links. */
  readonly autolinks?: RegExp;
  /** A definition may follow a line of text. */
  readonly hasLooseDefinitions?: boolean;
  /** The target of an inline link may have spaces without angle brackets. */
  readonly hasSpacedTargets?: boolean;
  /** Whether a template tag in this text may write a definition. By default any may. */
  mayDefine?(text: string): boolean;
  /** A plugin gives a meaning to references that have no definition. */
  readonly resolvesReferences?: boolean;
  /** Resolves such a reference as it is written. `pageWith` finds a page of the site that has an anchor. */
  reference?(written: string, pageWith: (anchor: string) => string | undefined): Target;
  isMdx?(path: string, matter: Data | undefined): boolean;
  /** Turns the generator's own syntax into Markdown of the same length. */
  mask?(text: string): string;
  /** Matches the links that Markdown does not see, as the group `url`, in a `tag` or in one of the generator's `own`. */
  readonly links?: RegExp;
  /** The keys of the front matter below which each `link` is one of the page, as if it were in an element `tag`. */
  readonly matterLinks?: { readonly keys: readonly string[]; readonly tag?: string };
  /** Reads a link that has template tags. A tag that stays needs a build, unless the URL `isLiteral`. */
  expand?(written: string, page: Page, tag?: string): { url: string; tag?: string; isLiteral?: boolean } | undefined;
  /** Matches an include, with the groups `name` and, for some lines or a region, `part` or the texts `after` and `until`. */
  readonly include?: RegExp;
  /** Returns the templates of HTML that a text calls, each with the arguments that it makes links of. */
  callsIn?(text: string): { path: string; links: MarkdownLink[] }[];
  /** An included file is read as Markdown whatever its ending. */
  readonly includesAnyText?: boolean;
  /** The files that every page includes. */
  readonly appended?: readonly string[];
  /** The paths that the included file may have. By default it is relative to the file that includes it. */
  includePaths?(name: string, from: string, statement: string): string[];
}
