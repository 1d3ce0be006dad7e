import type { Socket } from "node:net";
import { ChunkReader } from "./chunked.js";
import { closedEarly, Failure } from "./failure.js";
import { HeadReader, type Http1Head } from "./head.js";
import type { ReadBuffer } from "./read-buffer.js";
import { type Connection, IDLE_MS, type Keeper, type Listener, type RequestHeaders, type Transfer } from "./types.js";

const TARGET = /^[\x21-\x7e]+$/;
const NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const VALUE = /^[\t\x20-\x7e\x80-\xff]*$/;

export interface Http1Route {
  readonly socket: Socket;
  /** Where the socket reads to, if it does not emit its data. */
  readonly inbox?: ReadBuffer;
  readonly isPrivate: boolean;
  /** The value of `Host`. */
  readonly authority: string;
  /** The socket leads to a proxy that takes whole URLs. */
  readonly proxy?: { readonly authorization: string | undefined };
}

/**
 * HTTP/1.1 on one socket, for one GET at a time. Not through a library: undici and `node:http` refuse answers that
 * browsers take, and once the head is read here, undici would double the cost of fetching just to count the body's bytes.
 */
export class Http1Connection implements Connection, Transfer {
  readonly isPrivate: boolean;
  readonly multiplexes = false;
  readonly #route: Http1Route;
  readonly #keeper: Keeper;
  readonly #idleTimer = setTimeout(() => this.#listener || this.close(), IDLE_MS).unref();
  #closed = false;
  #reused = false;
  #listener: Listener | undefined;
  /** From when the request is written until its head is whole. */
  #reader: HeadReader | undefined;
  #head: Http1Head | undefined;
  #chunks: ChunkReader | undefined;
  /** Bytes still to come of a body that is not in chunks. */
  #left = 0;

  constructor(route: Http1Route, keeper: Keeper) {
    this.isPrivate = route.isPrivate;
    this.#route = route;
    this.#keeper = keeper;
    const { socket, inbox } = route;
    if (inbox) inbox.onBytes = (bytes) => this.#receive(bytes);
    else socket.on("data", (bytes: Buffer) => this.#receive(bytes));
    socket.on("end", () => this.#onHangUp());
    socket.on("error", (error) => this.#lose(error));
    socket.on("close", () => this.#lose());
  }

  get hasRoom(): boolean {
    return !this.#listener && !this.#closed;
  }

  get worthDraining(): boolean {
    return this.#head?.keepAlive === true;
  }

  send(path: string, headers: RequestHeaders, listener: Listener): Transfer {
    const { socket } = this.#route;
    try {
      socket.write(requestText(this.#route, path, headers), "latin1");
    } catch (error) {
      this.close();
      throw error;
    }
    socket.ref();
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
    clearTimeout(this.#idleTimer);
    this.#route.socket.destroy();
    this.#keeper.onClosed(this);
  }

  #receive(bytes: Buffer): void {
    try {
      if (this.#head) this.#receiveBody(bytes);
      else if (this.#reader) this.#receiveHead(this.#reader, bytes);
      // Nobody asked for these bytes.
      else this.close();
    } catch (error) {
      this.#lose(error);
    }
  }

  #receiveHead(reader: HeadReader, bytes: Buffer): void {
    const head = reader.read(bytes, this.#reused);
    if (!head) return;
    this.#reader = undefined;
    this.#head = head;
    this.#left = head.length ?? Number.POSITIVE_INFINITY;
    if (head.chunked) this.#chunks = new ChunkReader((data) => this.#listener?.onData(data));
    this.#listener?.onHead(head);
    this.#receiveBody(reader.rest);
  }

  #receiveBody(bytes: Buffer): void {
    let surplus: number;
    if (this.#chunks) surplus = this.#chunks.write(bytes);
    else {
      surplus = bytes.length - this.#left;
      const data = surplus > 0 ? bytes.subarray(0, this.#left) : bytes;
      this.#left -= data.length;
      if (data.length > 0) this.#listener?.onData(data);
    }
    // After garbage, there is no telling where the next answer would begin.
    if (surplus >= 0) this.#end(surplus === 0 && this.worthDraining);
  }

  #end(keep: boolean): void {
    const { socket, inbox } = this.#route;
    const listener = this.#listener;
    this.#listener = this.#head = this.#chunks = undefined;
    listener?.onEnd();
    if (keep && !this.#closed) {
      this.#reused = true;
      inbox?.rewind();
      if (socket.isPaused()) socket.resume();
      socket.unref();
      this.#idleTimer.refresh();
      this.#keeper.onIdle(this);
    } else this.close();
  }

  #onHangUp(): void {
    if (this.#head && (this.#chunks ? this.#chunks.whole : this.#head.length === undefined)) this.#end(false);
    else this.#lose();
  }

  #lose(error?: unknown): void {
    const listener = this.#listener;
    const stale = this.#reused && !this.#head && !this.#reader?.begun;
    this.close();
    if (stale) listener?.onUnheard(error ?? closedEarly());
    else listener?.onFailure(error ?? closedEarly());
  }
}

function requestText({ authority, proxy }: Http1Route, path: string, headers: RequestHeaders): string {
  if (!TARGET.test(path)) throw new Failure("protocol", "the URL holds a character that cannot be sent");
  let text = `GET ${proxy ? `http://${authority}` : ""}${path} HTTP/1.1\r\n`;
  text += `${line("host", headers.host ?? authority)}connection: keep-alive\r\n`;
  for (const name in headers) if (name !== "host") text += line(name, headers[name]);
  if (proxy?.authorization && !headers["proxy-authorization"]) text += line("proxy-authorization", proxy.authorization);
  return `${text}\r\n`;
}

function line(name: string, value: string): string {
  if (NAME.test(name) && VALUE.test(value)) return `${name}: ${value}\r\n`;
  throw new Failure("protocol", `the header ${JSON.stringify(name)} holds a character that cannot be sent`);
}
