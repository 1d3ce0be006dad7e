import { addTo } from "../../../util/collections.js";
import { type Dialect, PLACEHOLDER, type Rule } from "./parse.js";

export interface Match {
  readonly rule: Rule;
  /** The rule's destination with its placeholders filled in. */
  readonly to: string;
}

/** The rules for one path, by what they require of the query: a name with its value, a name, or nothing. */
class QueryIndex {
  readonly #rules = new Map<string, Rule[]>();

  /** A rule is filed under the value that the fewest rules so far require. */
  add(rule: Rule): void {
    const keys = rule.query.flatMap(([name, value]) => (value[0] === ":" ? [] : `${name}=${value}`));
    const sizeOf = (key: string): number => this.#rules.get(key)?.length ?? 0;
    addTo(this.#rules, keys.sort((a, b) => sizeOf(a) - sizeOf(b))[0] ?? rule.query[0]?.[0] ?? "", rule);
  }

  *candidates(parameters: URLSearchParams): Generator<readonly Rule[]> {
    yield this.#rules.get("") ?? [];
    for (const [name, value] of parameters)
      for (const key of [name, `${name}=${value}`]) yield this.#rules.get(key) ?? [];
  }
}

/** A node in a trie of path segments. The trie only narrows the rules down, and each rule's pattern then decides. */
class Branch {
  /** The key of a segment with a placeholder is "/", which no literal segment can be. */
  readonly children = new Map<string, Branch>();
  /** The rules whose source ends here. */
  readonly rules = new QueryIndex();
  /** The rules whose next segment has the splat, by the text before it. */
  readonly splats = new Map<string, QueryIndex>();
  longestPrefix = -1;
}

const segmentsOf = (path: string): string[] => path.split("/").filter((segment) => segment !== "");

/** Finds the first rule that matches a URL, without trying the rules for other paths or queries. */
export class RuleMatcher {
  readonly #root = new Branch();
  readonly #dialect: Dialect;
  readonly #patterns = new Map<Rule, RegExp>();
  readonly #positions: ReadonlyMap<Rule, number>;

  constructor(rules: readonly Rule[], dialect: Dialect) {
    this.#dialect = dialect;
    this.#positions = new Map(rules.map((rule, at) => [rule, at]));
    for (const rule of rules) this.#insert(rule);
  }

  /** `query` is empty, or starts with its `?`. */
  match(path: string, query: string): Match | undefined {
    const parameters = new URLSearchParams(query);
    let best: Match | undefined;
    for (const rules of this.#candidates(segmentsOf(path), parameters)) {
      for (const rule of rules) {
        if (best && Number(this.#positions.get(best.rule)) < Number(this.#positions.get(rule))) break;
        const values = this.#capture(rule, path, parameters);
        if (values) best = { rule, to: rule.to.replace(PLACEHOLDER, (whole, name) => values.get(name) ?? whole) };
      }
    }
    return best;
  }

  #insert(rule: Rule): void {
    let branch = this.#root;
    for (const segment of segmentsOf(rule.from)) {
      if (segment.includes("*")) {
        const prefix = segment.slice(0, segment.indexOf("*"));
        const rules = branch.splats.get(prefix) ?? new QueryIndex();
        branch.splats.set(prefix, rules);
        branch.longestPrefix = Math.max(branch.longestPrefix, prefix.length);
        rules.add(rule);
        return;
      }
      const key = segment.search(PLACEHOLDER) < 0 ? segment : "/";
      const child = branch.children.get(key) ?? new Branch();
      branch.children.set(key, child);
      branch = child;
    }
    branch.rules.add(rule);
  }

  *#candidates(segments: readonly string[], parameters: URLSearchParams): Generator<readonly Rule[]> {
    let branches = [this.#root];
    for (let depth = 0; branches.length > 0; depth++) {
      const segment = segments[depth] ?? "";
      for (const { rules, splats, longestPrefix } of branches) {
        if (depth === segments.length) yield* rules.candidates(parameters);
        for (let end = Math.min(segment.length, longestPrefix); end >= 0; end--) {
          yield* splats.get(segment.slice(0, end))?.candidates(parameters) ?? [];
        }
      }
      if (depth === segments.length) return;
      branches = branches.flatMap(({ children }) => [segment, "/"].flatMap((key) => children.get(key) ?? []));
    }
  }

  /** Returns the value of each placeholder, if the rule matches. */
  #capture(rule: Rule, path: string, parameters: URLSearchParams): Map<string, string> | undefined {
    if (rule.query.length > 0 && rule.query.length !== parameters.size) return undefined;
    if (rule.query.some(([name, value]) => !parameters.has(name, value[0] === ":" ? undefined : value)))
      return undefined;
    const pattern = this.#patterns.get(rule) ?? patternOf(rule.from, this.#dialect);
    this.#patterns.set(rule, pattern);
    const found = pattern.exec(path);
    if (!found) return undefined;
    const names = [...rule.from.matchAll(/:([a-z]\w*)|\*/gi)].map(([, name = "splat"]) => name);
    const values = new Map(names.map((name, at) => [name, found[at + 1] ?? ""]));
    for (const [name, value] of rule.query) {
      if (value[0] === ":")
        values.set(value.slice(1), encodeURIComponent(parameters.get(name) ?? "").replaceAll("%2F", "/"));
    }
    return values;
  }
}

function patternOf(from: string, dialect: Dialect): RegExp {
  const escaped = from.replace(/[.+?^${}()|[\]\\]/g, "\\$&").replace(PLACEHOLDER, "([^/]+)");
  if (dialect === "cloudflare") return new RegExp(`^${escaped.replace("*", "(.*)")}$`);
  // Netlify ignores a trailing slash, so `/news/*` also matches `/news`.
  const source = escaped.replace(/\/$/, "").replace(/\/?\*/, (splat) => (splat === "*" ? "(.*)" : "(?:/(.*))?"));
  return new RegExp(`^${source}/?$`);
}
