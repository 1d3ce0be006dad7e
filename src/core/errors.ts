/** A `BAD_` code means invalid input (exit 2). The others mean that a crawl could not start or finish (exit 3). */
export type ErrorCode =
  | "BAD_OPTION"
  | "BAD_URL"
  | "BAD_FILE"
  | "BAD_SOURCE"
  | "START_FAILED"
  | "NETWORK_DOWN"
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

/** The key of a `Site` method that the command uses, but that is not part of the public API. */
export const SAVE_RECOVERY_COPY = Symbol("saveRecoveryCopy");
