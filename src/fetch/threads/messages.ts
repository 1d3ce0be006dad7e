import type { ErrorCode } from "../../core/errors.js";
import type { VisitRequest } from "../../core/visitor.js";

/** A message from the main thread. It has three items for each visit: an id, the URL and the request. */
export type VisitBatch = (number | string | VisitRequest | undefined)[];

/** A message from a worker thread. `results` is in the wire form, with the ids of the visits as tags. */
export type ThreadMessage =
  { kind: "ready" } | { kind: "fatal"; code: ErrorCode; message: string } | { kind: "results"; results: Uint8Array };
