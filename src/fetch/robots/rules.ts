/** An `Allow` or `Disallow` line, with its value as Latin-1 text. */
export interface RuleLine {
  readonly allow: boolean;
  readonly pattern: string;
}

interface Rule extends RuleLine {
  /** Of two rules that match, the higher wins: the longer, or `Allow` in a tie. */
  readonly rank: number;
  /** The text after each `*`. */
  readonly parts: readonly string[];
  readonly anchored: boolean;
}

/** The rules that share the text before their first `*`. */
interface Branch {
  readonly head: string;
  readonly rules: Rule[];
  /** The branch with the longest head that this one starts with. */
  parent?: Branch;
}

// An escape, or a character that may be written as one without changing the URL.
const SPELLING = /%[\da-f]{2}|[^\w.~:/?@!&()+,;=[\]-]/gi;
const UNRESERVED = /[\w.~-]/;

/** The rules of one group, matched by RFC 9309 section 2.2.2. */
export class RuleSet {
  readonly #branches: Branch[];

  constructor(lines: readonly RuleLine[]) {
    const byHead = new Map<string, Branch>();
    for (const { allow, pattern } of lines) {
      const anchored = pattern.endsWith("$");
      const [head, ...parts] = (anchored ? pattern.slice(0, -1) : pattern).split(/\*+/).map(oneSpelling);
      const length = parts.reduce((sum, part) => sum + 1 + part.length, head.length + Number(anchored));
      const branch = byHead.get(head) ?? { head, rules: [] };
      branch.rules.push({ allow, pattern, rank: 2 * length + Number(allow), parts, anchored });
      byHead.set(head, branch);
    }
    this.#branches = [...byHead.values()].sort((a, b) => (a.head < b.head ? -1 : 1));
    let before: Branch | undefined;
    for (const branch of this.#branches) {
      while (before && !branch.head.startsWith(before.head)) before = before.parent;
      branch.parent = before;
      branch.rules.sort((a, b) => b.rank - a.rank);
      before = branch;
    }
  }

  /** The pattern of the `Disallow` line that bars this path and query, if one does. */
  barring(target: string): string | undefined {
    if (this.#branches.length === 0 || target === "/robots.txt") return undefined;
    const path = oneSpelling(target);
    let best: Rule | undefined;
    // Every head that the path starts with is this branch or one of its parents.
    for (let branch = this.#lastBranchUpTo(path); branch; branch = branch.parent) {
      if (!path.startsWith(branch.head)) continue;
      for (const rule of branch.rules) {
        if (best && rule.rank <= best.rank) break;
        if (matchesRest(rule, path, branch.head.length)) best = rule;
      }
    }
    return best && !best.allow ? best.pattern : undefined;
  }

  #lastBranchUpTo(path: string): Branch | undefined {
    let low = 0;
    for (let high = this.#branches.length; low < high; ) {
      const middle = (low + high) >>> 1;
      if (this.#branches[middle].head <= path) low = middle + 1;
      else high = middle;
    }
    return low > 0 ? this.#branches[low - 1] : undefined;
  }
}

/** The first place where a part fits is always as good as a later one, so nothing is ever tried twice. */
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

/** Unreserved characters plain, and all others that are no delimiter as `%XX`, so `%2A` in a rule is a real star. */
function oneSpelling(text: string): string {
  return text.replace(SPELLING, (found) => {
    if (found.length === 1) return `%${found.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
    const char = String.fromCharCode(Number.parseInt(found.slice(1), 16));
    return UNRESERVED.test(char) ? char : found.toUpperCase();
  });
}
