import { SitetrieError } from "../../core/errors.js";
import { combinedHeader } from "../../core/response.js";
import type { VisitRequest, VisitResult } from "../../core/visitor.js";
import type { Pipeline, ResponseReader } from "../../extract/pipeline.js";
import type { HttpSettings } from "../settings.js";
import { codingsOf } from "./codings.js";
import type { ConnectionPool, Origin } from "./connection-pool.js";
import type { Deadlines, PendingRequest } from "./deadlines.js";
import { Decoder, type DecoderOutput } from "./decoder.js";
import { Failure, outcomeOf } from "./failure.js";
import type { Attempt } from "./tcp.js";
import type { Connection, Head, Listener, RequestHeaders, Transfer } from "./types.js";

/** An unwanted body is read to keep its connection, unless a new connection would cost less. */
const MAX_DRAINED_BYTES = 64 * 1024;
const MAX_DRAIN_MS = 250;
/** A new HTTP/1 connection is never stale. A new HTTP/2 one can turn requests away unread, but not for ever. */
const MAX_SENDS = 5;

export interface HttpClient {
  readonly settings: HttpSettings;
  readonly pipeline: Pipeline;
  readonly pool: ConnectionPool;
  readonly watch: Deadlines;
}

export interface HttpRequest {
  readonly url: string;
  readonly origin: Origin;
  readonly path: string;
  readonly headers: RequestHeaders;
  readonly request: VisitRequest;
  readonly signal: AbortSignal;
  resolve(outcome: VisitResult): void;
  reject(error: unknown): void;
}

/** One visit, from finding a connection to its outcome. */
export class Exchange implements Listener, DecoderOutput, PendingRequest {
  readonly signal: AbortSignal;
  readonly #transport: HttpClient;
  readonly #order: HttpRequest;
  #settled = false;
  #sends = 0;
  #attempt: Attempt | undefined;
  #connection: Connection | undefined;
  /** Set while bytes may still come. */
  #transfer: Transfer | undefined;
  #head: Head | undefined;
  #outcome: VisitResult | undefined;
  /** Set while the body is wanted. Without it, `#outcome` is final. */
  #reader: ResponseReader | undefined;
  #decoder: Decoder | undefined;
  /** A failure of the connection, which waits until what came before it is decoded. */
  #lost: unknown;
  /** How many more bytes may be read, or drained. */
  #room = 0;
  #drainTimer: NodeJS.Timeout | undefined;

  constructor(transport: HttpClient, order: HttpRequest) {
    this.signal = order.signal;
    this.#transport = transport;
    this.#order = order;
  }

