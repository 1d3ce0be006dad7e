export interface JunitTotals {
  readonly tests: number;
  readonly failures: number;
  readonly errors: number;
  readonly skipped: number;
}

/** Writes a JUnit file with one suite, which is named after the subcommand and holds the lines of `body`. */
export function* junitSuite(
  command: string,
  { tests, failures, errors, skipped }: JunitTotals,
  body: Iterable<string>,
): Generator<string> {
  const totals = `tests="${tests}" failures="${failures}" errors="${errors}"`;
  yield '<?xml version="1.0" encoding="UTF-8"?>';
  yield `<testsuites name="sitetrie" ${totals}>`;
  yield `  <testsuite name="sitetrie ${command}" ${totals} skipped="${skipped}">`;
  yield* body;
  yield "  </testsuite>";
  yield "</testsuites>";
}
