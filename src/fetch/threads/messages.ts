import type { ErrorCode } from "../../core/errors.js";
import type { VisitRequest } from "../../core/visitor.js";
import type { LookupResult } from "../http/system-lookup.js";

/** A message from the main thread. It has three items for each visit: an id, the URL and the request. */
export type VisitBatch = (number | string | VisitRequest | undefined)[];

/** The main thread's response to a `lookup` message. */
export interface LookupReply {
  readonly host: string;
  readonly result: LookupResult;
}

/** A message from a worker thread. Bytes are results in the wire form, with the ids of the visits as tags. */
export type ThreadMessage =
  | { kind: "ready" }
  | { kind: "lookup"; host: string; primary: boolean }
  | { kind: "fatal"; code: ErrorCode; message: string }
  | Uint8Array;
