export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system or library error, or "". */
export function codeOf(error: unknown): string {
  return typeof error === "object" && error !== null && "code" in error ? String(error.code) : "";
}

/** Whether the process or the system has no file descriptor left. */
export const isOutOfDescriptors = (error: unknown): boolean => /^E[MN]FILE$/.test(codeOf(error));

/** A handler for errors that are reported elsewhere or do not matter. */
export const ignore = (): void => {};
