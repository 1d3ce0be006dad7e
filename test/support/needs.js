import { describe } from "vitest";

/**
 * Returns a `describe` for tests that need a program. Without the program they are skipped with a message, except in
 * CI, where they fail.
 */
export function needs(available, missing, timeout = 120_000) {
  return (name, tests) => {
    if (available) return describe(name, { timeout }, tests);
    if (process.env.CI) throw new Error(`Cannot test "${name}": ${missing}`);
    process.stderr.write(`Skipping the tests of "${name}": ${missing}\n`);
    return describe.skip(name, tests);
  };
}
