import { lazyRequire } from "../util/lazy-require.js";

const re2 = lazyRequire<typeof import("re2js")>("re2js");

const MAX_WAYS_TO_MATCH = 1e8;
const TOKEN = /\/\*\*(?=\/|$)|\*\*+|\*|\{[^{}]*,[^{}]*\}|\[!?(?:\w-\w|\w)*\w-\w(?:\w-\w|\w)*\]|%[0-9a-f]{2}|./gisu;

/**
 * Returns a function that matches URLs against globs. A glob that starts with "/" is matched against the path and
 * query, and any other against the whole URL. Because of queries, these differ from file globs: `?` and `[]` are
 * literal, and a slash after the `?` does not end a segment.
 */
export function matchAny(globs: readonly string[]): (url: string) => boolean {
  const source = `^(?:${globs.map(translateWhole).join("|")})$`;
  const pattern = new RegExp(source, "s");
  // A glob may come from someone else's checkout. Where V8 could backtrack for long, RE2 matches in linear time.
  const maxLength = globs.reduce((least, glob) => Math.min(least, safeLength(glob)), Infinity);
  let linear: { test(url: string): boolean } | undefined;
  return (url) => {
    if (url.length <= maxLength) return pattern.test(url);
    linear ??= re2().RE2JS.compile(`(?s)${source}`);
    return linear.test(url);
  };
}

/** Returns the length of a URL up to which there are few enough ways to match a glob. Each star may end anywhere. */
function safeLength(glob: string): number {
  const choices = (glob.match(/\{[^{}]*\}/g) ?? []).reduce((product, group) => product * group.split(",").length, 1);
  return (MAX_WAYS_TO_MATCH / choices) ** (1 / Math.max(1, glob.match(/\*+/g)?.length ?? 0));
}

function translateWhole(glob: string): string {
  if (glob.startsWith("/")) return `[^/]*//[^/?]*${translate(glob, false)}`;
  // A user who writes *.pdf or *logout* expects the star to match slashes too.
  return translate(glob, /^\*(?!\*)/.test(glob));
}

function translate(glob: string, starsCross: boolean): string {
  let crosses = starsCross;
  return glob.replace(TOKEN, (token, at: number) => {
    if (token === "/**") return at + token.length < glob.length ? "(?:/.*)?" : "(?:[/?].*)?";
    if (token.startsWith("**")) return ".*";
    if (token === "*") return crosses ? ".*" : "[^/?]*(?:\\?.*)?";
    if (token === "?") crosses = true;
    if (token.length > 1 && token[0] === "[") return token.replace("[!", "[^");
    if (token.length > 1 && token[0] === "{") {
      const choices = token.slice(1, -1).split(",");
      return `(?:${choices.map((choice) => translate(choice, crosses)).join("|")})`;
    }
    return literal(token);
  });
}

/** Matches a character or a percent-escape, in either of the spellings that a URL may use. */
function literal(token: string): string {
  if (token.length === 3) {
    const char = String.fromCharCode(Number.parseInt(token.slice(1), 16));
    return /[\w.~-]/.test(char) ? literal(char) : token.toUpperCase();
  }
  if (/[^!-~]|["<>`{}]/.test(token)) {
    const escapes = Buffer.from(token).toString("hex").toUpperCase().replace(/../g, "%$&");
    return `(?:${escapes}|${token.replace(/[{}]/, "\\$&")})`;
  }
  return token.replace(/[\\^$.+?()[\]|]/, "\\$&");
}
