import type { Response } from "../../core/response.js";

/** A response whose headers have arrived. */
export interface Head {
  readonly response: Response;
  /** The bytes of the body as sent, when they are known beforehand. */
  readonly length?: number;
}

/** Hears one answer: `onHead`, any `onData`, `onEnd`; or, at any point, `onFailure` or `onUnheard`. */
export interface Listener {
  onHead(head: Head): void;
  /** The bytes are lent: they may be overwritten once the answer has ended or is given up. */
  onData(chunk: Buffer): void;
  onEnd(): void;
  onFailure(error: unknown): void;
  /** The server has not dealt with the request, so it may go out again on another connection. */
  onUnheard(error: unknown): void;
}

/** One request on a connection. It is not to be used once its listener has heard the last of it. */
export interface Transfer {
  /** Reading an unwanted body to its end would save the connection. */
  readonly worthDraining: boolean;
  pause(): void;
  resume(): void;
  /** The listener hears nothing more. */
  cancel(): void;
}

export type RequestHeaders = Readonly<Record<string, string>>;

export interface Connection {
  /** The other end is at a private address. */
  readonly isPrivate: boolean;
  /** It carries many requests at once. */
  readonly multiplexes: boolean;
  /** It can take a request now, without making it wait for another. */
  readonly hasRoom: boolean;
  send(path: string, headers: RequestHeaders, listener: Listener): Transfer;
  close(): void;
}

/** What a connection tells the pool. */
export interface Keeper {
  onIdle(connection: Connection): void;
  onClosed(connection: Connection): void;
}

/** How long an unused connection is kept. */
export const IDLE_MS = 15_000;
/** Twice what Chrome takes. */
export const MAX_HEAD_BYTES = 512 * 1024;
