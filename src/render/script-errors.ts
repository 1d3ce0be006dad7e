import { truncate } from "../util/text.js";
import type { Session } from "./devtools.js";

const MAX_ERRORS = 20;
const MAX_LENGTH = 200;
/** The renderer turns these features off, so a reader's browser does not get their errors. */
const TURNED_OFF = /(?:shared|service) ?worker/i;
/** The errors that follow when a script or data does not arrive. */
const AFTER_FAILURE = /is not (?:defined|a function)|failed to (?:fetch|load)|network ?error|chunk|of undefined/i;

/** Collects the uncaught errors and unhandled rejections of a page, without those of its frames. */
export class ScriptErrors {
  /** A request of the page got no response, which may be due to this machine or to one of our guards. */
  lacksResponse = false;
  readonly #messages: string[] = [];

  /** The events only come if the `Runtime` domain is enabled. */
  listen(cdp: Session, frame: string): void {
    const ownContexts = new Set<number | undefined>();
    cdp.on("Runtime.executionContextCreated", ({ context }) => {
      if (context.auxData?.frameId === frame) ownContexts.add(context.id);
    });
    cdp.on("Runtime.exceptionThrown", ({ exceptionDetails: { executionContextId, exception, text } }) => {
      if (!ownContexts.has(executionContextId) || this.#messages.length === MAX_ERRORS) return;
      this.#messages.push(String(exception?.description ?? exception?.value ?? text).split("\n", 1)[0] || text);
    });
  }

  /** Returns the first error that a reader would get too. */
  first(): string | undefined {
    const message = this.#messages.find(
      (one) => !TURNED_OFF.test(one) && !(this.lacksResponse && AFTER_FAILURE.test(one)),
    );
    return message && message.length > MAX_LENGTH ? truncate(message, MAX_LENGTH) : message;
  }
}