  start(mayJoin = true): void {
    if (this.#settled) return;
    const { pool } = this.#transport;
    const { origin, request } = this.#order;
    const publicOnly = request.publicOnly === true;
    // After one stale HTTP/1 connection, its idle neighbours are likely to be stale too.
    const kept = this.#connection?.multiplexes === false ? undefined : pool.take(origin, publicOnly);
    if (kept) this.#send(kept);
    else if (origin.coming && mayJoin) void origin.coming.then(() => this.start(false));
    else {
      this.#attempt = { cancelled: false };
      pool.connect(origin, publicOnly, this.#attempt, (made) => this.#send(made)).catch((error) => this.#fail(error));
    }
  }

  #send(connection: Connection): void {
    this.#connection = connection;
    this.#sends++;
    try {
      this.#transfer = connection.send(this.#order.path, this.#order.headers, this);
    } catch (error) {
      this.#fail(error);
    }
  }

  onUnheard(error: unknown): void {
    this.#transfer = undefined;
    if (this.#sends < MAX_SENDS) this.start();
    else this.#fail(error);
  }

  onHead(head: Head): void {
    const { settings, pipeline } = this.#transport;
    const { url, request } = this.#order;
    this.#head = head;
    try {
      this.#reader = pipeline.open(url, head.response, request);
    } catch (error) {
      this.#fail(error);
    }
    if (this.#settled) return;
    this.#room = request.maxBody ?? settings.maxBody;
    if (!this.#reader?.wantsMore) this.#leaveBody(false);
    else {
      const codings = codingsOf(combinedHeader(head.response.headers, "content-encoding"));
      if (codings.length > 0) this.#decoder = new Decoder(codings, this);
    }
  }

  onData(chunk: Buffer): void {
    if (!this.#reader) {
      this.#room -= chunk.length;
      if (this.#room < 0) this.#finish();
    } else if (this.#decoder) this.#decoder.write(chunk);
    else this.onDecoded(chunk);
  }

  onEnd(): void {
    this.#transfer = undefined;
    if (this.#decoder) this.#decoder.end();
    else this.#leaveBody(false);
  }

  onFailure(error: unknown): void {
    this.#transfer = undefined;
    this.#lost = error;
    if (this.#decoder) this.#decoder.end();
    else this.#fail(error);
  }

  onDecoded(chunk: Buffer): void {
    const reader = this.#reader;
    if (!reader) return;
    const over = chunk.length > this.#room;
    try {
      reader.write(over ? chunk.subarray(0, this.#room) : chunk);
    } catch (error) {
      // Thrown from a socket's callback, it would end the process and not just this page.
      this.#fail(error);
      return;
    }
    this.#room -= chunk.length;
    if (!reader.wantsMore) this.#leaveBody(false);
    else if (over) this.#leaveBody(true);
  }

  onDecodedAll(): void {
    if (this.#lost) this.#fail(this.#lost);
    else if (this.#reader) this.#leaveBody(false);
  }

  onUndecodable(failure: Failure): void {
    if (this.#reader) this.#fail(this.#lost ?? failure);
  }

  onPressure(full: boolean): void {
    if (full) this.#transfer?.pause();
    else this.#transfer?.resume();
  }

  onTimeout(): void {
    const what = this.#head ? "the body did not end" : this.#transfer ? "no answer" : "no connection";
    const seconds = this.#transport.settings.timeout / 1000;
    this.#fail(new Failure("timeout", `${what} within ${seconds} s: --timeout allows more`));
  }

  onAbort(reason: unknown): void {
    if (this.#settle()) this.#order.reject(reason);
  }

  /** Completes the outcome with what has been read, and gets rid of the rest of the body. */
  #leaveBody(cut: boolean): void {
    try {
      if (this.#reader) this.#outcome = this.#reader.end(cut);
    } catch (error) {
      this.#fail(error);
    }
    if (this.#settled) return;

    this.#reader = undefined;
    this.#decoder?.stop();
    this.#decoder = undefined;
    if (cut || !this.#transfer?.worthDraining || (this.#head?.length ?? 0) > MAX_DRAINED_BYTES) this.#finish();
    else {
      this.#room = MAX_DRAINED_BYTES;
      this.#drainTimer = setTimeout(() => this.#finish(), MAX_DRAIN_MS);
    }
  }

  #fail(error: unknown): void {
    if (error instanceof SitetrieError) this.onAbort(error);
    // What becomes of a body that nobody wants changes nothing.
    else if (this.#outcome) this.#finish();
    else this.#finish(this.#reader?.fail(outcomeOf(error)) ?? outcomeOf(error));
  }

  #finish(outcome = this.#outcome as VisitResult): void {
    if (!this.#settle()) return;
    const connection = this.#order.request.reportAddress ? this.#connection : undefined;
    this.#order.resolve(connection ? { ...outcome, publicAddress: !connection.isPrivate } : outcome);
  }

  /** Lets go of everything. False if that has happened before. */
  #settle(): boolean {
    if (this.#settled) return false;
    this.#settled = true;
    this.#reader = undefined;
    this.#transport.watch.delete(this);
    clearTimeout(this.#drainTimer);
    this.#decoder?.stop();
    this.#transfer?.cancel();
    if (this.#attempt) {
      this.#attempt.cancelled = true;
      this.#attempt.cancel?.();
    }
    return true;
  }
}
