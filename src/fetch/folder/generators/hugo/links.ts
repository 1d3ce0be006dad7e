// Where a link of a Hugo site leads, after the render hook or the shortcode that it passes through.
import { posix } from "node:path";
import { memoized } from "../../../../util/collections.js";
import { at, textOf } from "../config/data.js";
import { joinPath, joinRoute } from "../paths.js";
import type { Site } from "../site/index.js";
import { type Page, type Reference, type Rules, type Target, unchecked } from "../types.js";
import { CONTENT_FILE, type Content } from "./content.js";
import type { Layouts } from "./layouts.js";
import type { Project } from "./project.js";

/** What a template does with a link. */
interface Rewriter {
  /** The text of a template that is not Hugo's own. */
  readonly custom?: string;
  /** Matches the paths for which it looks for a page. */
  readonly getsPages?: RegExp;
  readonly getsResources?: boolean;
  /** Matches the paths to which it adds the base path. */
  readonly addsBase?: RegExp;
  readonly addsPageToFragment?: boolean;
  /** It only puts the path after the address of another site. */
  readonly isExternal?: boolean;
}

const SITE_PARAMETER = /\{\{-?\s*[$.\w]{0,40}[sS]ite\.Params\.([\w.]+)\s*-?\}\}/g;
const IMAGE_HOOK: Rewriter = { getsResources: true };
const LINK_HOOK: Rewriter = { getsPages: /^/, getsResources: true, addsPageToFragment: true };

