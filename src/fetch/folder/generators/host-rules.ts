// The host's redirects, which keep old links alive.
import { unescape as percentDecoded } from "node:querystring";
import { placeholderOrigin } from "../../../url/mounts.js";
import { RuleMatcher } from "../hosting/match.js";
import { parseRedirects, parseTomlRedirects } from "../hosting/parse.js";
import { at, listOf } from "./data.js";
import { joinPath } from "./paths.js";
import type { ProjectFiles } from "./project-files.js";
import type { Target } from "./types.js";

const MAX_REDIRECTS = 5;
const ORIGIN = placeholderOrigin(0);

type Routes = ProjectFiles & {
  served(route: string): Target | undefined;
  mayMatch(route: string, source: string): void;
};

export class HostRules {
  /** The lines of a `_redirects` that the build writes. */
  readonly written: string[] = [];
  hasConfig = false;
  readonly #site: Routes;
  #redirects: RuleMatcher | undefined;

  constructor(site: Routes) {
    this.#site = site;
  }

  /** A rule for every path is that of an error page, and is left out. */
  read(folders: readonly string[]): void {
    const site = this.#site;
    const redirects = [...new Set(folders)].flatMap((folder) => {
      const [lines, netlify, vercel] = ["_redirects", "netlify.toml", "vercel.json"].map((one) =>
        joinPath(folder, one),
      );
      this.hasConfig ||= [lines, netlify, vercel].some((path) => site.has(path));
      const rules = [
        ...parseRedirects([site.text(lines), ...this.written].join("\n"), "netlify", ORIGIN, true).rules,
        ...parseTomlRedirects(at(site.read(netlify), "redirects"), ORIGIN).rules,
      ].filter(({ status }) => status < 400);
      const config = site.read(vercel);
      const routes = ["redirects", "rewrites"].flatMap((key) =>
        listOf(at(config, key)).map((one) => at(one, "source")),
      );
      for (const from of [...rules.map((rule) => percentDecoded(rule.from)), ...routes])
        if (typeof from === "string" && /^\/[^:*(]/.test(from)) site.mayMatch(from, `the host's rule for ${from}`);
      return rules.filter(({ from }) => /^\/[^:*]/.test(from));
    });
    this.#redirects = new RuleMatcher(redirects, "netlify");
  }

  /** Follows the redirects from a route that the site lacks, and returns what they are known to end at. */
  follow(route: string, hops = MAX_REDIRECTS): Target | undefined {
    const to = hops > 0 ? this.#redirects?.match(new URL(`${ORIGIN}/.${route}`).pathname, "")?.to : undefined;
    if (to === undefined) return undefined;
    if (to[0] !== "/") return { kind: "file", path: this.#site.configPath, isOpaque: true };
    const next = percentDecoded(to.replace(/[?#].*/, ""));
    const target = this.#site.served(next) ?? this.follow(next, hops - 1);
    // A rule's own fragment takes the place of the link's.
    return target?.kind === "file" && to.includes("#") ? { ...target, isOpaque: true } : target;
  }
}
