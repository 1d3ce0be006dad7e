// Before Node 26, the zstd decompressor stops after the first frame, and does not notice that a frame is truncated. So
// the frames are delimited here, from their headers (RFC 8878 section 3.1).

const FRAME_MAGIC = 0xfd2fb528;
const SKIPPABLE_MAGIC = 0x184d2a5;
const RLE_BLOCK = 1;

/** The next `length` bytes of a frame. The bytes of a header must be passed back to the generator. */
export interface FramePart {
  readonly length: number;
  readonly isHeader: boolean;
}

export const MAGIC_BYTES = 4;
const isSkippable = (bytes: Buffer): boolean => bytes.readUInt32LE(0) >>> 4 === SKIPPABLE_MAGIC;
export const startsFrame = (bytes: Buffer): boolean =>
  bytes.length >= MAGIC_BYTES && (bytes.readUInt32LE(0) === FRAME_MAGIC || isSkippable(bytes));

const header = (length: number): FramePart => ({ length, isHeader: true });
const content = (length: number): FramePart => ({ length, isHeader: false });

/** Yields the parts of one frame. */
export function* frameParts(): Generator<FramePart, void, Buffer> {
  if (isSkippable(yield header(MAGIC_BYTES))) {
    yield content((yield header(4)).readUInt32LE(0));
    return;
  }
  const [flags] = yield header(1);
  const singleSegment = (flags >> 5) & 1;
  yield content(1 - singleSegment + [0, 1, 2, 4][flags & 3] + [singleSegment, 2, 4, 8][flags >> 6]);
  for (let isLast = 0; !isLast; ) {
    const block = (yield header(3)).readUIntLE(0, 3);
    isLast = block & 1;
    yield content(((block >> 1) & 3) === RLE_BLOCK ? 1 : block >> 3);
  }
  if (flags & 4) yield content(4);
}

export function isOneFrame(bytes: Buffer): boolean {
  const parts = frameParts();
  let at = 0;
  for (let part = parts.next(); !part.done; part = parts.next(bytes.subarray(at - part.value.length, at))) {
    at += part.value.length;
    if (at > bytes.length) return false;
  }
  return at === bytes.length;
}
