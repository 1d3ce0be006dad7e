import { Bytes } from "./bytes";

/** What is wanted from the page, and what has been learnt of it. */
@unmanaged
class Page {
  assets: bool;
  detail: bool;
  xml: bool;
  hasScript: bool;
  /** It has a link that takes a visitor to another page. */
  leadsOn: bool;
  hasTitle: bool;
  /** A limit was reached, and links were left out. */
  overflow: bool;
}

// State lies at fixed addresses, which compile to constants.
export const page = changetype<Page>(memory.data(offsetof<Page>()));
/** As written: JavaScript decodes it. */
export const title = changetype<Bytes>(memory.data(offsetof<Bytes>()));
/** The last text that JavaScript handed in. */
export const reply = changetype<Bytes>(memory.data(offsetof<Bytes>()));

export function resetPage(assets: bool, detail: bool, xml: bool): void {
  memory.fill(changetype<usize>(page), 0, offsetof<Page>());
  page.assets = assets;
  page.detail = detail;
  page.xml = xml;
  title.release();
  reply.release();
}
