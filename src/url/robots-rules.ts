import { withoutRoute } from "./routes.js";

/** An `Allow` or `Disallow` line, with its value as Latin-1 text. */
export interface RuleLine {
  readonly allow: boolean;
  readonly pattern: string;
}

interface Rule extends RuleLine {
  /** Of two matching rules, the one with the higher rank wins. That is the longer one, or `Allow` in a tie. */
  readonly rank: number;
  /** The text after each `*`. */
  readonly parts: readonly string[];
  readonly anchored: boolean;
}

/** The rules that share the text before their first `*`. */
interface Branch {
  readonly prefix: string;
  readonly rules: Rule[];
  /** The branch with the longest prefix that this branch's prefix starts with. */
  parent?: Branch;
}

// This matches an escape, or a character that can be escaped without changing the URL.
const NEEDS_NORMALIZING = /%[\da-f]{2}|[^\w.~:/?@!&()+,;=[\]-]/gi;
const UNRESERVED = /[\w.~-]/;

/** The rules of one group, matched by RFC 9309 section 2.2.2. */
export class RuleSet {
  readonly #branches: Branch[];

  constructor(lines: readonly RuleLine[]) {
    const byPrefix = new Map<string, Branch>();
    for (const { allow, pattern } of lines) {
      const anchored = pattern.endsWith("$");
      const [prefix, ...parts] = (anchored ? pattern.slice(0, -1) : pattern).split(/\*+/).map(normalizeEscapes);
      const length = parts.reduce((sum, part) => sum + 1 + part.length, prefix.length + Number(anchored));
      const branch = byPrefix.get(prefix) ?? { prefix, rules: [] };
      branch.rules.push({ allow, pattern, rank: 2 * length + Number(allow), parts, anchored });
      byPrefix.set(prefix, branch);
    }
    this.#branches = [...byPrefix.values()].sort((a, b) => (a.prefix < b.prefix ? -1 : 1));
    let before: Branch | undefined;
    for (const branch of this.#branches) {
      while (before && !branch.prefix.startsWith(before.prefix)) before = before.parent;
      branch.parent = before;
      branch.rules.sort((a, b) => b.rank - a.rank);
      before = branch;
    }
  }

  /** Returns the pattern of the `Disallow` line that applies to this path and query, if there is one. */
  disallowingPattern(target: string): string | undefined {
    if (this.#branches.length === 0 || target === "/robots.txt") return undefined;
    const path = normalizeEscapes(withoutRoute(target));
    let best: Rule | undefined;
    // Every prefix that the path starts with belongs to this branch or one of its ancestors.
    for (let branch = this.#lastBranchUpTo(path); branch; branch = branch.parent) {
      if (!path.startsWith(branch.prefix)) continue;
      for (const rule of branch.rules) {
        if (best && rule.rank <= best.rank) break;
        if (matchesRest(rule, path, branch.prefix.length)) best = rule;
      }
    }
    return best && !best.allow ? best.pattern : undefined;
  }

  #lastBranchUpTo(path: string): Branch | undefined {
    let low = 0;
    for (let high = this.#branches.length; low < high; ) {
      const middle = (low + high) >>> 1;
      if (this.#branches[middle].prefix <= path) low = middle + 1;
      else high = middle;
    }
    return low > 0 ? this.#branches[low - 1] : undefined;
  }
}

/** Matches the wildcards without backtracking, because the first match of a part is always as good as a later one. */
function matchesRest({ parts, anchored }: Rule, path: string, from: number): boolean {
  let at = from;
  for (let i = 0; i < parts.length; i++) {
    const part = parts[i];
    if (anchored && i === parts.length - 1) return path.length - part.length >= at && path.endsWith(part);
    at = path.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  return !anchored || at === path.length;
}

/** Decodes unreserved characters and escapes all others except delimiters, so `%2A` in a rule is a literal star. */
function normalizeEscapes(text: string): string {
  return text.replace(NEEDS_NORMALIZING, (found) => {
    if (found.length === 1) return `%${found.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
    const char = String.fromCharCode(Number.parseInt(found.slice(1), 16));
    return UNRESERVED.test(char) ? char : found.toUpperCase();
  });
}
