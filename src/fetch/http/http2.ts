import {
  type ClientHttp2Session,
  type ClientHttp2Stream,
  connect,
  constants,
  type IncomingHttpHeaders,
} from "node:http2";
import type { Socket } from "node:net";
import type { HeaderList } from "../../core/response.js";
import { codeOf, ignore } from "../../util/errors.js";
import { closedEarly, Failure } from "./failure.js";
import { bodyLength } from "./head.js";
import {
  type Connection,
  type Head,
  IDLE_MS,
  type Keeper,
  type Listener,
  MAX_HEAD_BYTES,
  type RequestHeaders,
  type Transfer,
} from "./types.js";

const { NGHTTP2_CANCEL, NGHTTP2_HTTP_1_1_REQUIRED, NGHTTP2_PROTOCOL_ERROR, NGHTTP2_REFUSED_STREAM } = constants;
/** The default window of 64 KB would hold a connection to that much for each round trip. */
const STREAM_WINDOW = 2 * 1024 * 1024;
const SESSION_WINDOW = 16 * 1024 * 1024;

export interface Http2Route {
  readonly socket: Socket;
  readonly isPrivate: boolean;
  readonly authority: string;
  /** Called when the server turns out to need HTTP/1.1. */
  readonly fallBack: () => void;
}

/**
 * Many requests on one socket. On `node:http2` itself, since undici answers a GOAWAY, which servers send as routine, by
 * dropping the socket and asking again for every page that was on its way.
 */
export class Http2Connection implements Connection {
  readonly isPrivate: boolean;
  readonly multiplexes = true;
  readonly #route: Http2Route;
  readonly #keeper: Keeper;
  readonly #session: ClientHttp2Session;
  #idleTimer: NodeJS.Timeout | undefined;
  #streams = 0;
  #mostStreams = 100;
  #answers = 0;
  /** After a GOAWAY: the last stream that the server may have dealt with. */
  #lastHeard = Number.POSITIVE_INFINITY;
  #retired = false;

  constructor(route: Http2Route, keeper: Keeper) {
    this.isPrivate = route.isPrivate;
    this.#route = route;
    this.#keeper = keeper;
    const session = connect(`https://${route.authority}`, {
      createConnection: () => route.socket,
      maxHeaderListPairs: 10_000,
      maxSessionMemory: 256,
      settings: { enablePush: false, initialWindowSize: STREAM_WINDOW, maxHeaderListSize: MAX_HEAD_BYTES },
    });
    this.#session = session;
    // Each stream hears of an error too.
    session.on("error", ignore);
    session.once("connect", () => session.destroyed || session.setLocalWindowSize(SESSION_WINDOW));
    session.on("remoteSettings", (settings) => {
      this.#mostStreams = settings.maxConcurrentStreams ?? this.#mostStreams;
    });
    session.on("goaway", (code: number, lastStream: number) => {
      this.#lastHeard = lastStream;
      if (code === NGHTTP2_HTTP_1_1_REQUIRED) route.fallBack();
    });
    session.once("close", () => this.close());
  }

  get hasRoom(): boolean {
    return this.#streams < this.#mostStreams && !this.#retired && !this.#session.closed && !this.#session.destroyed;
  }

  send(path: string, given: RequestHeaders, listener: Listener): Transfer {
    const { host = this.#route.authority, ...headers } = given;
    const stream = this.#session.request({ ":path": path, ":authority": host, ...headers }, { endStream: true });
    if (this.#streams++ === 0) {
      clearTimeout(this.#idleTimer);
      this.#session.ref();
    }
    const answersBefore = this.#answers;
    let hearing: Listener | undefined = listener;
    let head: Head | undefined;
    let received = 0;
    let error: unknown;
    const cancel = () => {
      hearing = undefined;
      // Silence since the request went out: the connection may be dead, and must not swallow the retry too.
      if (this.#answers === answersBefore) this.#retired = true;
      stream.close(NGHTTP2_CANCEL);
      stream.destroy();
    };
    const onData = (chunk: Buffer) => {
      received += chunk.length;
      hearing?.onData(chunk);
    };
    stream.on("response", (fields) => {
      this.#answers++;
      const response = { status: Number(fields[":status"]), headers: headerListOf(fields) };
      head = { response, length: bodyLength(response.status, response.headers) };
      hearing?.onHead(head);
      // No sooner: Node defers the "response" event, and a stream that flows already may emit its data first.
      stream.on("data", onData);
    });
    stream.on("error", (cause) => {
      error = cause;
    });
    stream.on("close", () => {
      if (--this.#streams === 0) this.#rest();
      // When its session ends, a paused stream closes with data still in it.
      stream.off("data", onData);
      if (head) for (let chunk = stream.read(); chunk; chunk = stream.read()) onData(chunk);
      if (head && (head.length === undefined ? !stream.rstCode && !error : received === head.length)) hearing?.onEnd();
      else if (!head && this.#wasUnheard(stream, answersBefore)) hearing?.onUnheard(failureOf(stream, error));
      else hearing?.onFailure(failureOf(stream, error));
    });
    return { worthDraining: false, pause: () => stream.pause(), resume: () => stream.resume(), cancel };
  }

  close(): void {
    clearTimeout(this.#idleTimer);
    this.#session.destroy();
    this.#route.socket.destroy();
    this.#keeper.onClosed(this);
  }

  #wasUnheard(stream: ClientHttp2Stream, answersBefore: number): boolean {
    if (stream.rstCode === NGHTTP2_HTTP_1_1_REQUIRED) {
      this.#retired = true;
      this.#route.fallBack();
      if (this.#streams === 0) this.close();
      return true;
    }
    if (stream.rstCode === NGHTTP2_REFUSED_STREAM || (stream.id ?? 0) > this.#lastHeard) return true;
    // A kept connection that turns out to be dead.
    return this.#session.destroyed && answersBefore > 0 && answersBefore === this.#answers;
  }

  #rest(): void {
    if (this.#session.destroyed) return;
    if (this.hasRoom) {
      this.#session.unref();
      this.#idleTimer = setTimeout(() => this.close(), IDLE_MS).unref();
      this.#keeper.onIdle(this);
    } else setImmediate(() => this.#streams === 0 && this.close());
  }
}

function headerListOf(fields: IncomingHttpHeaders): HeaderList {
  const headers: string[] = [];
  for (const name in fields) {
    const value = fields[name];
    if (Array.isArray(value)) for (const line of value) headers.push(name, line);
    else if (name[0] !== ":") headers.push(name, String(value));
  }
  return headers;
}

function failureOf(stream: ClientHttp2Stream, error: unknown): unknown {
  if (stream.rstCode === NGHTTP2_PROTOCOL_ERROR || codeOf(error) === "ERR_HTTP2_ERROR") {
    return new Failure("protocol", "the answer is not valid HTTP/2");
  }
  return closedEarly();
}
