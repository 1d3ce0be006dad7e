// What the JSON-LD and the Open Graph tags of a page say that it is.

import { unescape as decodePercent } from "node:querystring";
import type { AssembledPage } from "../assemble/index.js";
import { LinkedData } from "../linked-data.js";

/** A theme and its plugins may each declare the product. The limit also bounds the work that references can cause. */
const MAX_DECLARATIONS = 8;

export interface Subject {
  readonly kind: "product" | "article" | "unknown";
  /** That of a product, and otherwise empty. */
  readonly description: string;
  /** The article numbers of a product. */
  readonly codes: readonly string[];
  readonly price: number | undefined;
}

/** A shorter article number could be any number on the page. */
const MIN_CODE_LENGTH = 5;

const NO_DETAILS = { description: "", codes: [], price: undefined };

/** Reads an amount with either separator, as in "1.299,00" or "1,299". */
export const amountOf = (text = ""): number | undefined =>
  Number.parseFloat(text.replace(/[.,\s](?=\d{3}(?!\d))/g, "").replace(",", ".")) || undefined;

function priceIn(metas: AssembledPage["metas"]): number | undefined {
  const meta = metas.find((meta) =>
    ["price", "product:price:amount", "og:price:amount"].some((key) => meta.includes(key)),
  );
  return amountOf(meta?.[meta.indexOf("content") + 1]);
}

/** Returns the one product in some JSON-LD, and undefined if it has none or several. */
function productIn(scripts: string[]): Subject | undefined {
  const data = new LinkedData(scripts, () => {});
  const type = data.count("ProductGroup") > 0 ? "ProductGroup" : "Product";
  if (data.count(type) === 0 || data.count(type) > MAX_DECLARATIONS) return undefined;
  if (new Set(data.values([type, "name"])).size > 1) return undefined;
  const first = (property: string) => data.values([type, property])[0] ?? "";
  const description = first("description");
  return {
    kind: "product",
    // BigCommerce's themes encode the description as they would a URL.
    description: description.includes(" ") ? description : decodePercent(description),
    codes: ["sku", "mpn", "gtin", "gtin13"].map(first).filter(({ length }) => length >= MIN_CODE_LENGTH),
    price: amountOf(data.values([type, "offers", "price"])[0]),
  };
}

/** Whether the meta tags declare one product, by Open Graph or as the microdata of a single offer. */
const declaresProduct = (metas: AssembledPage["metas"]): boolean =>
  metas.some((meta) => meta.includes("og:type") && (meta.includes("product") || meta.includes("og:product"))) ||
  metas.filter((meta) => meta.includes("itemprop") && meta.includes("priceCurrency")).length === 1;

export function subjectOf({ linkedData, metas }: AssembledPage): Subject {
  // Only a product's JSON-LD is parsed. For an article, the name of the type is enough.
  const scripts = linkedData.filter((script) => /Product(Group)?"/.test(script));
  const product = scripts.length > 0 ? productIn(scripts) : undefined;
  if (product) return product;
  if (scripts.length === 0 && declaresProduct(metas)) return { kind: "product", ...NO_DETAILS, price: priceIn(metas) };
  const isArticle = linkedData.some((script) => /"(\w*Article|BlogPosting)"/.test(script));
  return { kind: isArticle ? "article" : "unknown", ...NO_DETAILS };
}
