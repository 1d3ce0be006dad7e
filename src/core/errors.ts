/** The `BAD_` codes are the caller's mistakes (exit 2); the others are crawls that could not start or finish (exit 3). */
export type ErrorCode =
  | "BAD_OPTION"
  | "BAD_URL"
  | "BAD_FILE"
  | "BAD_SOURCE"
  | "START_FAILED"
  | "NETWORK_DOWN"
  | "WRITE_FAILED"
  | "NO_BROWSER"
  | "CLUSTER_FAILED";

/** A failure that the user can mend: the message names the cause and the way out. */
export class SitetrieError extends Error {
  override readonly name = "SitetrieError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** Names a method of a site that the command shares with the library, and that is not public. */
export const SAVE_RECOVERY_COPY = Symbol("rescue");
