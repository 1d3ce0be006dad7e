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
export const RESCUE = Symbol("rescue");

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system or library error, or "". */
export function codeOf(error: unknown): string {
  return typeof error === "object" && error !== null && "code" in error ? String(error.code) : "";
}
