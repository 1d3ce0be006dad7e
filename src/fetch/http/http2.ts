import {
  type ClientHttp2Session,
  type ClientHttp2Stream,
  connect,
  constants,
  type IncomingHttpHeaders,
} from "node:http2";
import type { Socket } from "node:net";
import { firstHeader, type HeaderList, redirectLocation } from "../../core/response.js";
import { codeOf, ignore } from "../../util/errors.js";
import { closedEarly, Failure } from "./failure.js";
import { bodyLength, trimEndSpaces } from "./head.js";
import { watchSession } from "./http2-watchdog.js";
import {
  type Connection,
  type ConnectionEvents,
  type Endpoint,
  fallBackToHttp1,
  IDLE_MS,
  MAX_HEAD_BYTES,
  type RequestHeaders,
  type ResponseHead,
  type ResponseListener,
  type Transfer,
} from "./types.js";

const { NGHTTP2_CANCEL, NGHTTP2_REFUSED_STREAM } = constants;
/**
 * These errors concern HTTP/2 itself, so HTTP/1.1 may work. nghttp2 rejects responses that browsers accept, such as one
 * with the `Upgrade` header that nginx passes on from Apache.
 */
const PROTOCOL_ERRORS: ReadonlySet<number> = new Set([
  constants.NGHTTP2_PROTOCOL_ERROR,
  constants.NGHTTP2_FLOW_CONTROL_ERROR,
  constants.NGHTTP2_FRAME_SIZE_ERROR,
  constants.NGHTTP2_COMPRESSION_ERROR,
  constants.NGHTTP2_ENHANCE_YOUR_CALM,
  constants.NGHTTP2_INADEQUATE_SECURITY,
  constants.NGHTTP2_HTTP_1_1_REQUIRED,
]);
const [NODE_MAJOR, NODE_MINOR] = process.versions.node.split(".").map(Number);
/** The types of Node 20 lack these options. A silent server leaves the watchdog's probes unacknowledged. */
const LENIENT_OPTIONS = { strictFieldWhitespaceValidation: false, maxOutstandingSettings: 1000 };
/** Without the first of those options, Node silently drops a header whose value begins or ends with a space. */
const DROPS_HEADERS = NODE_MAJOR < 24 || (NODE_MAJOR === 24 && NODE_MINOR < 2);
/** The default flow-control window would limit a connection to 64 KB for each round trip. */
const STREAM_WINDOW = 2 * 1024 * 1024;
const SESSION_WINDOW = 16 * 1024 * 1024;

export interface Http2Route {
  readonly socket: Socket;
  readonly isPrivate: boolean;
  readonly endpoint: Endpoint;
}

/**
 * An HTTP/2 connection. It uses `node:http2` directly, because undici handles a routine GOAWAY by dropping the socket
 * and repeating every request that was in flight.
 */
export class Http2Connection implements Connection {
  readonly isPrivate: boolean;
  readonly multiplexes = true;
  readonly withheldHttp2 = false;
  readonly #route: Http2Route;
  readonly #events: ConnectionEvents;
  readonly #session: ClientHttp2Session;
  #idleTimer: NodeJS.Timeout | undefined;
  #streams = 0;
  #maxStreams = 100;
  #responses = 0;
  /** After a GOAWAY, this is the last stream that the server may have processed. */
  #lastStreamId = Number.POSITIVE_INFINITY;
  #retired = false;
  #hasSettings = false;
  /** The whole session has ended with a protocol error. */
  #failed = false;

