import { EventEmitter } from "node:events";
import type { Readable, Writable } from "node:stream";
import type { CDPSession } from "playwright-core";

/** A session of the DevTools protocol, with the browser or with a tab. Playwright only supplies the protocol's types. */
export type Session = Pick<CDPSession, "on" | "send"> & { removeAllListeners(): unknown };

interface Call {
  readonly sessionId: string | undefined;
  resolve(result: unknown): void;
  reject(error: Error): void;
}

/** The DevTools protocol over a pair of pipes: each message is JSON, and ends with a zero byte. */
export class Connection {
  readonly #commands: Writable;
  readonly #calls = new Map<number, Call>();
  readonly #sessions = new Map<string | undefined, EventEmitter>();
  #lastId = 0;
  readonly browser = this.session(undefined);

  constructor(commands: Writable, responses: Readable) {
    this.#commands = commands;
    let partial = "";
    responses.setEncoding("utf8").on("data", (text: string) => {
      const messages = text.split("\0");
      messages[0] = partial + messages[0];
      partial = messages.pop() ?? "";
      for (const message of messages) this.#receive(message);
    });
    this.browser.on("Target.detachedFromTarget", ({ sessionId }) => this.#end(sessionId));
  }

  session(sessionId: string | undefined): Session {
    const emitter = new EventEmitter();
    this.#sessions.set(sessionId, emitter);
    const send = (method: string, params?: object) =>
      new Promise((resolve, reject) => {
        if (!this.#sessions.has(sessionId)) throw new Error("it was closed");
        this.#calls.set(++this.#lastId, { sessionId, resolve, reject });
        this.#commands.write(`${JSON.stringify({ id: this.#lastId, sessionId, method, params })}\0`);
      });
    return Object.assign(emitter, { send }) as unknown as Session;
  }

  /** Rejects the calls in progress and all later ones, once the browser has exited. */
  close(): void {
    for (const sessionId of this.#sessions.keys()) this.#end(sessionId);
  }

  #end(sessionId: string | undefined): void {
    this.#sessions.delete(sessionId);
    for (const [id, call] of this.#calls)
      if (call.sessionId === sessionId && this.#calls.delete(id)) call.reject(new Error("it was closed"));
  }

  #receive(message: string): void {
    const { id, sessionId, method, params, result, error } = JSON.parse(message);
    if (method) this.#sessions.get(sessionId)?.emit(method, params);
    else if (error) this.#calls.get(id)?.reject(new Error(error.message));
    else this.#calls.get(id)?.resolve(result);
    this.#calls.delete(id);
  }
}

/** The browser itself has stopped responding. */
export class BrowserHungError extends Error {}

/** The timeout for browser operations that no script of a page can delay. */
export const BROWSER_TIMEOUT_MS = 60_000;

export function withTimeout<Value>(
  work: Promise<Value>,
  ms = BROWSER_TIMEOUT_MS,
  makeError: () => Error = () => new BrowserHungError("it does not respond"),
): Promise<Value> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(makeError()), ms);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
