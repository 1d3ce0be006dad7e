import { type Coding, createDecompressor, GZIP_FOOTER_BYTES, startsGzip, wrapperLength } from "./codings.js";
import { frameParts, MAGIC_BYTES, startsFrame } from "./zstd-frames.js";

const MAX_WRAPPER_BYTES = 128 * 1024;

/** This avoids a copy where it can, or a chunk of many small frames would be copied once for each. */
const append = (bytes: Buffer, chunk: Buffer): Buffer => (bytes.length === 0 ? chunk : Buffer.concat([bytes, chunk]));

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
    let bytes: Buffer = Buffer.alloc(0);
    while (!enough(bytes)) {
      const chunk = await this.next();
      if (!chunk) break;
      bytes = append(bytes, chunk);
    }
    return bytes;
  }
}

/** Decodes one coding incrementally, only as fast as the output is consumed, which defuses decompression bombs. */
export async function* inflate(coding: Coding, input: AsyncGenerator<Buffer>, stopped: () => boolean) {
  const reader = new PushbackReader(input, stopped);
  if (coding === "zstd") return yield* inflateZstd(reader);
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

/** Decodes every frame. As with gzip, anything else after a complete frame is ignored. */
async function* inflateZstd(reader: PushbackReader): AsyncGenerator<Buffer> {
  for (let frames = 0; ; frames++) {
    const start = await reader.readUntil((bytes) => bytes.length >= MAGIC_BYTES);
    if (!startsFrame(start)) {
      if (frames === 0 && start.length > 0) throw new Error("the zstd header is missing");
      return;
    }
    reader.pushBack(start);
    const frame = readFrame(reader);
    yield* decompress("zstd", new PushbackReader(frame, () => false));
  }
}

/** Yields the bytes of one zstd frame, and throws if the input ends within it. */
async function* readFrame(reader: PushbackReader): AsyncGenerator<Buffer> {
  const parts = frameParts();
  let bytes: Buffer = Buffer.alloc(0);
  let at = 0;
  for (let part = parts.next(); !part.done; ) {
    const { length, isHeader } = part.value;
    let end = at + length;
    while (end > bytes.length) {
      // A header is kept until it is complete, and everything else is passed on as it arrives.
      const passed = isHeader ? at : bytes.length;
      if (passed > 0) yield bytes.subarray(0, passed);
      const chunk = await reader.next();
      if (!chunk) throw new Error("unexpected end of file");
      bytes = append(bytes.subarray(passed), chunk);
      end -= passed;
      at = 0;
    }
    part = parts.next(bytes.subarray(at, end));
    at = end;
  }
  reader.pushBack(bytes.subarray(at));
  yield bytes.subarray(0, at);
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
