import type { Socket } from "node:net";
import { ChunkReader } from "./chunked.js";
import { closedEarly } from "./failure.js";
import { HeadReader, type Http1Head } from "./head.js";
import type { ProxyServer } from "./proxy-server.js";
import type { ReadBuffer } from "./read-buffer.js";
import { assertSendable, assertTarget } from "./request-headers.js";
import type { Connection, ConnectionEvents, RequestHeaders, ResponseListener, Transfer } from "./types.js";

export interface Http1Route {
  readonly socket: Socket;
  /** The buffer that the socket reads into, if it does not emit "data" events. */
  readonly readBuffer?: ReadBuffer;
  readonly isPrivate: boolean;
  /** The value of `Host`. */
  readonly authority: string;
  /** This is set if the socket leads to a proxy, which takes absolute URLs as request targets. */
  readonly proxy?: ProxyServer;
}

/**
 * An HTTP/1.1 connection, which carries one GET at a time. It uses no library, because undici and `node:http` reject
 * responses that browsers accept. With the head parsed here, undici would double the cost of fetching just to count the
 * body's bytes.
 */
export class Http1Connection implements Connection, Transfer {
  readonly isPrivate: boolean;
  readonly multiplexes = false;
  readonly #route: Http1Route;
  readonly #events: ConnectionEvents;
  /** The header lines of the last request, which nearly always has the same headers as the next. */
  #headers: RequestHeaders | undefined;
  #headerLines = "";
  #closed = false;
  #reused = false;
  #listener: ResponseListener | undefined;
  /** This is set from when the request is written until the response head is complete. */
  #reader: HeadReader | undefined;
  #head: Http1Head | undefined;
  #chunks: ChunkReader | undefined;
  /** The number of bytes that remain of a body that is not chunked. */
  #remaining = 0;

  constructor(route: Http1Route, events: ConnectionEvents) {
    this.isPrivate = route.isPrivate;
    this.#route = route;
    this.#events = events;
    const { socket, readBuffer } = route;
    // The deadline of a request keeps the process alive, so the socket never has to.
    socket.unref();
    readBuffer?.start((bytes) => this.#receive(bytes));
    socket.on("data", (bytes: Buffer) => this.#receive(bytes));
    socket.on("end", () => this.#onSocketEnd());
    socket.on("error", (error) => this.#fail(error));
    socket.on("close", () => this.#fail());
  }

  get hasCapacity(): boolean {
    return !this.#listener && !this.#closed;
  }

  get drainable(): boolean {
    return this.#head?.keepAlive === true;
  }

  send(path: string, headers: RequestHeaders, listener: ResponseListener): Transfer {
    const { socket, proxy, authority } = this.#route;
    try {
      assertTarget(path);
      if (headers !== this.#headers) this.#headerLines = headerLines(this.#route, headers);
      this.#headers = headers;
      socket.write(`GET ${proxy ? `http://${authority}` : ""}${path} HTTP/1.1\r\n${this.#headerLines}`, "latin1");
    } catch (error) {
      this.close();
      throw error;
    }
    this.#listener = listener;
    this.#reader = new HeadReader();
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
    this.#events.onClosed(this);
  }

  #receive(bytes: Buffer): void {
    try {
      if (this.#head) this.#receiveBody(bytes);
      else if (this.#reader) this.#receiveHead(this.#reader, bytes);
      // These bytes belong to no request.
      else this.close();
    } catch (error) {
      this.#fail(error);
    }
  }

  #receiveHead(reader: HeadReader, bytes: Buffer): void {
    const head = reader.read(bytes, this.#reused);
    if (!head) return;
    this.#route.proxy?.assertAdmitted(head.response, this.#route.authority);
    this.#reader = undefined;
    this.#head = head;
    this.#remaining = head.length ?? Number.POSITIVE_INFINITY;
    if (head.chunked) this.#chunks = new ChunkReader((data) => this.#listener?.onData(data));
    this.#listener?.onHead(head);
    this.#receiveBody(reader.rest);
  }

  #receiveBody(bytes: Buffer): void {
    let surplus: number;
    if (this.#chunks) surplus = this.#chunks.write(bytes);
    else {
      surplus = bytes.length - this.#remaining;
      const data = surplus > 0 ? bytes.subarray(0, this.#remaining) : bytes;
      this.#remaining -= data.length;
      if (data.length > 0) this.#listener?.onData(data);
    }
    // Surplus bytes make the start of the next response ambiguous, so the connection is then not reused.
    if (surplus >= 0) this.#end(surplus === 0 && this.drainable);
  }

  #end(keep: boolean): void {
    const { socket, readBuffer } = this.#route;
    const listener = this.#listener;
    this.#listener = this.#head = this.#chunks = undefined;
    listener?.onEnd();
    if (keep && !this.#closed) {
      this.#reused = true;
      readBuffer?.rewind();
      if (socket.isPaused()) socket.resume();
      this.#events.onIdle(this);
    } else this.close();
  }

  #onSocketEnd(): void {
    if (this.#head && (this.#chunks ? this.#chunks.complete : this.#head.length === undefined)) this.#end(false);
    else this.#fail();
  }

  #fail(error?: unknown): void {
    const listener = this.#listener;
    const stale = this.#reused && !this.#head && !this.#reader?.begun;
    this.close();
    if (stale) listener?.onResend(error ?? closedEarly());
    else listener?.onFailure(error ?? closedEarly());
  }
}

function headerLines({ authority, proxy }: Http1Route, headers: RequestHeaders): string {
  let text = `${headerLine("host", headers.host ?? authority)}connection: keep-alive\r\n`;
  for (const name in headers) if (name !== "host") text += headerLine(name, headers[name]);
  if (proxy?.authorization && !headers["proxy-authorization"])
    text += headerLine("proxy-authorization", proxy.authorization);
  return `${text}\r\n`;
}

function headerLine(name: string, value: string): string {
  assertSendable(name, value);
  return `${name}: ${value}\r\n`;
}
