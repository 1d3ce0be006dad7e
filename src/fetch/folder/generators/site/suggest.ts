import { posix } from "node:path";
import { Nearest, nameOf } from "../../../../url/near.js";
import { groupBy } from "../../../../util/collections.js";
import { joinPath } from "../paths.js";
import type { Site } from "./index.js";

/** Returns a function that finds the route of which a missing one is a misspelling. Both lack their first slash. */
export function routeSuggester(sites: readonly Site[]): (path: string) => string | undefined {
  const pages = sites.flatMap(({ pages }) => [...pages.values()].filter(({ isHidden }) => !isHidden));
  const byFolder = groupBy(new Set(pages.map(({ route }) => route)), (route) => posix.dirname(route));
  return (path) => {
    const nearest = new Nearest<string>(posix.basename(path).replace(/\.html$/, ""), "file");
    for (const route of byFolder.get(posix.dirname(`/${path}`)) ?? []) {
      const name = posix.basename(route, ".html");
      const ending = path.endsWith(".html") ? "" : ".html";
      nearest.offer(nameOf(name), (ending && route.endsWith(ending) ? route.slice(0, -ending.length) : route).slice(1));
    }
    return nearest.best !== undefined && joinPath(nearest.best) !== path ? nearest.best : undefined;
  };
}
