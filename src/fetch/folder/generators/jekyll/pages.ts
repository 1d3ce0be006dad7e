// Where Jekyll publishes the pages, posts and collections of a site.
import { posix } from "node:path";
import { MARKDOWN_FILE } from "../../../../options/folders.js";
import { memoized } from "../../../../util/collections.js";
import { squeezed } from "../../../../util/text.js";
import { at, type Data, entriesOf, listOf, textOf, textsOf } from "../config/data.js";
import { below, joinPath, joinRoute, MEDIA, matchGlobs, stemOf } from "../paths.js";
import type { Site } from "../site/index.js";
import type { Router } from "../types.js";
import { slugify } from "./liquid.js";

const STYLES: Data = {
  date: "/:categories/:year/:month/:day/:title:output_ext",
  pretty: "/:categories/:year/:month/:day/:title/",
  ordinal: "/:categories/:year/:y_day/:title:output_ext",
  weekdate: "/:categories/:year/W:week/:short_day/:title:output_ext",
  none: "/:categories/:title:output_ext",
};
const ZONED = /\d:\d\d.*([-+]\d\d:?\d\d|Z|UTC)$/;
const POST = /^(\d{2,4})-(\d\d?)-(\d\d?)-(.*)$/;
/** Without front matter, these files of the root only become pages if `include` names them. */
const META_FILE =
  /^(readme|license|licence|copying|code_of_conduct|contributing|issue_template|pull_request_template)$/i;

/** Returns the day of a time with an offset in the site's time zone. Any other date stays as it is. */
function inTimeZone(date: string, timeZone: string | undefined): string {
  if (!timeZone || !ZONED.test(date)) return date;
  try {
    return new Date(date).toLocaleDateString("sv", { timeZone }).replace(/^\D.*/, date);
  } catch {
    return date;
  }
}

interface Entry {
  readonly type: string;
  /** It is in no collection. The type does not show that, because a collection may be named "pages". */
  readonly isPlain: boolean;
  value(key: string): unknown;
}

export interface Pages {
  /** The folder that holds the collections. */
  readonly collections: string;
  /** The posts by the names that `post_url` takes. */
  readonly posts: ReadonlyMap<string, string>;
  /** The pages by their files. `value` reads the front matter, and then the `defaults` of the config. */
  readonly entries: ReadonlyMap<string, Entry>;
}

