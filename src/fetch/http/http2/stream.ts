import { closedEarly, invalidHttp2 } from "../failure.js";
import { bodyLength } from "../head.js";
import type { ResponseHead, ResponseListener, Transfer } from "../types.js";

/** The default flow-control window would limit a stream to 64 KB for each round trip. */
export const STREAM_WINDOW = 2 * 1024 * 1024;

/** What a stream asks of its connection. */
export interface StreamOwner {
  /** Lets the server send this many more bytes. */
  widen(stream: number, bytes: number): void;
  cancel(stream: Stream): void;
}

/** One request on an HTTP/2 connection. */
export class Stream implements Transfer {
  readonly drainable = false;
  readonly id: number;
  readonly listener: ResponseListener;
  /** The number of responses that the connection had received when the request was sent. */
  readonly responsesBefore: number;
  head: ResponseHead | undefined;
  /** The listener may still need these bytes of the body. */
  received = 0;
  readonly #owner: StreamOwner;
  #window = STREAM_WINDOW;
  /** While the stream is paused its window is not renewed, and what arrives within it waits here. */
  #held: Buffer[] = [];
  /** How many of those chunks have been passed on. Removing each from the front would take quadratic time. */
  #passed = 0;
  #isPaused = false;
  #isCancelled = false;

  constructor(id: number, listener: ResponseListener, responsesBefore: number, owner: StreamOwner) {
    this.id = id;
    this.listener = listener;
    this.responsesBefore = responsesBefore;
    this.#owner = owner;
  }

  /** Whether the whole of a body with a declared length has arrived. */
  get hasWholeBody(): boolean {
    return this.received >= (this.head?.length ?? Infinity);
  }

  /** Interim responses and trailers are ignored. */
  onFields(fields: string[]): void {
    if (this.head) return;
    if (fields[0] !== ":status" || !/^\d{3}$/.test(fields[1])) throw invalidHttp2();
    const response = { status: Number(fields[1]), headers: fields.slice(2) };
    if (response.status >= 100 && response.status <= 199) return;
    this.head = { response, length: bodyLength(response.status, response.headers) };
    this.listener.onHead(this.head);
  }

  onData(chunk: Buffer, size: number): void {
    this.#window -= size;
    if (!this.head || this.#window < 0) throw invalidHttp2();
    this.received += chunk.length;
    // Empty frames do not use up the window, so a server can send any number of them.
    if (chunk.length > 0 && this.#isPaused) this.#held.push(chunk);
    else if (chunk.length > 0) this.listener.onData(chunk);
    this.#renewWindow();
  }

  /** Passes on what has arrived, and then ends the response. It has failed if it `isCut` or is shorter than declared. */
  end(isCut: boolean): void {
    while (this.#held.length > 0 && !this.#isCancelled) this.#passHeld();
    if (this.#isCancelled) return;
    if (this.hasWholeBody || (this.head && this.head.length === undefined && !isCut)) this.listener.onEnd();
    else this.listener.onFailure(closedEarly());
  }

  pause(): void {
    this.#isPaused = true;
  }

  resume(): void {
    this.#isPaused = false;
    while (this.#held.length > 0 && !this.#isPaused && !this.#isCancelled) this.#passHeld();
    this.#renewWindow();
  }

  cancel(): void {
    this.#isCancelled = true;
    this.#owner.cancel(this);
  }

  #passHeld(): void {
    const chunk = this.#held[this.#passed++];
    if (2 * this.#passed >= this.#held.length) [this.#held, this.#passed] = [this.#held.slice(this.#passed), 0];
    this.listener.onData(chunk);
  }

  #renewWindow(): void {
    if (this.#isPaused || this.#isCancelled || this.#window > STREAM_WINDOW / 2) return;
    this.#owner.widen(this.id, STREAM_WINDOW - this.#window);
    this.#window = STREAM_WINDOW;
  }
}
