import { type Coding, createEngine, GZIP_FOOTER_BYTES, startsGzip, wrapperLength } from "./codings.js";

const MAX_WRAPPER_BYTES = 128 * 1024;

/** Bytes to be pulled, of which some can be put back. */
class Source {
  readonly #chunks: AsyncIterator<Buffer>;
  readonly #stopped: () => boolean;
  #back: Buffer | undefined;

  constructor(chunks: AsyncIterator<Buffer>, stopped: () => boolean) {
    this.#chunks = chunks;
    this.#stopped = stopped;
  }

  async next(): Promise<Buffer | undefined> {
    if (this.#stopped()) return undefined;
    const back = this.#back;
    this.#back = undefined;
    return back ?? (await this.#chunks.next()).value;
  }

  putBack(bytes: Buffer): void {
    if (bytes.length > 0) this.#back = bytes;
  }

  /** Pulls until there is `enough`, or no more. */
  async gather(enough: (bytes: Buffer) => boolean): Promise<Buffer> {
    let bytes = Buffer.alloc(0);
    while (!enough(bytes)) {
      const chunk = await this.next();
      if (!chunk) break;
      bytes = Buffer.concat([bytes, chunk]);
    }
    return bytes;
  }
}

/** Undoes one coding piece by piece, and only as fast as its output is taken: a bomb never unpacks. */
export async function* inflate(coding: Coding, input: AsyncGenerator<Buffer>, stopped: () => boolean) {
  const source = new Source(input, stopped);
  for (;;) {
    const start = await source.gather(
      (bytes) => bytes.length > MAX_WRAPPER_BYTES || (bytes.length > 0 && wrapperLength(coding, bytes) >= 0),
    );
    if (start.length === 0) return;
    const wrapper = wrapperLength(coding, start);
    if (wrapper < 0) throw new Error("unexpected end of file");
    source.putBack(start.subarray(wrapper));
    yield* run(coding, source);
    if (coding !== "gzip") return;
    // Another gzip member may follow. Anything else is ignored.
    const rest = (await source.gather((bytes) => bytes.length >= GZIP_FOOTER_BYTES + 3)).subarray(GZIP_FOOTER_BYTES);
    if (!startsGzip(rest)) return;
    source.putBack(rest);
  }
}

/** Yields one compressed stream, and leaves what follows it in `source`. */
async function* run(coding: Coding, source: Source): AsyncGenerator<Buffer> {
  const engine = createEngine(coding);
  const feed = async () => {
    let given = 0;
    for (let chunk = await source.next(); chunk; chunk = await source.next()) {
      await new Promise((taken) => engine.write(chunk, taken));
      given += chunk.length;
      const unused = given - engine.bytesWritten;
      if (unused > 0) return source.putBack(chunk.subarray(chunk.length - unused));
    }
    engine.end();
  };
  const feeding = feed().catch((error) => void engine.destroy(error));
  yield* engine;
  await feeding;
}
