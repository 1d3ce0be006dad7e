import { SitetrieError } from "../core/errors.js";
import { HTML_TYPES } from "../core/media-types.js";
import { fieldSpecs } from "../core/rows.js";
import type { CrawlHooks } from "../crawl/job.js";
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

async function checkSelectors({ contentSelector, each, extract = {} }: OptionInput): Promise<void> {
  const specs = fieldSpecs(extract).filter(({ path }) => !path);
  if (specs.length === 0 && contentSelector === undefined && each === undefined) return;
  const { assertSelector } = await import("../content/selector.js");
  for (const { name, selector } of specs) assertSelector(`--extract ${name}`, selector, true);
  if (each !== undefined) assertSelector("--each", each);
  if (contentSelector !== undefined) assertSelector("--content-selector", contentSelector);
}
