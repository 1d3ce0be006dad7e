import { SitetrieError } from "../core/errors.js";
import { HTML_TYPES } from "../core/media-types.js";
import type { CrawlHooks } from "../crawl/job.js";
import { fieldSpecs } from "../options/fields.js";
import { inheritedOptions } from "../options/stored.js";
import type { OptionInput } from "../options/table.js";
import { storedInfo } from "../store/crawl-store.js";

/** Completes the options that say what is kept of each page, from the crawl file and from the options that imply them. */
export async function withContentOptions(given: OptionInput, { onPage }: CrawlHooks): Promise<OptionInput> {
  if (given.pageTypes && !onPage) {
    throw new SitetrieError(
      "BAD_OPTION",
      "pageTypes only applies to pages() and onPage. Use one, or remove pageTypes.",
    );
  }
  await checkSelectors(given);
  const stored = given.db === undefined ? undefined : storedInfo(given.db);
  return {
    ...(stored && inheritedOptions(stored)),
    ...(given.db !== undefined && given.contentSelector !== undefined && { content: true }),
    ...(onPage && { pageTypes: [...HTML_TYPES] }),
    ...given,
  };
}

async function checkSelectors({ contentSelector, extract = {}, click = [] }: OptionInput): Promise<void> {
  const selectors = fieldSpecs(extract).map(({ name, selector }) => [`--extract ${name}`, selector]);
  if (contentSelector !== undefined) selectors.push(["--content-selector", contentSelector]);
  selectors.push(...click.map((selector) => ["--click", selector]));
  for (const [option, selector] of selectors) (await import("../content/selector.js")).assertSelector(option, selector);
}
