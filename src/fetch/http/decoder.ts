import { messageOf } from "../../util/errors.js";
import { type Coding, decodeAtOnce } from "./codings.js";
import { Failure } from "./failure.js";

const MAX_CODINGS = 5;
/** Compressed bytes that may wait before the connection is paused. */
const MAX_WAITING_BYTES = 256 * 1024;
/** A body that is whole by then is unpacked in one call, which costs a fraction of what a stream does. */
const PATIENCE_MS = 100;
const MAX_BYTES_AT_ONCE = 4 * 1024 * 1024;

export interface DecoderOutput {
  onDecoded(chunk: Buffer): void;
  onDecodedAll(): void;
  onUndecodable(failure: Failure): void;
  /** Whether the connection should hold back. */
  onPressure(full: boolean): void;
}

/** Undoes the content codings of one body. */
export class Decoder {
  readonly #codings: readonly Coding[];
  readonly #output: DecoderOutput;
  readonly #timer = setTimeout(() => this.#stream(), PATIENCE_MS);
  #waiting: Buffer[] = [];
  #waitingBytes = 0;
  #streaming = false;
  #ended = false;
  #stopped = false;
  #wake: (() => void) | undefined;

  constructor(codings: readonly Coding[], output: DecoderOutput) {
    this.#codings = codings;
    this.#output = output;
  }

  write(chunk: Buffer): void {
    // A copy, as the bytes are only lent.
    this.#waiting.push(Buffer.from(chunk));
    this.#waitingBytes += chunk.length;
    this.#wake?.();
    if (this.#waitingBytes <= MAX_WAITING_BYTES) return;
    this.#output.onPressure(true);
    void this.#stream();
  }

  end(): void {
    this.#ended = true;
    this.#wake?.();
    if (this.#streaming) return;
    const whole = this.#waiting.length === 1 ? this.#waiting[0] : Buffer.concat(this.#waiting);
    const decoded = this.#codings.length === 1 && decodeAtOnce(this.#codings[0], whole, MAX_BYTES_AT_ONCE);
    if (decoded) {
      this.#output.onDecoded(decoded);
      this.#output.onDecodedAll();
    } else void this.#stream();
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
    this.#wake?.();
  }

  async #stream(): Promise<void> {
    if (this.#streaming) return;
    this.#streaming = true;
    try {
      if (this.#codings.length > MAX_CODINGS) throw new Error(`more than ${MAX_CODINGS} codings`);
      const { inflate } = await import("./inflate.js");
      let chunks = this.#input();
      for (const coding of this.#codings) chunks = inflate(coding, chunks, () => this.#stopped);
      for await (const chunk of chunks) {
        if (this.#stopped) return;
        this.#output.onDecoded(chunk);
      }
      this.#output.onDecodedAll();
    } catch (error) {
      const label = [...new Set(this.#codings)].join(" and ");
      this.#output.onUndecodable(new Failure("encoding", `the body is not whole ${label} data (${messageOf(error)})`));
    }
  }

  async *#input(): AsyncGenerator<Buffer> {
    while (!this.#stopped) {
      if (this.#waitingBytes > 0) {
        const bytes = Buffer.concat(this.#waiting);
        if (this.#waitingBytes > MAX_WAITING_BYTES) this.#output.onPressure(false);
        this.#waiting = [];
        this.#waitingBytes = 0;
        yield bytes;
      } else if (this.#ended) return;
      else await new Promise<void>((wake) => (this.#wake = wake));
    }
  }
}
