import { type Coding, createDecompressor, GZIP_FOOTER_BYTES, startsGzip, wrapperLength } from "./codings.js";

const MAX_WRAPPER_BYTES = 128 * 1024;

/** Reads chunks from an iterator, and lets the caller push unused bytes back. */
class PushbackReader {
  readonly #chunks: AsyncIterator<Buffer>;
  readonly #stopped: () => boolean;
  #pushedBack: Buffer | undefined;

  constructor(chunks: AsyncIterator<Buffer>, stopped: () => boolean) {
    this.#chunks = chunks;
    this.#stopped = stopped;
  }

  async next(): Promise<Buffer | undefined> {
    if (this.#stopped()) return undefined;
    const pushedBack = this.#pushedBack;
    this.#pushedBack = undefined;
    return pushedBack ?? (await this.#chunks.next()).value;
  }

  pushBack(bytes: Buffer): void {
    if (bytes.length > 0) this.#pushedBack = bytes;
  }

  /** Reads until `enough` is true or the input ends. */
  async readUntil(enough: (bytes: Buffer) => boolean): Promise<Buffer> {
    let bytes = Buffer.alloc(0);
    while (!enough(bytes)) {
      const chunk = await this.next();
      if (!chunk) break;
      bytes = Buffer.concat([bytes, chunk]);
    }
    return bytes;
  }
}

/** Decodes one coding incrementally, only as fast as the output is consumed, which defuses decompression bombs. */
export async function* inflate(coding: Coding, input: AsyncGenerator<Buffer>, stopped: () => boolean) {
  const reader = new PushbackReader(input, stopped);
  for (;;) {
    const start = await reader.readUntil(
      (bytes) => bytes.length > MAX_WRAPPER_BYTES || (bytes.length > 0 && wrapperLength(coding, bytes) >= 0),
    );
    if (start.length === 0) return;
    const wrapper = wrapperLength(coding, start);
    if (wrapper < 0) throw new Error("unexpected end of file");
    reader.pushBack(start.subarray(wrapper));
    yield* decompress(coding, reader);
    if (coding !== "gzip") return;
    // Another gzip member may follow. Anything else is ignored.
    const rest = (await reader.readUntil((bytes) => bytes.length >= GZIP_FOOTER_BYTES + 3)).subarray(GZIP_FOOTER_BYTES);
    if (!startsGzip(rest)) return;
    reader.pushBack(rest);
  }
}

/** Decompresses one stream, and leaves the bytes that follow it in `reader`. */
async function* decompress(coding: Coding, reader: PushbackReader): AsyncGenerator<Buffer> {
  const decompressor = createDecompressor(coding);
  const feed = async () => {
    let written = 0;
    for (let chunk = await reader.next(); chunk; chunk = await reader.next()) {
      await new Promise((resolve) => decompressor.write(chunk, resolve));
      written += chunk.length;
      const unused = written - decompressor.bytesWritten;
      if (unused > 0) return reader.pushBack(chunk.subarray(chunk.length - unused));
    }
    decompressor.end();
  };
  const feeding = feed().catch((error) => void decompressor.destroy(error));
  yield* decompressor;
  await feeding;
}
