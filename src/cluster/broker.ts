import { setTimeout as sleep } from "node:timers/promises";
import type { Notify } from "../core/visitor.js";
import { messageOf } from "../util/errors.js";
import { seconds } from "../util/sleep.js";
import { type Client, clusterError, connect, explainError, redactAddress } from "./connect.js";
import { allPartitions, CRAWLS, channelOf, keyOf } from "./protocol.js";
import type { ScriptName } from "./scripts.js";

export type Argument = string | number | Buffer;
/** An entry in the registry of crawls, or in the registry of one crawl's workers. */
export type RegistryEntry = [name: string, ageMs: number, value: string];

/** The broker does not hold this crawl, because the crawl has ended or the broker has lost its data. */
export class CrawlGoneError extends Error {}

const RETRY_MS = 100;
/** A network that drops packets gives no error until the socket times out, so silence is reported before that. */
const MAX_SILENT_SECONDS = 3;
/** A server sends these errors while it is starting, failing over or busy. */
const TRANSIENT_REPLY =
  /(^|-)(LOADING|CLUSTERDOWN|TRYAGAIN|READONLY|MASTERDOWN|NOREPLICAS|BUSY|MOVED|ASK) |non local key/;
/** Only a replica sends these. Redis 6.2 puts the code of an error in a script after a prefix and a hyphen. */
const REPLICA_REPLY = /(^|-)(READONLY|MASTERDOWN) /;

/** A client for the Valkey or Redis server. It retries each call until the server responds. */
export class Broker {
  readonly displayAddress: string;
  /** The `performance.now()` at which a call last failed because the server was unavailable. */
  lastFailureAt = Number.NEGATIVE_INFINITY;
  readonly #address: string;
  readonly #commands: Client;
  readonly #subscriber: Client;
  readonly #notify: Notify;
  #maxWaitMs: number;
  readonly #handlers = new Map<string, (message: string) => void>();
  #retrying = 0;
  /** Whether the server has responded as a replica since the current retries began. */
  #demoted = false;
  /** Counted in ticks of a timer, so that a pause of this process is not taken for one of the server. */
  #silentSeconds = 0;
  readonly #watchdog = setInterval(() => this.#checkSilence(), 1000).unref();
  /** The user has been told that the server is unavailable. */
  #reported = false;
  #closed = false;
  readonly #pendingCalls = new Set<(error: unknown) => void>();

  /** `maxWaitMs` is how long a call is retried while the server is unavailable. */
  static async open(address: string, notify: Notify, maxWaitMs: number, signal?: AbortSignal): Promise<Broker> {
    return new Broker(address, await connect(address, signal), notify, maxWaitMs);
  }

