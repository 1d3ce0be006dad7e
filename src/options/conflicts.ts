import { SitetrieError } from "../core/errors.js";
import { flagOf, type OptionInput, optionsWhere } from "./table.js";

/** Throws if the options of a crawl cannot be used together. */
export function checkConflicts(input: OptionInput, { source, check }: { source: boolean; check: boolean }): void {
  function refuse(message: string): never {
    throw new SitetrieError("BAD_OPTION", message);
  }
  if (input.refresh && input.db === undefined)
    refuse("--refresh needs a stored crawl. Add --db FILE; the first run creates it.");
  if (input.order === "dfs" && input.depth !== undefined && input.depth !== Infinity) {
    refuse(
      "--depth cannot be used with --order dfs, where depth is not the minimum number of clicks. Use --max-pages, or crawl breadth-first.",
    );
  }
  if (input.responseTime && !input.facts) refuse("--response-time needs --facts, which measures it. Add --facts.");
  if (input.click?.length && !input.render) refuse("--click needs a browser. Add --render.");
  if (input.each !== undefined && Object.keys(input.extract ?? {}).length === 0)
    refuse(
      "--each needs the fields of a row. Add one, such as --extract name=h3, or --extract text=:scope for its text.",
    );
  if (input.http1 && input.http2) refuse("--http1 cannot be used with --http2. Remove one of them.");
  if (input.cookieFile !== undefined && input.cookies === false)
    refuse("--cookie-file cannot be used with --no-cookies. Remove one of them.");
  if (input.maxAge !== undefined && input.cache === undefined)
    refuse("--max-age only applies to a cache. Add --cache FILE, or remove --max-age.");
  for (const name of ["cache", "externalFragments"] as const) {
    if (input[name] && input.external === false)
      refuse(`${flagOf(name)} is for external links, but external is set to false. Remove one of them.`);
  }
  if (input.content && input.noDescend?.length)
    refuse("--no-descend leaves pages unread, so their content cannot be kept. Use --exclude instead.");
  for (const name of ["cache", "noDescend", "baseUrl"] as const) {
    if (source && input[name]?.length) refuse(`${name} cannot be used with source. Remove one of them.`);
  }
  if (source && check) refuse("A check cannot use a source, which provides links but no pages.");
  const { render, content, extract, facts } = input;
  const needsPages = { render, content, extract, facts, onPage: input.pageTypes };
  for (const [name, value] of Object.entries(needsPages)) {
    if (source && value)
      refuse(`${name} cannot be used with source, which provides links but no pages. Remove one of them.`);
  }
  if (input.cluster === undefined) {
    if (input.lease !== undefined) refuse("--lease only applies to a cluster. Add --cluster, or remove --lease.");
    return;
  }
  if (source) refuse("cluster cannot be used with a source, which workers cannot call. Remove one of them.");
  for (const name of optionsWhere((spec) => spec.worker === "locally")) {
    if (input[name] !== undefined)
      refuse(`With --cluster the workers make the requests. Give ${flagOf(name)} to "sitetrie worker".`);
  }
}

/** Returns the values of `--fail-on`, and throws for one that belongs to another command. */
export function failingKinds<Kind extends string>(given: readonly string[], kinds: readonly Kind[]): Kind[] {
  const other = given.find((kind) => kind !== "none" && !kinds.includes(kind as Kind));
  if (other === undefined) return kinds.filter((kind) => given.includes(kind));
  throw new SitetrieError("BAD_OPTION", `--fail-on must be one of ${kinds.join(", ")}, none, not "${other}".`);
}
