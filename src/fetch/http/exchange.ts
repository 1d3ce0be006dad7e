import { fatalErrorOf } from "../../core/errors.js";
import { combinedHeader } from "../../core/response.js";
import type { VisitRequest, VisitResult } from "../../core/visitor.js";
import type { Pipeline, ResponseReader } from "../../extract/pipeline.js";
import type { HttpSettings } from "../settings.js";
import { codingsOf } from "./codings.js";
import type { ConnectionPool, PooledOrigin } from "./connection-pool.js";
import type { Deadlines, PendingRequest } from "./deadlines.js";
import { Decoder, type DecoderOutput } from "./decoder.js";
import { Failure, resultOfError } from "./failure.js";
import type { HeavyPages } from "./heavy-pages.js";
import {
  type Attempt,
  type Connection,
  cancelAttempt,
  fallBackToHttp1,
  type RequestHeaders,
  type ResponseHead,
  type ResponseListener,
  type Transfer,
} from "./types.js";

/** An unwanted body is drained so that its connection can be reused, unless a new connection would be cheaper. */
const MAX_DRAINED_BYTES = 64 * 1024;
const MAX_DRAIN_MS = 250;
/** This bounds resends. A new HTTP/1 connection is never stale, but an HTTP/2 server can refuse every stream. */
const MAX_SENDS = 5;
/** One refusal is routine in HTTP/2. More mean a server that serves few requests on each connection. */
const MAX_HTTP2_SENDS = 2;

export interface HttpClient {
  readonly settings: HttpSettings;
  readonly pipeline: Pipeline;
  readonly pool: ConnectionPool;
  readonly deadlines: Deadlines;
  readonly heavyPages: HeavyPages;
}

export interface HttpRequest {
  readonly url: string;
  readonly origin: PooledOrigin;
  readonly path: string;
  readonly headers: RequestHeaders;
  readonly request: VisitRequest;
  readonly signal: AbortSignal;
}

interface Settlers {
  resolve(result: VisitResult): void;
  reject(error: unknown): void;
}

/** One HTTP request and its response, from finding a connection to producing the result. */
export class Exchange implements ResponseListener, DecoderOutput, PendingRequest {
  readonly signal: AbortSignal;
  readonly #client: HttpClient;
  readonly #httpRequest: HttpRequest;
  readonly #maxBody: number;
  /** This is unset once the exchange is settled. A connection may keep the exchange alive, but not its result. */
  #settlers: Settlers | undefined;
  #sends = 0;
  /** When the request was last sent. It is only set if the response time is wanted. */
  #sentAt: number | undefined;
  #attempt: Attempt | undefined;
  #connection: Connection | undefined;
  /** This is set while more bytes may arrive. */
  #transfer: Transfer | undefined;
  #head: ResponseHead | undefined;
  #result: VisitResult | undefined;
  /** This is set while the body is wanted. Once it is unset, `#result` is final. */
  #reader: ResponseReader | undefined;
  #decoder: Decoder | undefined;
  /** A connection error, which is reported after the bytes that preceded it have been decoded. */
  #connectionError: unknown;
  /** How many more bytes may be read, or drained. */
  #remaining = 0;
  #drainTimer: NodeJS.Timeout | undefined;
  #isHeavy = false;

  constructor(client: HttpClient, httpRequest: HttpRequest, settlers: Settlers) {
    this.#settlers = settlers;
    this.signal = httpRequest.signal;
    this.#client = client;
    this.#httpRequest = httpRequest;
    this.#maxBody = httpRequest.request.maxBody ?? client.settings.maxBody;
  }

