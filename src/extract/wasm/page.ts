import { Bytes } from "./bytes";

/** The settings for the current page, and what the scanner has found out about it. */
@unmanaged
class Page {
  /** With `hashesText`, a hash of the text between the tags so far. */
  textDigest: u64;
  /** The raw link through which the page forwards, or -1. */
  forward: i32;
  assets: bool;
  detail: bool;
  wording: bool;
  facts: bool;
  hashesText: bool;
  xml: bool;
  /** The body is an SVG file. */
  svg: bool;
  /** The scanner is in an element with `data-sitetrie-ignore`. */
  ignoring: bool;
  /** A `<noscript>` is open. In the head, what it holds, such as a tracking pixel, does not end the head. */
  inNoscript: bool;
  hasRefresh: bool;
  /** The first refresh is in a `<noscript>`. */
  refreshesWithoutScripts: bool;
  hasScript: bool;
  /** The page has a link that takes a user to another page. */
  hasNavigation: bool;
  hasTitle: bool;
  /** The head has ended, for a browser that runs scripts. */
  pastHead: bool;
  /** A limit was reached, and links were left out. */
  overflow: bool;
}

// The state is at fixed addresses, which compile to constants.
export const page = changetype<Page>(memory.data(offsetof<Page>(), 8));
/** The title as written. JavaScript decodes it. */
export const title = changetype<Bytes>(memory.data(offsetof<Bytes>()));
/** The last text that JavaScript passed in. */
export const reply = changetype<Bytes>(memory.data(offsetof<Bytes>()));

/** The order must match `SYNTAXES` in ../parsers/scanner.ts. */
export enum Syntax {
  Html = 0,
  Xhtml = 1,
  Svg = 2,
  Css = 3,
}

export function resetPage(syntax: Syntax, assets: bool, detail: bool, wording: bool, facts: bool): void {
  memory.fill(changetype<usize>(page), 0, offsetof<Page>());
  page.assets = assets;
  page.detail = detail;
  page.wording = wording;
  page.facts = facts;
  page.svg = syntax === Syntax.Svg;
  page.xml = syntax === Syntax.Xhtml || page.svg;
  page.forward = -1;
  title.release();
  reply.release();
}