/** `uses` says whether the site has a plugin, by its name without "jekyll-". */
export function publishPages(site: Site, config: unknown, source: string, uses: (name: string) => boolean): Pages {
  const collections = joinPath(source, site.setting(at(config, "collections_dir"), ""));
  const style = site.setting(at(config, "permalink"), "date");
  const postPattern = textOf(STYLES[style]) ?? style;
  const suffix = postPattern.endsWith("/") ? "/" : postPattern.endsWith(":output_ext") ? ":output_ext" : "";
  const globs = (key: string): string[] => textsOf(at(config, key)).flatMap((glob) => [glob, `${glob}/**`]);
  const [isExcluded, isIncluded] = [
    matchGlobs([...globs("exclude"), "vendor/{bundle,cache,gems,ruby}/**", "Gemfile*"]),
    matchGlobs(globs("include")),
  ];
  // `include` lets a name through at any depth.
  const isSpecial = (name: string): boolean => /^[_.#~]/.test(name) && !isIncluded(name);
  const isLeftOut = (name: string): boolean =>
    (name.split("/").some(isSpecial) || isExcluded(name)) && !isIncluded(name);
  site.otherPages = /\.(html?|txt|xml|json|js|adoc|asciidoc|textile|rst|haml|slim)$/;
  const posts = new Map<string, string>();
  const redirects: [route: string, path: string][] = [];
  const entries = new Map<string, Entry>();
  // The longest path decides, then a scope with a type, and then the last.
  const defaults = listOf(at(config, "defaults"))
    .map((one) => {
      const path = (textOf(at(one, "scope", "path")) ?? "").replace(/^\.?\/|^\.$/, "");
      const holds = path.includes("*") ? matchGlobs([path, `${path}/**`]) : (name: string) => name.startsWith(path);
      const type = textOf(at(one, "scope", "type"))?.replace(/^(page|post|draft)$/, "$1s");
      return { type, values: at(one, "values"), holds, rank: 2 * path.length + (type ? 1 : 0) };
    })
    .sort((a, b) => a.rank - b.rank);

  const mayReadRedirects = memoized<boolean, void>(() => {
    const near = [
      ...Array.from(site.files.entries(source), ([path]) => path),
      ...["_layouts", "_includes"].flatMap((name) => [...site.walk(joinPath(source, name))]),
    ];
    const isTemplate = (path: string): boolean => !MEDIA.test(path) && site.text(path).includes(".redirect_from");
    return !!(at(config, "theme") ?? at(config, "remote_theme")) || site.plugins.size > 0 || near.some(isTemplate);
  });

  const routerFor =
    (collection?: string, options?: unknown, categories: string[] = []): Router =>
    (name, matter, path) => {
      const [stem, type, isPlain] = [stemOf(name), collection ?? "pages", collection === undefined];
      const [isPost, year, month = "", day = "", rest] = (!isPlain && POST.exec(posix.basename(stem))) || [];
      const isBare = !matter && isPlain && MARKDOWN_FILE.test(name);
      const hasIndex = (): boolean => ["md", "html"].some((one) => site.has(joinPath(path, "..", `index.${one}`)));
      const isReadme = isBare && /(^|\/)readme$/i.test(stem) && uses("readme-index") && !hasIndex();
      const isPage =
        isReadme || (isBare && uses("optional-front-matter") && (!META_FILE.test(stem) || isIncluded(name)));
      if (type === "posts" ? !isPost : !matter && !isPage) return undefined;
      if (type === "posts")
        for (const key of [posix.basename(stem), stem, joinPath(...categories, stem)]) posts.set(key, path);
      const names = [below(source, path), below(collections, path)];
      const applying = defaults.filter((one) => (one.type ?? type) === type && names.some(one.holds));
      const value = (key: string): unknown =>
        matter?.[key] ?? applying.map(({ values }) => at(values, key)).findLast((one) => one !== undefined);
      if (!entries.has(path)) entries.set(path, { type, isPlain, value });
      const kept = /\.(txt|xml|json|js)$/.exec(name)?.[0];
      const isIndex = isReadme || /(^|\/)index$/.test(stem);
      const ofPage = isIndex && !kept ? "/:path/" : `/:path/:basename${kept ?? suffix}`;
      const usual = isPlain ? ofPage : type === "posts" ? postPattern : `/:collection/:path${suffix}`;
      const pattern = textOf(value("permalink") ?? at(options, "permalink")) ?? usual;
      const written = inTimeZone(textOf(matter?.date) ?? "", textOf(at(config, "timezone")));
      const date = /^(\d{4})-(\d\d?)-(\d\d?)/.exec(written)?.slice(1) ?? (isPost ? [year, month, day] : []);
      const title = textOf(value("slug")) ?? rest ?? posix.basename(stem);
      const named = [value("category"), value("categories")].flatMap((one, at) =>
        typeof one === "string" && at > 0 ? one.split(/\s+/) : textsOf(one),
      );
      const all = [...new Set([...categories, ...named].map((one) => one.toLowerCase()))];
      const values: Data = {
        ...{ collection: type, output_ext: kept ?? ".html", basename: posix.basename(stem), year: date[0] },
        ...{ month: date[1]?.padStart(2, "0"), day: date[2]?.padStart(2, "0"), short_year: date[0]?.slice(2) },
        ...{ i_month: date[1]?.replace(/^0/, ""), i_day: date[2]?.replace(/^0/, "") },
        path: isPlain ? posix.dirname(stem) : stem,
        name: slugify(posix.basename(stem)).toLowerCase(),
        title: slugify(title, /[^\p{L}\p{M}\p{Nd}._~!$&'()+,;=@]+/gu),
        slug: slugify(title).toLowerCase(),
        categories: all.join("/"),
        slugified_categories: all.map((one) => slugify(one)).join("/"),
      };
      const filled = pattern.replace(/:([a-z]+(?:_[a-z]+)?)/g, (token, key: string) => textOf(values[key]) ?? token);
      // The date of a post with a time of day depends on the time zone of the build, unless the config names one.
      const isZoned = /:day/.test(pattern) && ZONED.test(written);
      if (filled.includes(":") && site.has(path)) site.mayMatch(joinRoute(site.home, filled));
      else if (isZoned)
        site.mayPublish(site.home, `.*\\d/${slugify(title).replaceAll("-", ".")}(/|\\.html)?`, "another time zone");
      const isHidden = value("published") === false || (!isPlain && type !== "posts" && at(options, "output") !== true);
      for (const from of isHidden ? [] : textsOf(value("redirect_from")).map((one) => joinRoute(site.home, one)))
        if (uses("redirect-from")) redirects.push([from, path]);
        else if (mayReadRedirects()) site.mayMatch(from, "a theme that reads `redirect_from`");
      return { route: joinRoute(site.home, filled), isHidden };
    };

  const postsOptions = at(config, "collections", "posts");
  const isCopied = (folder: string, name: string): boolean =>
    !((MARKDOWN_FILE.test(name) || site.otherPages.test(name)) && site.matterOf(joinPath(folder, name)));
  site.addPages(joinPath(collections, "_posts"), routerFor("posts", postsOptions));
  for (const [type, options] of entriesOf(at(config, "collections")).filter(([name]) => name !== "posts")) {
    const folder = joinPath(collections, `_${type}`);
    site.addPages(folder, routerFor(type, options), (path) => isSpecial(posix.basename(path)));
    if (at(options, "output") !== true) continue;
    // The collection's permalink also places its other files.
    const pattern = (textOf(at(options, "permalink")) ?? "/:collection/:path").replace(":collection", type);
    const [start, token] = pattern.split(/(?=:)/);
    if (/^:path\/?$/.test(token)) site.copy(folder, joinRoute(site.home, start, "/"), (name) => isCopied(folder, name));
    else {
      const names = new Set(Array.from(site.walk(folder), (path) => squeezed(posix.basename(path))));
      const test = (route: string): boolean =>
        /\.(?!html$|md$)\w+$/.test(route) && names.has(squeezed(posix.basename(route)));
      site.possible.set({ test }, "a file of a collection");
    }
  }
  site.addPages(source, routerFor(), (path) => {
    const name = below(source, path);
    // The folders above a `_posts` are categories.
    if (name.endsWith("/_posts") && !isLeftOut(posix.dirname(name)))
      site.addPages(path, routerFor("posts", postsOptions, posix.dirname(name).split("/")));
    // A page may include such a file by a name that is computed.
    if (/(^|\/)_[^/]*\.md$/.test(name) && isLeftOut(name)) site.addHidden(path);
    return isLeftOut(name);
  });
  site.addHidden(joinPath(collections, "_drafts"));
  site.copy(source, site.home, (name) => !isLeftOut(name) && isCopied(source, name));
  // A page takes the place of a redirect.
  for (const [route, path] of redirects) site.publish(route, path, !site.pages.has(path));
  return { collections, posts, entries };
}
