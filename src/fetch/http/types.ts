import type { Response } from "../../core/response.js";

/** A response whose headers have arrived. */
export interface ResponseHead {
  readonly response: Response;
  /** The length of the body on the wire, if it is known in advance. */
  readonly length?: number;
}

/**
 * Receives one response as `onHead`, any number of `onData` calls, and `onEnd`. `onFailure` or `onResend` may end
 * the sequence at any point.
 */
export interface ResponseListener {
  onHead(head: ResponseHead): void;
  /** The chunk is borrowed. It may be overwritten once the response has ended or is cancelled. */
  onData(chunk: Buffer): void;
  onEnd(): void;
  onFailure(error: unknown): void;
  /** The connection is at fault and not the URL, so the request may be resent on another one. */
  onResend(error: unknown): void;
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

/** One attempt to open a connection. */
export interface Attempt {
  /** Cancels the attempt. Each step of opening a connection replaces it. */
  cancel?: () => void;
  cancelled: boolean;
  /** The request's timeout is stopped during a lookup, and while it waits for a descriptor or a proxy. */
  stopTimer?(): void;
  /** Starts the timeout again, from zero. */
  startTimer?(): void;
}

export function cancelAttempt(attempt: Attempt): void {
  attempt.cancelled = true;
  attempt.cancel?.();
}

/** A TLS server, with what earlier connections have revealed about it. */
export interface TlsPeer {
  /** The hostname, without the brackets of an IPv6 address. */
  readonly host: string;
  /** The caller can only use HTTP/1.1. */
  readonly http1Only?: boolean;
  /** The TLS session, which lets the next connection skip most of the handshake. */
  session?: Buffer;
  /** HTTP/2 has failed, so HTTP/1.1 is used. */
  fellBack?: boolean;
  /** The server has refused HTTP/1.1 in the handshake, or the user has ruled out falling back to it. */
  http2Only?: boolean;
  /** The server prefers a Diffie-Hellman group that is too small. */
  withoutDhe?: boolean;
  /** The certificate needs the authorities of SSL_CERT_FILE or SSL_CERT_DIR. */
  allAuthorities?: boolean;
}

/** A scheme, host and port. */
export interface Endpoint extends TlsPeer {
  readonly secure: boolean;
  readonly port: number;
  /** The value of `Host`. */
  readonly authority: string;
  /** Whether the last connection used HTTP/2. */
  multiplexes?: boolean;
  /** The most requests at a time that the server takes on one HTTP/2 connection. */
  maxStreams?: number;
}

/** Makes all later requests to the endpoint use HTTP/1.1. Returns false if it is known to refuse that. */
export function fallBackToHttp1(endpoint: Endpoint): boolean {
  if (endpoint.http2Only) return false;
  endpoint.fellBack = true;
  endpoint.multiplexes = false;
  return true;
}

/** How long an unused connection is kept. */
export const IDLE_MS = 15_000;
/** This is twice Chrome's limit. */
export const MAX_HEAD_BYTES = 512 * 1024;
