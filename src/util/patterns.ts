// Regular expressions from a checkout, which may be someone else's.
import { createContext, Script } from "node:vm";
import { codeOf } from "./errors.js";
import { lazyRequire } from "./lazy-require.js";

const re2 = lazyRequire<typeof import("re2js")>("re2js");

/** The time for all backtracking of one file's patterns. Each match adds a little, so a large site does not use it up. */
const BUDGET_MS = 2000;
const BUDGET_PER_MATCH_MS = 1;

export type Pattern = (text: string) => RegExpMatchArray | undefined;

/** Compiles a pattern for RE2, which matches in linear time. It returns undefined if RE2 lacks the syntax. */
export function linearPattern(source: string): import("re2js").RE2JS | undefined {
  try {
    const compiled = re2().RE2JS.compile(source);
    // Counted repeats make a short pattern into a long program, and each instruction may run for each character.
    return compiled.programSize() <= 200 + 4 * source.length ? compiled : undefined;
  } catch (error) {
    if (error instanceof re2().RE2JSException) return undefined;
    throw error;
  }
}

/** Compiles the patterns of one file. What RE2 lacks, such as a lookahead, runs on V8's engine under a time limit. */
export class Patterns {
  #remainingMs = BUDGET_MS;
  #sandbox: { context: Record<string, unknown>; script: Script } | undefined;

  /** It throws a `SyntaxError` for an invalid pattern. A match that exceeds the time limit throws `tooSlow()`. */
  compile(source: string, tooSlow: () => Error, ignoreCase = false): Pattern {
    const linear = linearPattern(ignoreCase ? `(?i)${source}` : source);
    if (linear) return (text) => (linear.test(text) ? linear.matchAll(text).next().value : undefined);
    const pattern = new RegExp(source.replaceAll("(?P<", "(?<"), ignoreCase ? "i" : "");
    return (text) => {
      const match = (): RegExpMatchArray | undefined => {
        const startedAt = performance.now();
        const found = pattern.exec(text);
        this.#remainingMs += BUDGET_PER_MATCH_MS - (performance.now() - startedAt);
        return found ?? undefined;
      };
      // Only a script can be given a timeout. The one that runs is ours.
      this.#sandbox ??= { context: createContext(), script: new Script("match()") };
      const { context, script } = this.#sandbox;
      try {
        const timeout = Math.min(BUDGET_MS, Math.max(1, Math.ceil(this.#remainingMs)));
        return script.runInContext(Object.assign(context, { match }), { timeout });
      } catch (error) {
        throw codeOf(error) === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? tooSlow() : error;
      }
    };
  }
}
