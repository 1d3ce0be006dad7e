import type { Socket } from "node:net";
import { closedEarly, invalidHttp2 } from "../failure.js";
import type { ReadBuffer } from "../read-buffer.js";
import { assertSendable, assertTarget } from "../request-headers.js";
import {
  type Connection,
  type ConnectionEvents,
  type Endpoint,
  fallBackToHttp1,
  MAX_HEAD_BYTES,
  type RequestHeaders,
  type ResponseListener,
  type Transfer,
} from "../types.js";
import * as frames from "./frames.js";
import { frame, uint32 } from "./frames.js";
import { DEFAULT_TABLE_BYTES, encodeField, HeaderDecoder, NO_TABLE } from "./hpack.js";
import { STREAM_WINDOW, Stream, type StreamOwner } from "./stream.js";

const SETTING = { tableSize: 1, push: 2, maxStreams: 3, window: 4, maxHeadBytes: 6 } as const;
const ERROR = { none: 0, refused: 7, cancel: 8 } as const;
/**
 * These errors concern HTTP/2 itself, so HTTP/1.1 may work. They are PROTOCOL_ERROR, FLOW_CONTROL_ERROR,
 * FRAME_SIZE_ERROR, COMPRESSION_ERROR, ENHANCE_YOUR_CALM, INADEQUATE_SECURITY and HTTP_1_1_REQUIRED.
 */
const PROTOCOL_ERRORS: ReadonlySet<number> = new Set([1, 3, 6, 9, 11, 12, 13]);
const DEFAULT_WINDOW = 65_535;
const CONNECTION_WINDOW = 16 * 1024 * 1024;
/** Until a server names its limit, browsers assume this one. */
const USUAL_MAX_STREAMS = 100;
const MAX_STREAM_ID = 2 ** 31 - 1;
/** A server that asks for replies and reads none is dropped when this many bytes wait for it. */
const MAX_UNSENT_BYTES = 64 * 1024 * 1024;
/** These are `:method: GET` and `:scheme: https`, by their indexes. */
const GET_HTTPS = "\x82\x87";

const setting = (id: number, value: number): string => String.fromCharCode(0, id) + uint32(value);
const OUR_SETTINGS =
  setting(SETTING.push, 0) + setting(SETTING.window, STREAM_WINDOW) + setting(SETTING.maxHeadBytes, MAX_HEAD_BYTES);

export interface Http2Route {
  readonly socket: Socket;
  /** The buffer that the socket reads into, if it does not emit "data" events. */
  readonly readBuffer?: ReadBuffer;
  readonly isPrivate: boolean;
  readonly endpoint: Endpoint;
}

/**
 * An HTTP/2 connection, which only sends GET. It does not use `node:http2`, which rejects responses that browsers accept,
 * silently drops a header that ends in a space, and makes a stream object for each request, which adds half to a crawl's CPU.
 */
export class Http2Connection implements Connection, StreamOwner {
  readonly isPrivate: boolean;
  readonly multiplexes = true;
  readonly #route: Http2Route;
  readonly #events: ConnectionEvents;
  readonly #streams = new Map<number, Stream>();
  readonly #decoder = new HeaderDecoder();
  readonly #reader = new frames.FrameReader((...parts) => this.#onFrame(...parts));
  /** The frames of one turn of the event loop are sent together. */
  #unsent = "";
  /** Servers limit resets, so a cancelled stream only gets one if it has not ended by the end of the turn. */
  readonly #cancelled = new Set<number>();
  /** The encoded fields of the last request, which nearly always has the same headers as the next. */
  #headers: RequestHeaders | undefined;
  #authority = "";
  #fields = "";
  /** What the next header block must start with. */
  #blockPrefix = "";
  #nextId = 1;
  #window = CONNECTION_WINDOW;
  #responses = 0;
  #hasSettings = false;
  /** It takes no new request. */
  #retired = false;
  #closed = false;

