import { requireDependency } from "../assets.js";
import { SitetrieError } from "../core/errors.js";
import { ignore, messageOf } from "../util/errors.js";

/** Earlier releases prefer the add-on, because their `node:sqlite` may be missing, experimental or an older SQLite. */
const FIRST_NODE_WITHOUT_ADD_ON = 26;

/** Loads `node:sqlite` or the @photostructure/sqlite add-on, which have the same API. */
export function loadDriver(): unknown {
  const addOnFirst = Number.parseInt(process.versions.node, 10) < FIRST_NODE_WITHOUT_ADD_ON;
  const preferred = addOnFirst ? undefined : loadBuiltIn();
  try {
    return preferred ?? requireDependency("@photostructure/sqlite");
  } catch (error) {
    return loadBuiltIn() ?? throwNoDriver(error);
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