  start(mayShare = true): void {
    if (!this.#settlers) return;
    const { pool, deadlines } = this.#client;
    const { origin, request } = this.#httpRequest;
    const publicOnly = request.publicOnly === true;
    // After one stale HTTP/1 connection, the other idle ones are likely to be stale too.
    const pooled = this.#connection?.multiplexes === false ? undefined : pool.take(origin, publicOnly);
    if (pooled) this.#send(pooled);
    else if (origin.connecting && mayShare) {
      deadlines.stop(this);
      void origin.connecting.then(() => {
        deadlines.restart(this);
        this.start(false);
      });
    } else {
      this.#attempt = {
        cancelled: false,
        stopTimer: () => deadlines.stop(this),
        startTimer: () => deadlines.restart(this),
      };
      pool
        .connect(origin, publicOnly, this.#attempt, (connection) => this.#send(connection))
        .catch((error) => this.#fail(error));
    }
  }

  #send(connection: Connection): void {
    this.#connection = connection;
    this.#sends++;
    if (this.#client.settings.extract.facts) this.#sentAt = performance.now();
    try {
      this.#transfer = connection.send(this.#httpRequest.path, this.#httpRequest.headers, this);
    } catch (error) {
      this.#fail(error);
    }
  }

  onResend(error: unknown): void {
    this.#transfer = undefined;
    if (this.#sends >= MAX_SENDS) {
      this.#fail(error);
      return;
    }
    if (this.#sends >= MAX_HTTP2_SENDS && this.#connection?.multiplexes) fallBackToHttp1(this.#httpRequest.origin);
    this.#decoder?.stop();
    this.#head = this.#reader = this.#decoder = undefined;
    this.start();
  }

  onHead(head: ResponseHead): void {
    const { pipeline } = this.#client;
    const { url, request } = this.#httpRequest;
    this.#head = head;
    const sentAt = this.#sentAt;
    const response = sentAt === undefined ? head.response : { ...head.response, timeMs: performance.now() - sentAt };
    try {
      this.#reader = pipeline.open(url, response, request);
    } catch (error) {
      this.#fail(error);
    }
    if (!this.#settlers) return;
    this.#remaining = this.#maxBody;
    if (!this.#reader?.wantsMore) this.#endBody(false);
    else {
      const codings = codingsOf(combinedHeader(head.response.headers, "content-encoding"));
      if (codings.length > 0) this.#decoder = new Decoder(codings, head.length, this);
    }
  }

  onData(chunk: Buffer): void {
    if (!this.#reader) {
      this.#remaining -= chunk.length;
      if (this.#remaining < 0) this.#finish();
    } else if (this.#decoder) this.#decoder.write(chunk);
    else {
      const turn = this.onDecoded(chunk);
      if (!turn) return;
      this.onBackpressure(true);
      void turn.then(() => this.onBackpressure(false));
    }
  }

  onEnd(): void {
    this.#transfer = undefined;
    if (this.#decoder) this.#decoder.end();
    else this.#endBody(false);
  }

  onFailure(error: unknown): void {
    this.#transfer = undefined;
    this.#connectionError = error;
    if (this.#decoder) this.#decoder.end();
    else this.#fail(error);
  }

  onDecoded(chunk: Buffer, deflated?: Buffer): Promise<void> | undefined {
    const reader = this.#reader;
    if (!reader) return undefined;
    const overLimit = chunk.length > this.#remaining;
    try {
      if (overLimit) reader.write(chunk.subarray(0, this.#remaining));
      else reader.write(chunk, deflated);
    } catch (error) {
      // An exception in a socket callback would end the process instead of failing this one page.
      this.#fail(error);
      return undefined;
    }
    this.#remaining -= chunk.length;
    if (!reader.wantsMore) this.#endBody(false);
    else if (overLimit) this.#endBody(true);
    else if (!this.#isHeavy && this.#client.heavyPages.applies(reader.heldBytes, this.#maxBody - this.#remaining))
      return this.#awaitTurn();
    return undefined;
  }

  /** The wait is ours, so it does not count against the timeout. */
  #awaitTurn(): Promise<void> | undefined {
    const { heavyPages, deadlines } = this.#client;
    this.#isHeavy = true;
    const turn = heavyPages.enter(this);
    if (turn) deadlines.stop(this);
    return turn?.then(() => deadlines.restart(this));
  }

  onDecodeEnd(): void {
    if (this.#connectionError) this.#fail(this.#connectionError);
    else if (this.#reader) this.#endBody(false);
  }

  onDecodeError(error: Error): void {
    if (this.#reader) this.#fail(this.#connectionError ?? error);
  }

  onBackpressure(full: boolean): void {
    if (full) this.#transfer?.pause();
    else this.#transfer?.resume();
  }

  onTimeout(): void {
    const what = this.#head ? "the body did not end" : this.#transfer ? "no response" : "no connection";
    const seconds = this.#client.settings.timeout / 1000;
    this.#fail(new Failure("timeout", `${what} within ${seconds} s: use --timeout to wait longer`));
  }

  onAbort(reason: unknown): void {
    this.#settle()?.reject(reason);
  }

  /** Builds the result from what has been read, and drains or discards the rest of the body. */
  #endBody(truncated: boolean): void {
    try {
      if (this.#reader) this.#result = this.#reader.end(truncated);
    } catch (error) {
      this.#fail(error);
    }
    if (!this.#settlers) return;

    this.#reader = undefined;
    this.#decoder?.stop();
    this.#decoder = undefined;
    if (truncated || !this.#transfer?.drainable || (this.#head?.length ?? 0) > MAX_DRAINED_BYTES) this.#finish();
    else {
      this.#remaining = MAX_DRAINED_BYTES;
      this.#drainTimer = setTimeout(() => this.#finish(), MAX_DRAIN_MS);
    }
  }

  #fail(error: unknown): void {
    const fatal = fatalErrorOf(error);
    if (fatal) this.onAbort(fatal);
    // A failure while draining an unwanted body does not change the result.
    else if (this.#result) this.#finish();
    else if (this.#settlers) this.#finish(this.#reader?.fail(resultOfError(error)) ?? resultOfError(error));
  }

  #finish(result = this.#result as VisitResult): void {
    const connection = this.#httpRequest.request.reportAddress ? this.#connection : undefined;
    this.#settle()?.resolve(connection ? { ...result, publicAddress: !connection.isPrivate } : result);
  }

  /** Releases all resources. Returns undefined if the exchange was already settled. */
  #settle(): Settlers | undefined {
    const settlers = this.#settlers;
    if (!settlers) return undefined;
    this.#settlers = this.#reader = this.#result = undefined;
    this.#client.deadlines.delete(this);
    if (this.#isHeavy) this.#client.heavyPages.leave(this);
    if (this.#drainTimer) clearTimeout(this.#drainTimer);
    this.#decoder?.stop();
    this.#transfer?.cancel();
    if (this.#attempt) cancelAttempt(this.#attempt);
    return settlers;
  }
}
