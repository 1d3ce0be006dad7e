import { closeSync } from "node:fs";
import { SitetrieError } from "../core/errors.js";
import type { Progress } from "../core/scheduler.js";
import { codeOf } from "../util/errors.js";
import { bestEffort, explainFileError } from "../util/file-errors.js";
import { count, digits, printable } from "../util/text.js";
import { type StandardStream, stderr, stdout } from "./stdio.js";

const ERASE_LINE = "\r\x1b[K";
const RATE_SAMPLES = 30;

export function supportsColor(stream: StandardStream): boolean {
  return stream.isTerminal && !process.env.NO_COLOR && process.env.TERM !== "dumb";
}

/** At exit, Node restores the settings of each terminal that is still open, and aborts if one has hung up. */
export function closeStandardStreams(): void {
  for (const descriptor of [0, 1, 2]) bestEffort(() => closeSync(descriptor));
}

/** Writes the command's notes to stderr. On a terminal, it keeps a progress line below them. */
export class StatusReporter {
  /** Whether the progress line is shown. */
  readonly live: boolean;
  readonly #quiet: boolean;
  #line = "";
  readonly #samples: { at: number; done: number }[] = [];

  constructor(quiet: boolean) {
    this.#quiet = quiet;
    this.live = !quiet && stderr.isTerminal && process.env.TERM !== "dumb";
    if (this.live) this.#samples.push({ at: performance.now(), done: 0 });
  }

  readonly note = (text: string): void => {
    if (this.#quiet) return;
    stderr.write(`${this.#line && ERASE_LINE}${printable(text)}\n${this.#line}`);
  };

  readonly progress = ({ done, queued, errors, workers }: Progress): void => {
    const at = performance.now();
    const since = this.#samples.length > RATE_SAMPLES ? this.#samples.splice(0, 1)[0] : this.#samples[0];
    this.#samples.push({ at, done });
    const rate = (1000 * (done - since.done)) / (at - since.at);
    const speed = rate < 10 ? rate.toFixed(1) : digits(Math.round(rate));
    const failed = count(errors, "error");
    const workerCount = workers === undefined ? "" : `  ${count(workers, "worker")}`;
    const text = `${count(done, "page")}  ${digits(queued)} queued  ${speed}/s  ${failed}${workerCount}`;
    // The line is truncated, because it could not be erased if it wrapped.
    this.#line = text.slice(0, (stderr.open().columns || 80) - 1);
    if (errors > 0 && supportsColor(stderr)) this.#line = this.#line.replace(failed, `\x1b[31m${failed}\x1b[39m`);
    stderr.write(ERASE_LINE + this.#line);
  };

  clear(): void {
    if (this.#line) stderr.write(ERASE_LINE);
    this.#line = "";
  }
}

/** Streams to stdout with backpressure. Returns false if the reader closed the pipe, as `head` does. */
export async function print(
  chunks: Iterable<string | Buffer> | AsyncIterable<string>,
  signal: AbortSignal,
): Promise<boolean> {
  for await (const chunk of chunks) {
    const error = await new Promise<unknown>((resolve) => {
      const stop = (): void => resolve(undefined);
      signal.addEventListener("abort", stop);
      stdout.write(chunk, (failure) => {
        signal.removeEventListener("abort", stop);
        // Yield to the event loop, or Ctrl-C would never be handled.
        setImmediate(resolve, failure);
      });
    });
    signal.throwIfAborted();
    if (codeOf(error) === "EPIPE") return false;
    if (error) throw new SitetrieError("WRITE_FAILED", `Cannot write the output: ${explainFileError(error)}`);
  }
  return true;
}
