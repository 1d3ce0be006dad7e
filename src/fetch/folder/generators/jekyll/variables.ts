// The values of Liquid's variables in the links of a Jekyll site.
import { memoized } from "../../../../util/collections.js";
import { at, textOf } from "../config/data.js";
import { joinPath } from "../paths.js";
import type { Site } from "../site/index.js";
import { type Page, type Rules, type Target, unchecked } from "../types.js";
import { AS_ARGUMENT, assignmentsIn, BASE, definitionsIn, evaluate, originsIn, render } from "./liquid.js";
import type { Pages } from "./pages.js";

const LINK_TAG = /^\/?\{%-?\s*(link|post_url)\s+([^{}]*?)\s*-?%\}/;
const DEFINED_IN_LOOP: Target = { kind: "outside", cause: "a loop defines the reference as a URL of another site" };
const MAY_BE_DEFINED = unchecked("an include or a loop may define the reference");
/** This stands for the URL of each page in a loop. They are all there, so only what comes before it can be wrong. */
const ANY_PAGE = "/\x01";
const MAX_ASSIGNMENT_DEPTH = 4;

/** Returns the texts that a key has at any depth. An alias of YAML may repeat a value, or hold itself. */
function valuesAt(data: unknown, key: string): string[] {
  const all = new Set([data]);
  for (const one of all) if (typeof one === "object") for (const child of Object.values(one ?? {})) all.add(child);
  return [...all].flatMap((one) => textOf(at(one, key)) || []);
}

export function variableRules(
  site: Site,
  config: unknown,
  entries: Pages["entries"],
  { data, includes }: Record<"data" | "includes", string>,
): Pick<Rules, "expand" | "reference"> {
  const assignments = memoized((path) => assignmentsIn(site.text(path)));
  const origins = memoized((path) => originsIn(site.text(path)));
  const dataAt = memoized((stem) =>
    site.read(["yml", "yaml", "json"].map((ending) => `${stem}.${ending}`).find((path) => site.has(path)) ?? stem),
  );

  /** Returns one value that stands for all that a key has in the items of a loop, if their verdicts are the same. */
  const loopValue = memoized((expression): string | undefined => {
    const [origin, key] = expression.split(" ");
    const [, name, file] = origin.split(".");
    if (name === "github") return "https://github.com/{{}}";
    const isPages =
      /^(posts|(html_)?pages|categories|tags)$/.test(name) || at(config, "collections", name, "output") === true;
    if (name !== "data" || !file) return isPages && key === "url" ? ANY_PAGE : undefined;
    const urls = valuesAt(dataAt(joinPath(data, file)), key);
    return urls.every((url) => /^https?:\/\/[\w.-]+/.test(url))
      ? urls[0]?.replace(/(?<=\/\/[\w.-]+)(\/.*)?$/, "/{{}}")
      : undefined;
  });

  function variableOf(name: string, page: Page, depth = 0): string | undefined {
    const [owner, key, ...keys] = name.split(".");
    if (name === "site.baseurl" || name === "site.github.url") return BASE;
    if (name === "site.url") return "";
    if (name === "site.github.repository_url")
      return textOf(at(config, "repository"))?.replace(/^/, "https://github.com/");
    if (name === "page.url") return page.route.slice(site.home.length - 1);
    if (owner === "page" && key) return textOf(at(entries.get(page.path)?.value(key), ...keys));
    if (owner === "site" && key === "data") {
      const values = keys.map((_, end) =>
        at(dataAt(joinPath(data, ...keys.slice(0, end + 1))), ...keys.slice(end + 1)),
      );
      return values.map(textOf).find((value) => value !== undefined);
    }
    if (owner === "site" && key) return textOf(at(config, key, ...keys));
    const origin = origins(page.path).get(owner);
    const inLoop = origin && key && loopValue(`${origin} ${keys.at(-1) ?? key}`);
    if (inLoop) return inLoop;
    const expression = depth < MAX_ASSIGNMENT_DEPTH ? assignments(page.path).get(name) : undefined;
    return expression && evaluate(expression, (one) => variableOf(one, page, depth + 1));
  }

  /** Matches the labels that a loop in any page or include defines as URLs of other sites. */
  const externalLabels = memoized<RegExp, void>(() => {
    const texts = [...new Set([...site.pages.keys(), ...site.walk(includes)])].map((path) => site.text(path));
    const isExternal = (url: string): boolean =>
      /^https?:/.test(render(url, (name) => variableOf(name, site.menuPage)));
    const labels = texts.flatMap(definitionsIn).flatMap(({ label, url }) => (isExternal(url) ? label : []));
    return new RegExp(`^(?:${[...new Set(labels)].join("|")})$`, "i");
  });

  return {
    expand(text, page, element) {
      const made = element?.startsWith(AS_ARGUMENT) && element.slice(AS_ARGUMENT.length);
      const written = render(made || text, (name) => (made && /^include\./.test(name) ? text : variableOf(name, page)));
      const hasBase = written.startsWith(BASE);
      const rest = written.slice(hasBase ? 1 : 0);
      const url = rest === ANY_PAGE ? page.route.slice(site.home.length - 1) : rest;
      if (url.includes(BASE) || url.includes(ANY_PAGE[1])) return undefined;
      const [tag, name, path] = LINK_TAG.exec(url) ?? [];
      if (tag) return { url: path + url.slice(tag.length), tag: `{${name}` };
      const isHome = url === "" || (hasBase && /^[#?]/.test(url));
      return { url: isHome ? `/${url}` : url, tag: hasBase ? "{base" : "a" };
    },
    reference(written) {
      const [, text, label] = /^\[(.*)\]\[(.*)\]$/s.exec(written) ?? [];
      return externalLabels().test((label || text).replace(/\s+/g, " ")) ? DEFINED_IN_LOOP : MAY_BE_DEFINED;
    },
  };
}
