import { codeOf, isOutOfDescriptors, messageOf } from "../util/errors.js";

/** A `BAD_` code means invalid input (exit 2). The others mean that a crawl could not start or finish (exit 3). */
export type ErrorCode =
  | "BAD_OPTION"
  | "BAD_URL"
  | "BAD_FILE"
  | "BAD_SOURCE"
  | "BAD_RULE"
  | "START_FAILED"
  | "INCOMPLETE"
  | "NETWORK_DOWN"
  | "PROXY_FAILED"
  | "LOCAL_ERROR"
  | "WRITE_FAILED"
  | "NO_BROWSER"
  | "NO_SQLITE"
  | "CLUSTER_FAILED";

/** A failure that the user can fix. The message names the cause and the remedy. */
export class SitetrieError extends Error {
  override readonly name = "SitetrieError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/**
 * Returns the error that must stop the crawl if `error` is a failure of this machine or this installation, and so says
 * nothing about the URL that was being read.
 */
export function fatalErrorOf(error: unknown): SitetrieError | undefined {
  if (error instanceof SitetrieError) return error;
  let remedy: string;
  if (isOutOfDescriptors(error)) remedy = "Too many files are open. Raise the limit, as in: ulimit -n 4096";
  else if (codeOf(error).endsWith("MODULE_NOT_FOUND")) remedy = "Install sitetrie again.";
  else return undefined;
  return new SitetrieError("LOCAL_ERROR", `${messageOf(error).split("\n", 1)[0]}. ${remedy}`, { cause: error });
}

/** The key of a `Site` method that the command uses, but that is not part of the public API. */
export const SAVE_RECOVERY_COPY = Symbol("saveRecoveryCopy");