  constructor(route: Http2Route, events: ConnectionEvents) {
    this.isPrivate = route.isPrivate;
    this.#route = route;
    this.#events = events;
    const { socket, readBuffer } = route;
    // The deadline of a request keeps the process alive, so the socket never has to.
    socket.unref();
    socket.on("data", (bytes: Buffer) => this.#receive(bytes));
    for (const event of ["end", "error", "close"]) socket.on(event, () => this.close());
    this.#write(frames.PREFACE + frame(frames.SETTINGS, 0, 0, OUR_SETTINGS));
    this.widen(0, CONNECTION_WINDOW - DEFAULT_WINDOW);
    // The server speaks first, and what it has said must only be read once the first request is there to hear it.
    if (readBuffer) process.nextTick(() => this.#receive(readBuffer.start((bytes) => this.#receive(bytes))));
  }

  get hasCapacity(): boolean {
    const { fellBack, maxStreams = USUAL_MAX_STREAMS } = this.#route.endpoint;
    return !this.#retired && !fellBack && this.#streams.size < maxStreams;
  }

  send(path: string, headers: RequestHeaders, listener: ResponseListener): Transfer {
    try {
      assertTarget(path);
      if (headers !== this.#headers) this.#encodeHeaders(headers);
    } catch (error) {
      if (this.#streams.size === 0) this.close();
      throw error;
    }
    const stream = new Stream(this.#nextId, listener, this.#responses, this);
    this.#streams.set(stream.id, stream);
    this.#nextId += 2;
    this.#retired ||= this.#nextId > MAX_STREAM_ID;
    const block = this.#blockPrefix + GET_HTTPS + this.#authority + encodeField(":path", path) + this.#fields;
    this.#blockPrefix = "";
    this.#write(frames.requestFrames(stream.id, block));
    return stream;
  }

  widen(stream: number, bytes: number): void {
    this.#write(frame(frames.WINDOW_UPDATE, 0, stream, uint32(bytes)));
  }

  cancel(stream: Stream): void {
    if (!this.#streams.has(stream.id)) return;
    // If no response has arrived since this request, the connection may be dead and must not get the retry.
    this.#retired ||= this.#responses === stream.responsesBefore;
    this.#cancelled.add(stream.id);
    process.nextTick(this.#flush);
    this.#remove(stream);
  }

  /** `error` is a breach of the protocol, by either side. */
  close(error?: unknown): void {
    if (this.#closed) return;
    this.#closed = this.#retired = true;
    this.#route.socket.destroy();
    this.#events.onClosed(this);
    // A server that never sent its settings has chosen HTTP/2 in the handshake without speaking it.
    const breach = error ?? (this.#hasSettings ? undefined : invalidHttp2());
    for (const stream of this.#streams.values()) {
      this.#remove(stream);
      const wasStale = !stream.head && stream.responsesBefore > 0 && stream.responsesBefore === this.#responses;
      if (breach && !stream.hasWholeBody) this.#fallBack(stream, breach);
      else if (wasStale) stream.listener.onResend(closedEarly());
      else stream.end(true);
    }
  }

  #encodeHeaders(headers: RequestHeaders): void {
    const { host = this.#route.endpoint.authority, ...others } = headers;
    for (const name in headers) assertSendable(name, headers[name]);
    this.#headers = headers;
    this.#authority = encodeField(":authority", host);
    this.#fields = "";
    for (const name in others) this.#fields += encodeField(name, others[name]);
  }

  #write(bytes: string): void {
    if (this.#unsent === "") process.nextTick(this.#flush);
    this.#unsent += bytes;
  }

  readonly #flush = (): void => {
    const { socket } = this.#route;
    for (const id of this.#cancelled) this.#unsent += frame(frames.RST_STREAM, 0, id, uint32(ERROR.cancel));
    this.#cancelled.clear();
    if (socket.writableLength > MAX_UNSENT_BYTES) this.close();
    if (!this.#closed && this.#unsent !== "") socket.write(this.#unsent, "latin1");
    this.#unsent = "";
  };

  #receive(bytes: Buffer): void {
    if (this.#closed) return;
    try {
      this.#reader.read(bytes);
    } catch (error) {
      this.close(error);
    }
    if (this.#reader.holdsBytes) return;
    for (const stream of this.#streams.values()) if (stream.received > 0) return;
    this.#route.readBuffer?.rewind();
  }

  #onFrame(type: number, flags: number, id: number, payload: Buffer, size: number): void {
    if (this.#closed) return;
    if (type === frames.PUSH_PROMISE || (!this.#hasSettings && type !== frames.SETTINGS)) throw invalidHttp2();
    const stream = this.#streams.get(id);
    if (type === frames.DATA) {
      this.#consume(size);
      stream?.onData(payload, size);
    } else if (type === frames.HEADERS) {
      // The block of a cancelled stream changes the decoder's table too.
      const fields = this.#decoder.decode(payload);
      this.#responses++;
      stream?.onFields(fields);
    } else if (type === frames.RST_STREAM && stream) this.#onReset(stream, wordAt(payload, 0));
    else if (type === frames.SETTINGS && !(flags & frames.ACK)) this.#onSettings(payload);
    else if (type === frames.GOAWAY) this.#onGoaway(wordAt(payload, 0) & MAX_STREAM_ID, wordAt(payload, 4));
    else if (type === frames.PING && !(flags & frames.ACK))
      this.#write(frame(frames.PING, frames.ACK, 0, payload.toString("latin1")));
    if (type <= frames.HEADERS && flags & frames.END_STREAM) this.#onEnd(id);
  }

  #onEnd(id: number): void {
    const stream = this.#streams.get(id);
    if (!stream) return void this.#cancelled.delete(id);
    this.#remove(stream);
    if (stream.head?.length !== undefined && !stream.hasWholeBody) this.#fallBack(stream, invalidHttp2());
    else stream.end(false);
  }

  /** The window of the connection is renewed at once, so a paused stream holds up no other. */
  #consume(bytes: number): void {
    this.#window -= bytes;
    if (this.#window > CONNECTION_WINDOW / 2) return;
    this.widen(0, CONNECTION_WINDOW - this.#window);
    this.#window = CONNECTION_WINDOW;
  }

  #onSettings(payload: Buffer): void {
    for (let at = 0; at < payload.length; at += 6) {
      const value = wordAt(payload, at + 2);
      const id = payload.readUInt16BE(at);
      if (id === SETTING.maxStreams) this.#route.endpoint.maxStreams = value;
      if (id === SETTING.tableSize && value < DEFAULT_TABLE_BYTES) this.#blockPrefix = NO_TABLE;
    }
    this.#hasSettings = true;
    this.#write(frame(frames.SETTINGS, frames.ACK, 0));
  }

  #onReset(stream: Stream, code: number): void {
    this.#remove(stream);
    if (PROTOCOL_ERRORS.has(code) && !stream.hasWholeBody) this.#fallBack(stream, invalidHttp2());
    else if (code === ERROR.refused && !stream.head) stream.listener.onResend(closedEarly());
    else stream.end(code !== ERROR.none);
  }

  /** The server will not process the streams after `lastId`. */
  #onGoaway(lastId: number, code: number): void {
    this.#retired = true;
    if (PROTOCOL_ERRORS.has(code)) throw invalidHttp2();
    for (const stream of this.#streams.values()) if (stream.id > lastId) this.#onReset(stream, ERROR.refused);
    if (this.#streams.size === 0) this.close();
  }

  #fallBack({ listener }: Stream, error: unknown): void {
    if (fallBackToHttp1(this.#route.endpoint)) listener.onResend(error);
    else listener.onFailure(error);
  }

  #remove(stream: Stream): void {
    this.#streams.delete(stream.id);
    if (this.#streams.size > 0) return;
    if (this.hasCapacity) this.#events.onIdle(this);
    else this.close();
  }
}

function wordAt(payload: Buffer, at: number): number {
  if (at + 4 > payload.length) throw invalidHttp2();
  return payload.readUInt32BE(at);
}
