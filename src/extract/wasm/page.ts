import { Bytes } from "./bytes";

/** The settings for the current page, and what the scanner has found out about it. */
@unmanaged
class Page {
  /** The raw link through which the page forwards, or -1. */
  forward: i32;
  assets: bool;
  detail: bool;
  wording: bool;
  facts: bool;
  xml: bool;
  /** The scanner is in an element with `data-sitetrie-ignore`. */
  ignoring: bool;
  hasRefresh: bool;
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
export const page = changetype<Page>(memory.data(offsetof<Page>(), 4));
/** The title as written. JavaScript decodes it. */
export const title = changetype<Bytes>(memory.data(offsetof<Bytes>()));
/** The last text that JavaScript passed in. */
export const reply = changetype<Bytes>(memory.data(offsetof<Bytes>()));

export function resetPage(assets: bool, detail: bool, wording: bool, facts: bool, xml: bool): void {
  memory.fill(changetype<usize>(page), 0, offsetof<Page>());
  page.assets = assets;
  page.detail = detail;
  page.wording = wording;
  page.facts = facts;
  page.xml = xml;
  page.forward = -1;
  title.release();
  reply.release();
}