  constructor(route: Http2Route, events: ConnectionEvents) {
    this.isPrivate = route.isPrivate;
    this.#route = route;
    this.#events = events;
    const session = connect(`https://${route.endpoint.authority}`, {
      ...LENIENT_OPTIONS,
      createConnection: () => route.socket,
      maxHeaderListPairs: 10_000,
      maxSessionMemory: 256,
      settings: { enablePush: false, initialWindowSize: STREAM_WINDOW, maxHeaderListSize: MAX_HEAD_BYTES },
    });
    this.#session = session;
    // Each stream receives the session's error too.
    session.on("error", ignore);
    session.once("connect", () => session.destroyed || session.setLocalWindowSize(SESSION_WINDOW));
    session.on("remoteSettings", (settings) => {
      this.#hasSettings = true;
      this.#maxStreams = settings.maxConcurrentStreams ?? this.#maxStreams;
    });
    session.on("goaway", (code: number, lastStream: number) => {
      this.#lastStreamId = lastStream;
      this.#failed ||= PROTOCOL_ERRORS.has(code);
    });
    session.once("close", () => this.close());
    const onTerminated = () => {
      this.#failed = true;
      this.close();
    };
    watchSession(session, route.socket, () => this.#streams > 0, onTerminated);
  }

  get hasCapacity(): boolean {
    if (this.#retired || this.#route.endpoint.fellBack) return false;
    return this.#streams < this.#maxStreams && !this.#session.closed && !this.#session.destroyed;
  }

  send(path: string, requestHeaders: RequestHeaders, listener: ResponseListener): Transfer {
    const { host = this.#route.endpoint.authority, ...headers } = requestHeaders;
    const stream = this.#session.request({ ":path": path, ":authority": host, ...headers }, { endStream: true });
    if (this.#streams++ === 0) {
      clearTimeout(this.#idleTimer);
      this.#session.ref();
    }
    const responsesBefore = this.#responses;
    let activeListener: ResponseListener | undefined = listener;
    let head: ResponseHead | undefined;
    let received = 0;
    let error: unknown;
    const cancel = () => {
      activeListener = undefined;
      // If no response has arrived since this request, the connection may be dead and must not get the retry.
      if (this.#responses === responsesBefore) this.#retired = true;
      stream.close(NGHTTP2_CANCEL);
      stream.destroy();
    };
    const onData = (chunk: Buffer) => {
      received += chunk.length;
      activeListener?.onData(chunk);
    };
    stream.on("response", (fields) => {
      this.#responses++;
      const response = { status: Number(fields[":status"]), headers: headerListOf(fields) };
      head = { response, length: bodyLength(response.status, response.headers) };
      if (DROPS_HEADERS && activeListener && mayLackHeader(head) && fallBackToHttp1(this.#route.endpoint)) {
        cancel();
        listener.onResend(invalidResponse());
      }
      activeListener?.onHead(head);
      // This must not be added earlier. Node defers "response", and a flowing stream may emit its data first.
      stream.on("data", onData);
    });
    stream.on("error", (cause) => {
      error = cause;
    });
    stream.on("close", () => {
      if (--this.#streams === 0) this.#becomeIdle();
      // When its session ends, a paused stream closes with data still in it.
      stream.off("data", onData);
      if (head) for (let chunk = stream.read(); chunk; chunk = stream.read()) onData(chunk);
      if (!activeListener) return;
      if (this.#isProtocolError(stream, error)) {
        if (fallBackToHttp1(this.#route.endpoint)) activeListener.onResend(invalidResponse());
        else activeListener.onFailure(invalidResponse());
      } else if (head && (head.length === undefined ? !stream.rstCode && !error : received === head.length)) {
        activeListener.onEnd();
      } else if (!head && this.#wasUnprocessed(stream, responsesBefore)) activeListener.onResend(closedEarly());
      else activeListener.onFailure(closedEarly());
    });
    return { drainable: false, pause: () => stream.pause(), resume: () => stream.resume(), cancel };
  }

  close(): void {
    clearTimeout(this.#idleTimer);
    this.#session.destroy();
    this.#route.socket.destroy();
    this.#events.onClosed(this);
  }

  #isProtocolError(stream: ClientHttp2Stream, error: unknown): boolean {
    // A server that never sent its settings has chosen HTTP/2 in the handshake without speaking it.
    if (this.#failed || !this.#hasSettings) return true;
    return PROTOCOL_ERRORS.has(stream.rstCode) || codeOf(error) === "ERR_HTTP2_ERROR";
  }

  #wasUnprocessed(stream: ClientHttp2Stream, responsesBefore: number): boolean {
    if (stream.rstCode === NGHTTP2_REFUSED_STREAM || (stream.id ?? 0) > this.#lastStreamId) return true;
    // A reused connection has turned out to be dead.
    return this.#session.destroyed && responsesBefore > 0 && responsesBefore === this.#responses;
  }

  #becomeIdle(): void {
    if (this.#session.destroyed) return;
    if (this.hasCapacity) {
      this.#session.unref();
      this.#idleTimer = setTimeout(() => this.close(), IDLE_MS).unref();
      this.#events.onIdle(this);
    } else setImmediate(() => this.#streams === 0 && this.close());
  }
}

function headerListOf(fields: IncomingHttpHeaders): HeaderList {
  const headers: string[] = [];
  for (const name in fields) {
    const value = fields[name];
    if (Array.isArray(value)) for (const line of value) headers.push(name, trimSpaces(line));
    else if (name[0] !== ":") headers.push(name, trimSpaces(String(value)));
  }
  return headers;
}

const trimSpaces = (value: string): string => trimEndSpaces(value[0] <= " " ? value.replace(/^[ \t]+/, "") : value);

/** Whether a header that decides the result is missing, which a dropped header is the usual reason for. */
function mayLackHeader({ response, length }: ResponseHead): boolean {
  const { status, headers } = response;
  if (status < 300) return length !== 0 && firstHeader(headers, "content-type") === undefined;
  return status > 300 && status < 400 && status !== 304 && redirectLocation(response) === undefined;
}

const invalidResponse = (): Failure => new Failure("protocol", "the response is not valid HTTP/2");
