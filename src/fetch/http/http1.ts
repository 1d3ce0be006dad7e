import type { Socket } from "node:net";
import type { Dispatcher } from "undici";
import Client from "undici/lib/dispatcher/client.js";
import { ChunkMender } from "./chunks.js";
import { closedEarly } from "./failure.js";
import { type Fields, HeadReader } from "./head.js";
import { type Connection, IDLE_MS, type Keeper, type Listener, type RequestHeaders, type Transfer } from "./types.js";
import { type Inbox, Wire } from "./wire.js";

const CHUNKED = Buffer.from("HTTP/1.1 200\r\ntransfer-encoding:chunked\r\n\r\n");
const UNTIL_CLOSED = Buffer.from("HTTP/1.1 200\r\n\r\n");

export interface Http1Route {
  readonly socket: Socket;
  /** Where the socket reads to, if it does not emit its data. */
  readonly inbox?: Inbox;
  readonly isPrivate: boolean;
  /** The value of `Host`. */
  readonly authority: string;
  /** The socket leads to a proxy that takes whole URLs. */
  readonly proxy?: { readonly authorization: string | undefined };
}

/**
 * One socket, with one undici Client that lives and dies with it, so that undici never connects or asks again by itself.
 * undici writes the request and frames the body. It refuses many heads that browsers take, so the head is read here
 * and undici gets one that holds the framing alone: an odd server is asked once, like any other.
 */
export class Http1Connection implements Connection, Transfer, Dispatcher.DispatchHandler {
  readonly isPrivate: boolean;
  readonly multiplexes = false;
  readonly #route: Http1Route;
  readonly #keeper: Keeper;
  readonly #wire = new Wire((request) => this.#write(request));
  readonly #client: Client;
  #closed = false;
  #reused = false;
  #listener: Listener | undefined;
  /** From when the request is written until its head is whole. */
  #reader: HeadReader | undefined;
  #head: Fields | undefined;
  #chunks: ChunkMender | undefined;

  constructor(route: Http1Route, keeper: Keeper) {
    this.isPrivate = route.isPrivate;
    this.#route = route;
    this.#keeper = keeper;
    // The origin is of no account: the socket is made already, and each request names its host.
    this.#client = new Client("http://connected", {
      connect: (_, done) => queueMicrotask(() => done(null, this.#wire as unknown as Socket)),
      headersTimeout: 0,
      bodyTimeout: 0,
      keepAliveTimeout: IDLE_MS,
    });
    const { socket, inbox } = route;
    if (inbox) inbox.onBytes = (bytes) => this.#receive(bytes);
    else socket.on("data", (bytes: Buffer) => this.#receive(bytes));
    socket.on("end", () => this.#onHangUp());
    socket.on("error", (error) => this.#lose(error));
    socket.on("close", () => this.#lose());
    this.#wire.on("close", () => this.#lose());
  }

  get hasRoom(): boolean {
    return !this.#listener && !this.#closed && !this.#wire.destroyed;
  }

  get worthDraining(): boolean {
    return this.#head?.keepAlive === true;
  }

  send(path: string, given: RequestHeaders, listener: Listener): Transfer {
    const { socket, authority, proxy } = this.#route;
    const headers = ["host", given.host ?? authority];
    for (const name in given) if (name !== "host") headers.push(name, given[name]);
    if (proxy?.authorization && !given["proxy-authorization"]) headers.push("proxy-authorization", proxy.authorization);
    this.#listener = listener;
    socket.ref();
    // With a `servername`, undici does not work one out for each request.
    const request = { method: "GET", path: proxy ? `http://${authority}${path}` : path, headers, servername: "-" };
    this.#client.dispatch(request, this);
    return this;
  }

  pause(): void {
    this.#route.socket.pause();
  }

  resume(): void {
    this.#route.socket.resume();
  }

  cancel(): void {
    this.close();
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#listener = undefined;
    this.#route.socket.destroy();
    this.#client.destroy(null, () => {});
    this.#keeper.onClosed(this);
  }

  #write(request: string): void {
    this.#reader = new HeadReader();
    this.#route.socket.write(request, "latin1");
  }

  #receive(bytes: Buffer): void {
    try {
      if (this.#head) this.#receiveBody(bytes);
      else if (this.#reader) this.#receiveHead(this.#reader, bytes);
      // Nobody asked for these bytes.
      else this.#lose();
    } catch (error) {
      this.onError(error);
    }
    if (this.#head && !this.#listener && !this.#closed) this.#release();
  }

  #receiveHead(reader: HeadReader, bytes: Buffer): void {
    const head = reader.read(bytes, this.#reused);
    if (!head) return;
    this.#reader = undefined;
    this.#head = head;
    this.#listener?.onHead(head);
    if (head.chunked) this.#chunks = new ChunkMender((mended) => this.#wire.feed(mended));
    if (head.length === undefined) this.#wire.feed(head.chunked ? CHUNKED : UNTIL_CLOSED);
    else this.#wire.feed(Buffer.from(`HTTP/1.1 200\r\ncontent-length:${head.length}\r\n\r\n`, "latin1"));
    if (reader.rest.length > 0) this.#receiveBody(reader.rest);
  }

  #receiveBody(bytes: Buffer): void {
    if (this.#chunks) this.#chunks.write(bytes);
    else this.#wire.feed(bytes);
  }

  /** Called once the read that ended an answer is used up: garbage after the body has made undici drop the wire. */
  #release(): void {
    const { socket, inbox } = this.#route;
    const keep = this.worthDraining && !this.#wire.destroyed;
    this.#head = this.#chunks = undefined;
    this.#reused = true;
    if (keep) {
      inbox?.rewind();
      if (socket.isPaused()) socket.resume();
      socket.unref();
      this.#keeper.onIdle(this);
    } else this.close();
  }

  #onHangUp(): void {
    if (this.#head && (this.#chunks ? this.#chunks.whole : this.#head.length === undefined)) this.onComplete();
    this.#lose();
  }

  #lose(error?: Error): void {
    const listener = this.#listener;
    const stale = this.#reused && !this.#head && !this.#reader?.begun;
    this.close();
    if (stale) listener?.onUnheard(error ?? closedEarly());
    else listener?.onFailure(error ?? closedEarly());
  }

  // undici's handler, in the form that it calls without a wrapper.

  onConnect(): void {}

  onHeaders(): boolean {
    return true;
  }

  onData(chunk: Buffer): boolean {
    this.#listener?.onData(chunk);
    return true;
  }

  onComplete(): void {
    const listener = this.#listener;
    this.#listener = undefined;
    listener?.onEnd();
  }

  onError(error: unknown): void {
    const listener = this.#listener;
    this.close();
    listener?.onFailure(error);
  }
}
