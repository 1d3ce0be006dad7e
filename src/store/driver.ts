import { requireDependency } from "../assets.js";
import { SitetrieError } from "../core/errors.js";
import { ignore, messageOf } from "../util/errors.js";

/**
 * Loads `node:sqlite`, or else the @photostructure/sqlite add-on, which has the same API but aborts the process if its
 * thread is terminated. All threads must make the same choice, because two copies of SQLite in one process do not see
 * each other's locks.
 */
export function loadDriver(): unknown {
  try {
    return loadBuiltIn() ?? requireDependency("@photostructure/sqlite");
  } catch (error) {
    return throwNoDriver(error);
  }
}

/** Node 22 and early releases of 24 and 25 warn when `node:sqlite` is first loaded, but the library prints nothing. */
function loadBuiltIn(): unknown {
  const { emitWarning } = process;
  process.emitWarning = ignore;
  try {
    return process.getBuiltinModule("node:sqlite");
  } finally {
    process.emitWarning = emitWarning;
  }
}

function throwNoDriver(cause: unknown): never {
  if (cause instanceof SitetrieError) throw cause;
  const reason = messageOf(cause).split("\n")[0];
  throw new SitetrieError(
    "NO_SQLITE",
    `Cannot load the SQLite add-on: ${reason}. It is an optional dependency, and on Linux it needs glibc 2.29 or musl. Use Node 22.13 or later, which has SQLite built in.`,
    { cause },
  );
}
