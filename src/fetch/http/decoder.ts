import { fatalErrorOf } from "../../core/errors.js";
import { messageOf } from "../../util/errors.js";
import { type Coding, decodeSync } from "./codings.js";
import { Failure } from "./failure.js";

const MAX_CODINGS = 5;
/** The connection is paused when more compressed bytes than this are buffered. */
const MAX_BUFFERED_BYTES = 256 * 1024;
/** A body that is complete within this time is decoded in one call, which is much cheaper than a stream. */
const STREAM_AFTER_MS = 100;

export interface DecoderOutput {
  /** A stream waits for the promise, if there is one. Only a whole body comes with its deflate stream. */
  onDecoded(chunk: Buffer, deflated?: Buffer): Promise<void> | undefined;
  onDecodeEnd(): void;
  onDecodeError(error: Error): void;
  /** Reports whether the connection should be paused. */
  onBackpressure(full: boolean): void;
}

/** Decodes the content codings of one body. */
export class Decoder {
  readonly #codings: readonly Coding[];
  readonly #output: DecoderOutput;
  readonly #length: number | undefined;
  #timer: NodeJS.Timeout | undefined;
  #buffered: Buffer[] = [];
  #bufferedBytes = 0;
  #streaming = false;
  #ended = false;
  #stopped = false;
  #wake: (() => void) | undefined;

  /** `length` is that of the encoded body, if it is known. */
  constructor(codings: readonly Coding[], length: number | undefined, output: DecoderOutput) {
    this.#length = length;
    this.#codings = codings;
    this.#output = output;
  }

  write(chunk: Buffer): void {
    this.#buffered.push(chunk);
    if (chunk.length !== this.#length) this.#timer ??= setTimeout(() => this.#stream(), STREAM_AFTER_MS);
    this.#bufferedBytes += chunk.length;
    this.#wake?.();
    if (this.#bufferedBytes <= MAX_BUFFERED_BYTES) return;
    this.#output.onBackpressure(true);
    void this.#stream();
  }

  end(): void {
    this.#ended = true;
    this.#wake?.();
    const whole = this.#buffered.length === 1 ? this.#buffered[0] : Buffer.concat(this.#buffered);
    const decoded = !this.#streaming && this.#codings.length === 1 && decodeSync(this.#codings[0], whole);
    if (decoded) {
      void this.#output.onDecoded(decoded.body, decoded.deflated);
      this.#output.onDecodeEnd();
      return;
    }
    // The connection reuses its buffer once the response has ended.
    this.#buffered = [Buffer.from(whole)];
    void this.#stream();
  }

  stop(): void {
    this.#stopped = true;
    if (this.#timer) clearTimeout(this.#timer);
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
        await this.#output.onDecoded(chunk);
      }
      if (!this.#stopped) this.#output.onDecodeEnd();
    } catch (error) {
      if (this.#stopped) return;
      const label = [...new Set(this.#codings)].join(" and ");
      const message = `the body is not valid ${label} data (${messageOf(error)})`;
      this.#output.onDecodeError(fatalErrorOf(error) ?? new Failure("encoding", message));
    }
  }

  async *#input(): AsyncGenerator<Buffer> {
    while (!this.#stopped) {
      if (this.#bufferedBytes > 0) {
        const bytes = Buffer.concat(this.#buffered);
        if (this.#bufferedBytes > MAX_BUFFERED_BYTES) this.#output.onBackpressure(false);
        this.#buffered = [];
        this.#bufferedBytes = 0;
        yield bytes;
      } else if (this.#ended) return;
      else await new Promise<void>((wake) => (this.#wake = wake));
    }
  }
}
