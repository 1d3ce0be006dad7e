// The host's redirects that a template writes, as `layouts/index.redirects` usually does.
import { at, listOf, textOf } from "../config/data.js";
import { joinRoute } from "../paths.js";
import type { Site } from "../site/index.js";
import type { Content } from "./content.js";

const SOURCE = "a redirect that a template writes";

/** A literal line is a rule. A line with a computed part, or a parameter of a page, only names possible routes. */
export function addRedirects(site: Site, content: Content, template: string): void {
  for (const line of template.match(/^[ \t]*\/.*/gm) ?? []) {
    const [from] = line
      .trim()
      .replace(/\{\{[^{}]*\}\}/g, ":part")
      .split(/\s/);
    if (!line.includes("{{")) site.host.written.push(line);
    else if (/^\/[^:*]/.test(from)) site.mayMatch(from, SOURCE);
  }
  for (const key of new Set(Array.from(template.matchAll(/(?<![sS]ite)\.Params\.(\w+)/g), ([, name]) => name)))
    for (const { path, route } of site.pages.values())
      for (const rule of listOf(content.entries.get(path)?.value(key))) {
        const from = textOf(at(rule, "from") ?? rule);
        if (from) site.mayMatch(from[0] === "/" ? from : joinRoute(route, from), SOURCE);
      }
}
