// The host's redirects, which keep old links alive.
import { unescape as percentDecoded } from "node:querystring";
import { placeholderOrigin } from "../../../../url/mounts.js";
import { memoized } from "../../../../util/collections.js";
import { RuleMatcher } from "../../hosting/match.js";
import { parseRedirects, parseTomlRedirects } from "../../hosting/parse.js";
import { compileRoutes } from "../../hosting/vercel-routes.js";
import { at, listOf, textsOf } from "../config/data.js";
import type { ProjectFiles } from "../config/project-files.js";
import { bareOf, joinPath, joinRoute } from "../paths.js";
import type { Target } from "../types.js";

const MAX_REDIRECTS = 5;
const ORIGIN = placeholderOrigin(0);
/** Matches a rule that is not for every path. */
const PARTIAL = /^\/[^:*(]/;
const SERVER_CONFIG = /\.conf$|(^|\/)(\.htaccess|Caddyfile|firebase\.json|staticwebapp\.config\.json)$/;
/** Matches the literal start of a rule's source in any of these, and what makes it a pattern. */
const SERVER_RULE =
  /^[ \t{]*(?:location +=|rewrite|redir|Redirect\w*(?: +\w+(?= ))?|RewriteRule|"(?:source|route)":) +"?\^?\/?(\w[\w/-]*(?:\.html)?)([(.:*])?/gm;
/** Netlify, Cloudflare and GitHub Pages redirect a folder's route to the one with a slash. */
const OF_REDIRECTING_HOST = /(^|\/)(netlify\.toml|_redirects|_headers|wrangler\.\w+|CNAME|\.nojekyll)$/;
const DEPLOYS_TO_PAGES =
  /actions\/deploy-pages|withastro\/action|actions-gh-pages|gh-pages -d|github-pages-deploy|wrangler.* pages|pages deploy/;
const HOST_FILE = [OF_REDIRECTING_HOST, SERVER_CONFIG, /vercel\.json$/];
/** These files of other hosts ask for that redirect. Caddy sends it unless `try_files` finds the index first. */
const ADDS_SLASH: readonly [file: RegExp, setting: RegExp][] = [
  [/\.json$/, /"trailingSlash": *(true|"always")/],
  [/Caddyfile$/, /^(?!.*try_files[^\n]*\/index\.html).*file_server/s],
  [/\.conf$/, /try_files(?![^;]*\$uri\/index)[^;]* \$uri\/ /],
];
const ruleFor = (from: string): string => `the host's rule for ${from}`;

type Routes = ProjectFiles & {
  readonly possible: Map<Pick<RegExp, "test">, string>;
  served(route: string): Target | undefined;
  mayMatch(route: string, source: string): void;
  readonly build: { mentions(pattern: RegExp): boolean };
};

export class HostRules {
  /** The lines of a `_redirects` that the build writes. */
  readonly written: string[] = [];
  hasConfig = false;
  /** The files in the folders that may have the host's config. */
  readonly #files: string[] = [];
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
        listOf(at(config, key)).flatMap((one) => textsOf(at(one, "source"))),
      );
      for (const from of rules.map((rule) => percentDecoded(rule.from)))
        if (PARTIAL.test(from)) site.mayMatch(from, ruleFor(from));
      const files = [folder, joinPath(folder, "nginx")].filter((one) => site.files.kind(one) === "folder");
      const paths = files.flatMap((one) => Array.from(site.files.entries(one), ([path]) => path));
      this.#files.push(...paths.filter((path) => HOST_FILE.some((one) => one.test(path))));
      for (const path of paths)
        for (const [, from, isOpen] of SERVER_CONFIG.test(path) ? site.text(path).matchAll(SERVER_RULE) : [])
          site.mayMatch(joinRoute(from) + (isOpen ? "*" : ""), `a rule in ${path}`);
      for (const source of routes) if (PARTIAL.test(source)) this.#addVercelRule(vercel, source);
      return rules.filter(({ from }) => /^\/[^:*]/.test(from));
    });
    this.#redirects = new RuleMatcher(redirects, "netlify");
  }

  /** Whether the repository shows that its host redirects the route of a folder to the one with a slash. */
  readonly addsSlash = memoized<boolean, void>(() => {
    const site = this.#site;
    const shows = (path: string): boolean =>
      OF_REDIRECTING_HOST.test(path) ||
      ADDS_SLASH.some(([file, setting]) => file.test(path) && setting.test(site.text(path)));
    return this.#files.some(shows) || site.build.mentions(DEPLOYS_TO_PAGES);
  });

  /** A source with a pattern, such as `/docs/:slug(one|two)`, only stands for the routes that it matches. */
  #addVercelRule(path: string, source: string): void {
    const data = { redirects: [{ source, destination: "/" }] };
    const rule = /[(*+?]/.test(source) ? compileRoutes({ path, data }).before.at(0) : undefined;
    const url = new URL(ORIGIN);
    // The host may first change the ending of a route.
    const test = (route: string): boolean =>
      [route, bareOf(route), `${bareOf(route)}/`].some((one) => rule?.match(one, url));
    if (rule) this.#site.possible.set({ test }, ruleFor(source));
    else this.#site.mayMatch(source, ruleFor(source));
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