  constructor(address: string, [commands, subscriber]: [Client, Client], notify: Notify, maxWaitMs: number) {
    this.displayAddress = redactAddress(address);
    this.#address = address;
    this.#commands = commands;
    this.#subscriber = subscriber;
    this.#notify = notify;
    this.#maxWaitMs = maxWaitMs;
    subscriber.on("message", (channel: string, message: string) => this.#handlers.get(channel)?.(message));
    // The subscriber sends nothing, so it would not notice that its own connection is dead too.
    if (!commands.isCluster) commands.on("close", () => this.#closed || this.#reconnect());
  }

  /** Runs a Lua script. With `asBytes`, the strings in the reply are Buffers. */
  run<Reply = unknown>(script: ScriptName, key: string, args: readonly Argument[] = [], asBytes = false) {
    const scripts = this.#commands as unknown as Record<string, (key: string, args: unknown) => Promise<Reply>>;
    return this.#call(() => scripts[`${script}Script${asBytes ? "Buffer" : ""}`](key, args));
  }

  /** Messages may be lost. They only reduce latency, because polling finds everything that they announce. */
  async subscribe(channel: string, handler: (message: string) => void): Promise<void> {
    this.#handlers.set(channel, handler);
    await this.#call(() => this.#subscriber.subscribe(channel));
  }

  unsubscribe(channel: string): void {
    this.#handlers.delete(channel);
    this.#subscriber.unsubscribe(channel).catch(() => {});
  }

  /** Deletes a crawl. Its registry entry goes last, so that an interrupted removal is found and finished later. */
  async remove(crawl: string): Promise<void> {
    const channel = channelOf(crawl, "workers");
    await Promise.all(allPartitions().map((partition) => this.run("remove", keyOf(crawl, partition), [channel])));
    await this.run("crawlRegistry", CRAWLS, [crawl, ""]);
  }

  /** Makes calls fail at once while the server is unavailable, so that a shutdown is not delayed. */
  stopRetrying(): void {
    this.#maxWaitMs = 0;
  }

  close(): void {
    this.#closed = true;
    clearInterval(this.#watchdog);
    this.#commands.disconnect();
    this.#subscriber.disconnect();
    for (const reject of this.#pendingCalls) reject(this.#closedError());
  }

  /**
   * After a failover, open connections stay on the old primary, and only new ones reach its successor. A Cluster's
   * client is redirected by the server instead.
   */
  #reconnect(): void {
    for (const client of [this.#commands, this.#subscriber]) {
      // Many calls fail together, and the status stays "ready" until the socket has closed.
      if ("stream" in client && client.status === "ready" && client.stream.writable) client.disconnect(true);
    }
  }

  #checkSilence(): void {
    this.#silentSeconds = this.#pendingCalls.size > 0 ? this.#silentSeconds + 1 : 0;
    if (this.#silentSeconds <= MAX_SILENT_SECONDS) return;
    if (this.#maxWaitMs === 0) this.close();
    else this.#reportUnavailable();
  }

  #reportUnavailable(): void {
    if (this.#reported) return;
    this.#reported = true;
    const state = this.#demoted
      ? "has become a replica. Waiting for the new primary."
      : "is not responding. Waiting for it.";
    this.#notify(`The broker at ${this.displayAddress} ${state}`);
  }

  #closedError(): Error {
    return clusterError(`The connection to the broker at ${this.displayAddress} is closed.`);
  }

  #call<Reply>(send: () => Promise<Reply>): Promise<Reply> {
    return new Promise((resolve, reject) => {
      this.#pendingCalls.add(reject);
      this.#retry(send)
        .then(resolve, reject)
        .finally(() => this.#pendingCalls.delete(reject));
    });
  }

  async #retry<Reply>(send: () => Promise<Reply>): Promise<Reply> {
    let since: number | undefined;
    try {
      while (!this.#closed) {
        try {
          const reply = await send();
          this.#silentSeconds = 0;
          if (this.#reported && this.#retrying === (since === undefined ? 0 : 1)) {
            this.#reported = false;
            this.#notify(`The broker at ${this.displayAddress} is back.`);
          }
          return reply;
        } catch (error) {
          const text = messageOf(error);
          if (text.startsWith("GONE")) throw new CrawlGoneError(text);
          if ((error as Error).name === "ReplyError" && !TRANSIENT_REPLY.test(text))
            throw explainError(error, this.#address);
          if (REPLICA_REPLY.test(text)) {
            this.#demoted = true;
            this.#reconnect();
          }
        }
        if (this.#closed) break;
        this.lastFailureAt = performance.now();
        if (since === undefined) this.#retrying++;
        this.#reportUnavailable();
        since ??= this.lastFailureAt;
        if (this.lastFailureAt - since > this.#maxWaitMs) {
          setImmediate(() => this.close());
          const waited = seconds(this.#maxWaitMs);
          const cause = this.#demoted
            ? `has had no primary for ${waited}. Give the address of the new primary.`
            : `has not responded for ${waited}. Restart it.`;
          throw clusterError(
            `The broker at ${this.displayAddress} ${cause} With --db, run the same command again to resume.`,
          );
        }
        await sleep(RETRY_MS);
      }
      throw this.#closedError();
    } finally {
      if (since !== undefined && --this.#retrying === 0) this.#demoted = false;
    }
  }
}
