import type { ErrorCode } from "../../core/errors.js";
import type { Outcome, VisitRequest } from "../../core/visitor.js";

/** Three items for each visit: its ticket, its URL and its request. */
export type Asked = (number | string | VisitRequest | undefined)[];

/** Three items for each visit: its ticket, its words in `links`, and its outcome without them. */
export type Rows = (number | Partial<Outcome>)[];

export type Answered =
  | { kind: "ready" }
  | { kind: "fatal"; code: ErrorCode; message: string }
  | {
      kind: "outcomes";
      /** As JSON where they hold only short text, which is twice as fast as a structured clone. */
      rows: Rows | string;
      /** The links of all the pages in one buffer, which is handed over without a copy. */
      links: Uint32Array;
    };
