// What the layouts, shortcodes and render hooks of a Hugo site write.
import { posix } from "node:path";
import { groupBy, memoized } from "../../../../util/collections.js";
import { textOf, textsOf } from "../config/data.js";
import {
  ANY_ID,
  computedIds,
  type Form,
  hasComputedHeading,
  idsWritten,
  madeOf,
  type Template,
  withCallees,
  withoutComments,
} from "../markdown/templates.js";
import { below, joinPath } from "../paths.js";
import type { Site } from "../site/index.js";
import type { Project } from "./project.js";
import { type Entry, urlize } from "./routes.js";

const CALL = /\{\{[<%]\s*(\w[\w./-]*)((?:(?!\{\{).)*?)[>%]\}\}/gs;
const TAG = /\{\{[<%]\s*(?:(\/)\s*)?(\w[\w./-]*)/g;
const ARGUMENT = /(?:([\w-]+)=)?(?:"((?:\\.|[^"\\])*)"|`([^`]*)`|([^\s"`]+))/g;
const PARTIAL = /\b(?:partial(?:Cached|s\.Include(?:Cached)?)?\s+|template\s+(?="_?partials\/))(?:"([^"]+)"|[($.])/g;
/** These shortcodes, of Hugo and of the usual themes, write no anchor of their own. */
const PLAIN_SHORTCODE =
  /^((rel)?ref|figure|highlight|youtube|vimeo|param|qr|alert|note|notice|hint|callout|warning|caution|details)$/i;
/** The ids of Docsy's tabs are numbered, and no author links to them. */
const PLAIN_IN_DOCSY = /^(tab|tabpane|card|cardpane|pageinfo|imgproc|comment|conditional-text)$/;
/** A template with one of these shows text that is not its own, or has a script. */
const SHOWS_MORE = /\.Content\b|RenderShortcodes|[rR]eadFile|GetRemote|<script/;
const WRITES_IDS = /^[ \t]*#+ |\.Attributes|"id"/m;
/** Without one of these, a template only has its arguments to make an id of. */
const READS_DATA = /\.(Data|Pages|RegularPages|GetPage)\b|(Page|[sS]ite)\.Param|get(JSON|CSV)|esources\.|\b(i18n|T) /;
/** Matches a call other than a link's, with any text of one line between its tags, which may be a title. */
const CALL_WITH_TEXT = /\{\{[<%](?!\s*(?:rel)?ref\b)(?:(?!\{\{).)*?[>%]\}\}(?:\s*[^\s{][^\n{]*\n?(?=\{\{[<%] ?\/))?/gs;
const MARKDOWNIFY = /(?<![\w$.])([$.][\w.]*)\s*\|\s*markdownify|markdownify\s+([$.][\w.]*)/g;
/** Stands for the text between the tags of a shortcode. */
const innerOf = (name: string): string => `<${name}>`;
const TEMPLATE_FILE = /(^|\/)[^./]+(\.html)?\.html$|(shortcodes|partials)\/|\.redir(ects)?$/;
/** The value of a variable is looked for this many characters before its use. */
const MAX_LOOK_BACK = 4000;
const NAMES = {
  home: ["home", "index", "list"],
  section: ["section", "list"],
  taxonomy: ["taxonomy", "terms", "list"],
  term: ["term", "taxonomy", "list"],
  page: ["page", "single"],
};

/** The calls of one shortcode on a page, each with its arguments by name or by position. */
interface Use {
  readonly name: string;
  readonly template: Template | undefined;
  readonly calls: readonly ReadonlyMap<string, string>[];
}

export class Layouts {
  readonly #anchorize: (text: string) => string;
  readonly #isPlain: (shortcode: string) => boolean;
  /** The files by their paths below `layouts`, without an extension and the underscores of newer versions. */
  readonly #paths = new Map<string, string>();
  readonly #textOf: (path: string) => string;
  /** Takes names with a line break between them. */
  readonly #template = memoized((names): Template => {
    const found = names.split("\n").flatMap((name) => this.#paths.get(name) ?? []);
    return withCallees(found, this.#textOf, (text) => this.#partialsOf(text));
  });
  readonly #layout = memoized((names) => {
    const { text, isPartly } = this.#template(names);
    // A partial whose name is computed may be any.
    const partials = [...this.#paths.keys()].filter((name) => isPartly && name.startsWith("partials/"));
    const ids = new Set(idsWritten(text + this.#template(partials.join("\n")).text));
    return { ids: [...ids], hasMore: hasComputedHeading(text) };
  });

  constructor(site: Site, project: Project, anchorize: (text: string) => string) {
    this.#anchorize = anchorize;
    this.#isPlain = (name) => PLAIN_SHORTCODE.test(name) || (project.hasDocsy && PLAIN_IN_DOCSY.test(name));
    this.#textOf = memoized((path) => withoutComments(site.text(path)));
    for (const { source, prefix } of [...project.mounts("layouts"), ...project.themeMounts("layouts")]) {
      // Templates for other output formats, such as `single.json`, do not write the page.
      const files = [...site.walk(source)].filter((path) => TEMPLATE_FILE.test(path));
      for (const path of files.sort((a, b) => Number(b.endsWith(".html")) - Number(a.endsWith(".html")))) {
        const name = /\.redir(ects)?$/.test(path)
          ? "_redirects"
          : joinPath(prefix, below(source, path))
              .replace(/^_default\/|\.[^/]*$/g, "")
              .replace(/(^|\/)_(?=partials|shortcodes|markup)/, "$1");
        // A section may have shortcodes of its own.
        const key = name.replace(/^(?!partials\/).*\/(?=shortcodes\/)/, "");
        if (!this.#paths.has(key)) this.#paths.set(key, path);
      }
    }
  }

  shortcode(name: string): Template | undefined {
    const key = [name, name.toLowerCase()].map((one) => `shortcodes/${one}`).find((one) => this.#paths.has(one));
    return key === undefined ? undefined : this.#template(key);
  }

  /** Returns the render hook of a page's section, or else of the site. */
  hook(kind: string, entry?: Entry): Template | undefined {
    const names = this.#foldersOf(entry).map((folder) => joinPath(folder, `markup/render-${kind}`));
    const name = names.find((one) => this.#paths.has(one));
    return name === undefined ? undefined : this.#template(name);
  }

  /** Returns the template of the host's `_redirects`, which is empty if there is none. */
  redirects(): string {
    return this.#template("_redirects").text;
  }

  /** The shortcodes that show the page or the file that their argument names. */
  includers(): string[] {
    return [...this.#paths].flatMap(([name, path]) => {
      const text = name.startsWith("shortcodes/") ? this.#textOf(path) : "";
      const showsPage = /\.GetPage\b/.test(text) && /\.(RenderShortcodes|Content|RawContent)\b/.test(text);
      const showsFile = /[rR]eadFile/.test(text) && /markdownify|RenderString|safeHTML/.test(text);
      return (showsPage || showsFile) && /\.Get\s/.test(text) && !/\brange\b/.test(text)
        ? below("shortcodes", name)
        : [];
    });
  }

  has(entry: Entry | undefined): boolean {
    return !!entry && !this.#namesFor(entry).split("\n").includes("");
  }

  /** Returns the ids that a page's layout and the shortcodes in its text are known to write. */
  ids(text: string, entry: Entry | undefined): string[] {
    const uses = this.#usesIn(text);
    const written = uses.flatMap((use) =>
      idsWritten(use.template?.text ?? "", (expression, offset) => this.#valuesOf(expression, offset, use, uses)),
    );
    return [...written, ...(entry ? this.#layout(this.#namesFor(entry)).ids : [])];
  }

  /** Returns the forms of the other ids that they may write. */
  possibleIds(text: string, entry: Entry | undefined): Form[] {
    const uses = this.#usesIn(text);
    // Shortcodes hand their arguments to each other.
    const given = madeOf([...(text.match(CALL_WITH_TEXT) ?? []), ...uses.map((use) => use.template?.text)].join());
    const closed = new Set(Array.from(text.matchAll(TAG), ([, isEnd, name]) => isEnd && name));
    const forms = uses.flatMap(({ name, template }): Form[] => {
      if (!template && this.#isPlain(name)) return [];
      // A shortcode with an end tag is a box around text of the page.
      if (!template) return [closed.has(name) ? given : ANY_ID];
      if (template.isPartly || SHOWS_MORE.test(template.text)) return [ANY_ID];
      const form = WRITES_IDS.test(template.text) ? ANY_ID : computedIds(template.text);
      const own = READS_DATA.test(template.text) ? ANY_ID : given;
      return [{ test: (id) => form.test(id) && own.test(id) }];
    });
    if (!entry) return forms;
    const names = this.#namesFor(entry);
    // The computed ids in a layout that serves all pages are those of menus and the like.
    const [name] = names.split("\n");
    const isSpecial = entry.value("layout") !== undefined || entry.kind === "home" || name.includes("/");
    if (this.#layout(names).hasMore) return [ANY_ID];
    return isSpecial ? [...forms, computedIds(this.#textOf(this.#paths.get(name) ?? ""))] : forms;
  }

  /** Whether a shortcode in a text may write the definition of a reference. Only those with `%` write Markdown. */
  mayDefine(text: string): boolean {
    return this.#usesIn(text.replaceAll("{{<", "")).some(({ name, template }) =>
      template
        ? template.isPartly || /\]:|Content\b|RenderShortcodes|[rR]eadFile|GetRemote/.test(template.text)
        : !this.#isPlain(name),
    );
  }

  /** Returns the ranges of a text that its shortcodes pass to `markdownify`, which renders them as the home page. */
  markdownified(text: string): [number, number][] {
    const uses = this.#usesIn(text);
    const names = uses.flatMap((use) =>
      Array.from(use.template?.text.matchAll(MARKDOWNIFY) ?? []).flatMap(({ 1: piped, 2: given, index }) =>
        this.#valuesOf(piped ?? given, index, use, uses),
      ),
    );
    const [inner, open] = [new Set(names), new Map<string, number>()];
    return Array.from(inner.size > 0 ? text.matchAll(TAG) : []).flatMap(
      ({ 1: isEnd, 2: name, index }): [number, number][] => {
        if (!isEnd) open.set(name, index);
        return isEnd && inner.has(innerOf(name)) ? [[open.get(name) ?? index, index]] : [];
      },
    );
  }

  #partialsOf(text: string): (string | undefined)[] {
    return Array.from(text.matchAll(PARTIAL), ([, name]) => name?.replace(/^_?partials\/|\.[^/]*$/g, ""))
      .filter((name) => !text.includes(`partials/${name}`) || this.#paths.has(`partials/${name}`))
      .map((name) => this.#paths.get(`partials/${name}`));
  }

  /** The folders below `layouts` in which Hugo looks, with the nearest first. */
  #foldersOf(entry: Entry | undefined): string[] {
    const names = [textOf(entry?.value("type")) ?? entry?.names[0] ?? "", ...(entry?.names.slice(1) ?? [])];
    return [...names.map((_, at) => names.slice(0, names.length - at).join("/")), ""];
  }

  /** Names a page's base template and its layout. */
  #namesFor(entry: Entry): string {
    const folders = [...this.#foldersOf(entry).slice(0, -1), entry.kind, ""];
    const own = textsOf(entry.value("layout"));
    const usual = [...(entry.kind === "page" ? [] : entry.names.slice(0, 1)), ...NAMES[entry.kind], "all"];
    const first = (names: string[]): string | undefined =>
      folders.flatMap((folder) => names.map((name) => posix.join(folder, name))).find((name) => this.#paths.has(name));
    const bases = [...own, ...usual].flatMap((name) => [`${name}-baseof`, `baseof.${name}`]);
    return [first(own) ?? first(usual), first([...bases, "baseof"])].join("\n");
  }

  #usesIn(text: string): Use[] {
    return Array.from(
      groupBy(text.matchAll(CALL), ([, name]) => name),
      ([name, calls]) => ({
        name,
        template: this.shortcode(name),
        calls: calls.map(
          ([, , given]) =>
            new Map(Array.from(given.matchAll(ARGUMENT), ([, key, a, b, c], at) => [key ?? String(at), a ?? b ?? c])),
        ),
      }),
    );
  }

  /** Follows an expression back to the arguments of a page's shortcodes. It returns nothing if it cannot. */
  #valuesOf(expression: string, offset: number, use: Use, uses: Use[], depth = 0): string[] {
    const start = Math.max(0, offset - MAX_LOOK_BACK);
    const text = use.template?.text.slice(start, offset) ?? "";
    const source = expression.trim().replace(/^\(([^()]*(?:\([^()]*\)[^()]*)*)\)$/, "$1");
    const follow = (found: RegExpExecArray | undefined, from = use, shift = start): string[] =>
      found && depth < 8 ? this.#valuesOf(found[1], shift + found.index, from, uses, depth + 1) : [];
    const last = (pattern: string): RegExpExecArray | undefined => [...text.matchAll(new RegExp(pattern, "g"))].at(-1);
    const [, piped, after] = /^(.*)\|\s*(\w+)[^|()]*$/s.exec(source) ?? [];
    const [, before, given] = /^(\w+)\s+(.*)$/s.exec(source) ?? [];
    if (after ?? before) {
      const values = depth < 8 ? this.#valuesOf(piped ?? given, offset, use, uses, depth + 1) : [];
      const name = after ?? before;
      if (name === "anchorize") return values.map(this.#anchorize);
      if (name === "urlize" || name === "lower")
        return values.map((value) => (name === "lower" ? value : urlize(value)).toLowerCase());
      return /^(safe\w+|default|plainify|htmlEscape)$/.test(name) ? values : [];
    }
    const [, key] = /^\$?\.Get\s+"?([\w-]+)"?$/.exec(source) ?? [];
    if (key) return use.calls.flatMap((call) => call.get(key) ?? []);
    if (/^\$?\.Inner(Deindent)?$/.test(source)) return [innerOf(use.name)];
    if (source === ".") return follow(last("\\bwith\\s+([^{}]*?)-?\\}\\}"));
    if (/^\$\w+$/.test(source)) return follow(last(`\\${source}\\s*:?=([^{}]*?)-?\\}\\}`));
    // A field comes from a `dict`, which goes to a partial, or through the page's store to another shortcode.
    const field = /^\.\w+$/.test(source) && new RegExp(`(?<!Get )"${source.slice(1)}"\\s+(\\$\\w+|\\([^()]*\\))`, "g");
    return (field && depth < 3 ? uses : []).flatMap((other) =>
      Array.from(other.template?.text.matchAll(field as RegExp) ?? []).flatMap((found) => follow(found, other, 0)),
    );
  }
}
