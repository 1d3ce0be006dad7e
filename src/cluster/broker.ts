import { setTimeout as sleep } from "node:timers/promises";
import type { Notify } from "../core/visitor.js";
import { messageOf } from "../util/errors.js";
import { seconds } from "../util/sleep.js";
import { type Client, connect, explain, failed, shownAddress } from "./connect.js";
import { CRAWLS, channelOf, everyPartition, keyOf } from "./protocol.js";
import type { ScriptName } from "./scripts.js";

export type Argument = string | number | Buffer;
/** An entry of the list of crawls, or of a crawl's workers. */
export type RegistryEntry = [name: string, ageMs: number, value: string];

/** The engine does not hold this crawl: it is over, or the engine has lost it. */
export class CrawlGone extends Error {}

const RETRY_MS = 100;
/** Replies of a server that is starting, failing over or busy. */
const PASSING = /^(LOADING|CLUSTERDOWN|TRYAGAIN|READONLY|MASTERDOWN|BUSY|MOVED|ASK)\b|non local key/;

/** The Valkey or Redis server. A step is sent again until the server answers it. */
export class Broker {
  readonly shown: string;
  /** When a step last failed for want of a server, by `performance.now()`. */
  troubleAt = Number.NEGATIVE_INFINITY;
  readonly #address: string;
  readonly #commands: Client;
  readonly #listener: Client;
  readonly #notify: Notify;
  #patienceMs: number;
  readonly #hearers = new Map<string, (message: string) => void>();
  #retrying = 0;
  #closed = false;
  readonly #waiting = new Set<(error: unknown) => void>();

  /** `patienceMs`: how long a step waits for a server that has gone away. */
  static async open(address: string, notify: Notify, patienceMs: number, signal?: AbortSignal): Promise<Broker> {
    return new Broker(address, await connect(address, signal), notify, patienceMs);
  }

  constructor(address: string, [commands, listener]: [Client, Client], notify: Notify, patienceMs: number) {
    this.shown = shownAddress(address);
    this.#address = address;
    this.#commands = commands;
    this.#listener = listener;
    this.#notify = notify;
    this.#patienceMs = patienceMs;
    listener.on("message", (channel: string, message: string) => this.#hearers.get(channel)?.(message));
  }

  /** Strings in the reply are Buffers with `asBytes`. */
  run<Reply = unknown>(script: ScriptName, key: string, args: readonly Argument[] = [], asBytes = false) {
    const steps = this.#commands as unknown as Record<string, (key: string, args: unknown) => Promise<Reply>>;
    return this.#persist(() => steps[`${script}Step${asBytes ? "Buffer" : ""}`](key, args));
  }

  /** Messages only save a wait: all that they tell is also found by looking. */
  async listen(channel: string, hear: (message: string) => void): Promise<void> {
    this.#hearers.set(channel, hear);
    await this.#persist(() => this.#listener.subscribe(channel));
  }

  ignore(channel: string): void {
    this.#hearers.delete(channel);
    this.#listener.unsubscribe(channel).catch(() => {});
  }

  /** The list goes last, so that a removal that was cut short is found and finished. */
  async remove(crawl: string): Promise<void> {
    const channel = channelOf(crawl, "workers");
    await Promise.all(everyPartition().map((partition) => this.run("remove", keyOf(crawl, partition), [channel])));
    await this.run("rollOfCrawls", CRAWLS, [crawl, ""]);
  }

  /** Someone is waiting for the end: from now on, a server that is away is not waited for. */
  stopWaiting(): void {
    this.#patienceMs = 0;
  }

  close(): void {
    this.#closed = true;
    this.#commands.disconnect();
    this.#listener.disconnect();
    for (const reject of this.#waiting) reject(this.#closedError());
  }

  #closedError(): Error {
    return failed(`The connection to the engine at ${this.shown} is closed.`);
  }

  #persist<Reply>(send: () => Promise<Reply>): Promise<Reply> {
    return new Promise((resolve, reject) => {
      this.#waiting.add(reject);
      this.#retry(send)
        .then(resolve, reject)
        .finally(() => this.#waiting.delete(reject));
    });
  }

  async #retry<Reply>(send: () => Promise<Reply>): Promise<Reply> {
    let since: number | undefined;
    try {
      while (!this.#closed) {
        try {
          const reply = await send();
          if (since !== undefined && this.#retrying === 1) this.#notify(`The engine at ${this.shown} is back.`);
          return reply;
        } catch (error) {
          const text = messageOf(error);
          if (text.startsWith("GONE")) throw new CrawlGone(text);
          if ((error as Error).name === "ReplyError" && !PASSING.test(text)) throw explain(error, this.#address);
        }
        if (this.#closed) break;
        this.troubleAt = performance.now();
        if (since === undefined && this.#retrying++ === 0) {
          this.#notify(`The engine at ${this.shown} does not answer. Waiting for it.`);
        }
        since ??= this.troubleAt;
        if (this.troubleAt - since > this.#patienceMs) {
          setImmediate(() => this.close());
          const cause = `The engine at ${this.shown} has not answered for ${seconds(this.#patienceMs)}.`;
          throw failed(`${cause} Start it again; with --db the same command then goes on.`);
        }
        await sleep(RETRY_MS);
      }
      throw this.#closedError();
    } finally {
      if (since !== undefined) this.#retrying--;
    }
  }
}
