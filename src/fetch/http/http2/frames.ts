// The frames of HTTP/2 (RFC 9113, sections 4 and 6). Those to send are built as Latin-1 text.

import { headTooLarge, invalidHttp2 } from "../failure.js";
import { MAX_HEAD_BYTES } from "../types.js";

export const PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";

export const DATA = 0;
export const HEADERS = 1;
export const RST_STREAM = 3;
export const SETTINGS = 4;
export const PUSH_PROMISE = 5;
export const PING = 6;
export const GOAWAY = 7;
export const WINDOW_UPDATE = 8;
const CONTINUATION = 9;

export const END_STREAM = 1;
export const ACK = 1;
const END_HEADERS = 4;
const PADDED = 8;
const PRIORITY = 0x20;

const HEAD_BYTES = 9;
const PRIORITY_BYTES = 5;
/** Every peer accepts frames of this size, and this client asks for no larger ones. */
const MAX_FRAME_BYTES = 16_384;

export const uint32 = (value: number): string =>
  String.fromCharCode(value >>> 24, (value >> 16) & 0xff, (value >> 8) & 0xff, value & 0xff);

export const frame = (type: number, flags: number, stream: number, payload = ""): string =>
  uint32((payload.length << 8) | type) + String.fromCharCode(flags) + uint32(stream) + payload;

/** The frames of a request without a body. */
export function requestFrames(stream: number, block: string): string {
  let frames = "";
  for (let at = 0; at < block.length; at += MAX_FRAME_BYTES) {
    const flags = (at === 0 ? END_STREAM : 0) | (at + MAX_FRAME_BYTES >= block.length ? END_HEADERS : 0);
    frames += frame(at === 0 ? HEADERS : CONTINUATION, flags, stream, block.slice(at, at + MAX_FRAME_BYTES));
  }
  return frames;
}

/** `size` is that of the payload with its padding, which flow control counts too. */
export type FrameHandler = (type: number, flags: number, stream: number, payload: Buffer, size: number) => void;

/** Splits bytes into frames. It removes padding, and joins a header block with its continuations. */
export class FrameReader {
  readonly #onFrame: FrameHandler;
  /** The start of a frame that is not complete. */
  #rest: Buffer | undefined;
  #headers: { readonly flags: number; readonly stream: number; readonly parts: Buffer[]; bytes: number } | undefined;

  constructor(onFrame: FrameHandler) {
    this.#onFrame = onFrame;
  }

  /** Whether it still needs some of the bytes that it was given. */
  get holdsBytes(): boolean {
    return this.#rest !== undefined || this.#headers !== undefined;
  }

  read(chunk: Buffer): void {
    const bytes = this.#rest ? join(this.#rest, chunk) : chunk;
    let at = 0;
    while (at + HEAD_BYTES <= bytes.length) {
      const end = at + HEAD_BYTES + ((bytes[at] << 16) | (bytes[at + 1] << 8) | bytes[at + 2]);
      if (end - at > HEAD_BYTES + MAX_FRAME_BYTES) throw invalidHttp2();
      if (end > bytes.length) break;
      this.#readFrame(bytes, at, end);
      at = end;
    }
    this.#rest = at < bytes.length ? bytes.subarray(at) : undefined;
  }

  #readFrame(bytes: Buffer, at: number, frameEnd: number): void {
    const type = bytes[at + 3];
    const flags = bytes[at + 4];
    const stream = ((bytes[at + 5] & 0x7f) << 24) | (bytes[at + 6] << 16) | (bytes[at + 7] << 8) | bytes[at + 8];
    let start = at + HEAD_BYTES;
    const size = frameEnd - start;
    const end = type <= HEADERS && flags & PADDED ? frameEnd - (bytes[start++] ?? 0) : frameEnd;
    if (type === HEADERS && flags & PRIORITY) start += PRIORITY_BYTES;
    const headers = this.#headers;
    if (start > end || (type === CONTINUATION ? headers?.stream !== stream : headers)) throw invalidHttp2();
    const payload = bytes.subarray(start, end);
    if (headers) {
      headers.parts.push(payload);
      headers.bytes += HEAD_BYTES + size;
      if (headers.bytes > MAX_HEAD_BYTES) throw headTooLarge();
      if (!(flags & END_HEADERS)) return;
      this.#headers = undefined;
      this.#onFrame(HEADERS, headers.flags, stream, Buffer.concat(headers.parts), 0);
    } else if (type === HEADERS && !(flags & END_HEADERS)) {
      this.#headers = { flags, stream, parts: [payload], bytes: size };
    } else this.#onFrame(type, flags, stream, payload, size);
  }
}

/** Chunks usually follow each other in the read buffer, and then need no copy. */
function join(first: Buffer, second: Buffer): Buffer {
  const areAdjacent = first.buffer === second.buffer && first.byteOffset + first.length === second.byteOffset;
  if (!areAdjacent) return Buffer.concat([first, second]);
  return Buffer.from(first.buffer, first.byteOffset, first.length + second.length);
}
