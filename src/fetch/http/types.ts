import type { Response } from "../../core/response.js";

/** A response whose headers have arrived. */
export interface ResponseHead {
  readonly response: Response;
  /** The length of the body on the wire, if it is known in advance. */
  readonly length?: number;
}

/**
 * Receives one response as `onHead`, any number of `onData` calls, and `onEnd`. `onFailure` or `onUnprocessed` may end
 * the sequence at any point.
 */
export interface ResponseListener {
  onHead(head: ResponseHead): void;
  /** The chunk is borrowed. It may be overwritten once the response has ended or is cancelled. */
  onData(chunk: Buffer): void;
  onEnd(): void;
  onFailure(error: unknown): void;
  /** The server has not processed the request, so it may be resent on another connection. */
  onUnprocessed(error: unknown): void;
}

/** One request on a connection. It must not be used after its listener's final call. */
export interface Transfer {
  /** Whether draining an unwanted body would let the connection be reused. */
  readonly drainable: boolean;
  pause(): void;
  resume(): void;
  /** Cancels the request. The listener gets no further calls. */
  cancel(): void;
}

export type RequestHeaders = Readonly<Record<string, string>>;

export interface Connection {
  /** Whether the server is at a private address. */
  readonly isPrivate: boolean;
  /** Whether the connection carries many requests at once. */
  readonly multiplexes: boolean;
  /** Whether it can take a request now, without queueing it behind another. */
  readonly hasCapacity: boolean;
  send(path: string, headers: RequestHeaders, listener: ResponseListener): Transfer;
  close(): void;
}

/** The events that a connection reports to the pool. */
export interface ConnectionEvents {
  onIdle(connection: Connection): void;
  onClosed(connection: Connection): void;
}

/** How long an unused connection is kept. */
export const IDLE_MS = 15_000;
/** This is twice Chrome's limit. */
export const MAX_HEAD_BYTES = 512 * 1024;