/** Tells that from the functions that the template calls, and from the endings and starts that it tests for. */
function readRewriter(text: string): Rewriter {
  const paths = /hasSuffix[^{}]{0,80}"\.md"/i.test(text) ? /\.md$/ : undefined;
  const [test, isNegated] = /(not\W+)?(?:strings\.)?hasPrefix[^{}()]{0,80}"\/"/i.exec(text) ?? [];
  const rooted = test === undefined ? undefined : isNegated ? /^[^/]/ : /^\//;
  return {
    custom: text,
    getsPages: /GetPage|\b(rel)?ref\s|\.(Rel)?Ref\s/.test(text) ? (rooted ?? paths ?? /^/) : undefined,
    getsResources: /resources\.(Get|Match)/i.test(text),
    // `relURL` leaves a path that starts with a slash as it is.
    addsBase: /\b(rel|abs)(Lang)?URL\b/.test(text)
      ? /Trim(Prefix|Left)\s+"\/"/.test(text)
        ? /^/
        : /^[^/]/
      : undefined,
    isExternal: /(href|src)="https?:\/\/[^"{]*\{\{/.test(text) && !/(href|src)=(?!"https?:)/.test(text),
    addsPageToFragment: /Page\w*\.(Rel)?Permalink/.test(text),
  };
}

export function linkRules(
  site: Site,
  project: Project,
  content: Content,
  layouts: Layouts,
): Pick<Rules, "resolve" | "movesFragment"> {
  const { config, isMultihost } = project;
  const goldmark = at(config, "markup", "goldmark");
  const isCanonified = at(config, "canonifyURLs") === true || at(config, "relativeURLs") === true;
  // By default, Hugo's own hooks only serve a site that lists its languages, even just one, and has them on one host.
  const hasHooksByDefault = project.languages.size > 0 && !isMultihost && !at(goldmark, "duplicateResourceFiles");
  const parameterOf = (tag: string, name: string): string => textOf(at(config, "params", ...name.split("."))) ?? tag;
  const read = memoized((text) => readRewriter(text.replace(SITE_PARAMETER, parameterOf)));
  const markdownified = memoized((file) => layouts.markdownified(site.text(file)));
  const isMarkdownified = ({ file, offset = 0 }: Reference): boolean =>
    markdownified(file).some(([start, end]) => offset > start && offset < end);

  site.changesPages = layouts.hook("heading") !== undefined;

  function rewriterOf({ tag, embedded }: Reference, page: Page): Rewriter | undefined {
    if (tag) {
      const own = layouts.shortcode(/^(?:shortcode |\{)(.*)/.exec(tag)?.[1] ?? "");
      return own ? read(own.text) : tag === "{figure" ? IMAGE_HOOK : undefined;
    }
    const kind = embedded ? "image" : "link";
    const hooks = at(goldmark, "renderHooks", kind);
    const mode = String(at(hooks, "useEmbedded") ?? at(hooks, "enableDefault") ?? "auto");
    const own = layouts.hook(kind, content.entries.get(page.path));
    if (own && mode !== "always") return read(own.text);
    if (project.findsPages && !embedded && mode !== "always") return { getsPages: /^/, getsResources: true };
    const isOn = mode === "auto" ? hasHooksByDefault : /always|fallback|true/.test(mode);
    return !isOn ? undefined : embedded ? IMAGE_HOOK : LINK_HOOK;
  }

  function resolve(link: Reference, page: Page): Target {
    const { path, tag } = link;
    // The links of an included page start from that page.
    const file = content.entries.has(link.file) ? link.file : page.path;
    const asFile = (ending = ""): Target => {
      const [own, top] = [posix.dirname(file), page.folders?.[0] ?? ""];
      const holds = (folder: string): boolean => site.files.kind(joinPath(folder, path.split("/")[0])) !== undefined;
      const isFromTop = path[0] === "/" || (path.includes("/") && !holds(own) && holds(top));
      return site.atFile(joinPath(isFromTop ? top : own, path) + ending);
    };
    if (tag === "{ref") {
      const found = content.getPage(path, file, true);
      if (found) return found;
      const isOlder = content.mayGetPage(path, file) || asFile().kind === "file";
      const doubt = site.uncertainty ?? (isOlder && "only some versions of Hugo find the page");
      const mount = !site.hasLost(joinPath(file, "..", path)) && content.absentMount;
      if (doubt || mount) return unchecked(doubt || String(mount));
      // The build may write the page's file, whose ending the link leaves out.
      const named = CONTENT_FILE.test(path) || path.endsWith("/") ? undefined : asFile(".md");
      return named?.kind === "unchecked" ? named : asFile();
    }
    const root = path[0] !== "/" ? "" : isMultihost ? page.home : isCanonified ? site.home : "";
    const asUrl = (): Target => site.atRoute(root ? joinRoute(root, path) : path, page);
    const rewriter = rewriterOf(link, page);
    if (rewriter?.isExternal) return { kind: "outside", cause: "a shortcode leads the link to another site" };
    // A theme that is not there may have a hook.
    if (!rewriter && (tag || !project.lacksHooks)) return asUrl();
    const { custom, getsPages, getsResources, addsBase } = rewriter ?? {};
    const asPage = content.getPage(path, file) ?? content.getPage(path, page.path);
    const asResource = (): Target | undefined => content.resourceAt(path, file) ?? content.resourceAt(path, page.path);
    // `markdownify` renders a text as if it were on the home page.
    const inContext = isMarkdownified(link) ? content.getPage(joinRoute(path), file) : asPage;
    const found = (getsPages?.test(path) && inContext) || (getsResources && asResource()) || asUrl();
    if (found.kind === "file") return found;
    const fromHome = site.served(joinRoute(page.home ?? site.home, path)) ?? site.served(joinRoute(site.home, path));
    if (fromHome && addsBase?.test(path)) return fromHome;
    // The hook of a theme often looks for an image among the static files too.
    const mayBeThemed = project.lacksHooks && link.embedded && custom === undefined;
    const isInDoubt =
      (custom !== undefined || !rewriter || mayBeThemed || inContext !== asPage) &&
      (asPage ||
        asResource() ||
        ((addsBase || mayBeThemed) && fromHome) ||
        content.mayGetPage(path, file) ||
        site.has(joinPath(file, "..", path)) ||
        // A hook may take a word, as in `[term](glossary)`, for a command.
        custom?.includes(`"${path}"`));
    if (isInDoubt) return unchecked(`${tag ? "a shortcode" : "a render hook"} may change the link`);
    const written = getsPages && found.kind === "missing" ? asFile(CONTENT_FILE.test(path) ? "" : ".md") : found;
    return written.kind === "unchecked" ? written : found;
  }

  return {
    resolve,
    movesFragment: (link, page) =>
      rewriterOf(link, page)?.addsPageToFragment === true &&
      isMarkdownified(link) &&
      "a shortcode's `markdownify`, with the render hook for links,",
  };
}
