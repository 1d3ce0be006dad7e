import { openForSearch } from "../api/search.js";
import { placeOf, sectionUrl } from "../content/sections.js";
import { SitetrieError } from "../core/errors.js";
import type { SearchResult, Site } from "../index.js";
import { printable, printableJson } from "../util/text.js";
import type { Call } from "./call.js";
import { restrainCompilerSoon } from "./compiler.js";
import { print } from "./terminal.js";

const FORMATS: Readonly<
  Record<string, (result: SearchResult, rank: number, site: Pick<Site, "displayUrl">) => string>
> = {
  text: ({ url, title, heading, anchor, snippet }, rank, site) => {
    const lines = [placeOf(title, heading), site.displayUrl(sectionUrl(url, anchor ?? undefined)), snippet];
    return `${rank > 0 ? "\n" : ""}${lines.filter(Boolean).map(printable).join("\n  ")}\n`;
  },
  jsonl: (result) => `${printableJson(result)}\n`,
};

export async function searchCommand({ args: [file, ...words], input, status, signal }: Call): Promise<number> {
  const { format = "text", limit, threads } = input;
  if (!Object.hasOwn(FORMATS, format)) {
    throw new SitetrieError("BAD_OPTION", `A search has no format ${JSON.stringify(format)}. Use text or jsonl.`);
  }
  restrainCompilerSoon("content");
  const site = openForSearch(file);
  try {
    if (!site.isFinished) status.note(`${file} is unfinished, so some pages are not searched.`);
    const text = words.join(" ");
    const results = await site.search(text, { limit, threads, signal });
    if (results.length === 0) status.note(`No page matches: ${text}`);
    await print(
      results.map((result, rank) => FORMATS[format](result, rank, site)),
      signal,
    );
    return 0;
  } finally {
    site.close();
  }
}
