import { setTimeout as sleep } from "node:timers/promises";
import { ignore } from "../../util/errors.js";
import type { HttpSettings } from "../settings.js";
import { descriptorLimit } from "./descriptors.js";
import { Dialer, endpointOf } from "./dial.js";
import type { HostLookup } from "./resolver.js";
import { type Attempt, type Connection, type ConnectionEvents, type Endpoint, IDLE_MS } from "./types.js";

const MAX_ORIGINS = 2048;
const MAX_IDLE = 256;
/** An unused connection is kept for this many ticks. One timer that always runs is cheaper than one for each request. */
const IDLE_TICKS = 5;
/** Only a handshake shows whether a server speaks HTTP/2. Other requests wait this long for the first, as the host may be down. */
const FIRST_CONNECTION_WAIT_MS = 300;

export interface PooledOrigin extends Endpoint {
  /** The connections that may have capacity. They are the idle ones, most recent last, and the HTTP/2 ones. */
  readonly ready: Connection[];
  /** This is set while a connection is being opened that other requests may be able to share. */
  connecting?: Promise<void>;
}

/** Keeps connections alive for reuse. It does not limit those in use, because the host gate does that. */
export class ConnectionPool {
  readonly #dialer: Dialer;
  readonly #origins = new Map<string, PooledOrigin>();
  readonly #open = new Set<Connection>();
  /** The idle connections, least recently used first, each with the tick at which it became idle. */
  readonly #idle = new Map<Connection, number>();
  readonly #timer = setInterval(() => this.#closeExpired(), IDLE_MS / IDLE_TICKS).unref();
  #tick = 0;
  #peakInUse = 0;
  /** Other threads cannot close these idle connections, so they must leave descriptors for them. */
  readonly #maxIdleDescriptors = descriptorLimit() / 4;

  constructor(settings: HttpSettings, lookup?: HostLookup) {
    this.#dialer = new Dialer(settings, { closeIdle: () => this.#closeIdle(), lookup });
  }

  /** `text` is a URL up to its path. */
  origin(text: string): PooledOrigin {
    let origin = this.#origins.get(text);
    if (!origin) {
      origin = { ...endpointOf(new URL(text)), ready: [] };
      if (this.#origins.size >= MAX_ORIGINS) this.#origins.delete(this.#origins.keys().next().value as string);
      this.#origins.set(text, origin);
    }
    return origin;
  }

  /** Returns a connection that can send immediately. The caller must use it before it yields to the event loop. */
  take(origin: PooledOrigin, publicOnly: boolean): Connection | undefined {
    const { ready } = origin;
    for (let at = ready.length - 1; at >= 0; at--) {
      const connection = ready[at];
      if (!connection.hasCapacity || (publicOnly && connection.isPrivate)) continue;
      this.#idle.delete(connection);
      if (!connection.multiplexes) remove(ready, at);
      return connection;
    }
    return undefined;
  }

  /** Calls `use` with a new connection, unless the attempt is cancelled first. */
  async connect(
    origin: PooledOrigin,
    publicOnly: boolean,
    attempt: Attempt,
    use: (connection: Connection) => void,
  ): Promise<void> {
    const events: ConnectionEvents = {
      onIdle: (connection) => {
        if (!connection.multiplexes) origin.ready.push(connection);
        this.#addIdle(connection);
      },
      onClosed: (connection) => {
        this.#open.delete(connection);
        this.#idle.delete(connection);
        remove(origin.ready, origin.ready.indexOf(connection));
      },
    };
    const dialing = this.#dialer.dial(origin, publicOnly, attempt, events).then((connection) => {
      this.#open.add(connection);
      if (connection.multiplexes) origin.ready.push(connection);
      this.#peakInUse = Math.max(this.#peakInUse, this.#open.size - this.#idle.size);
      attempt.cancel = undefined;
      if (attempt.cancelled) connection.close();
      else use(connection);
    });
    if (origin.secure && origin.multiplexes !== false && !origin.connecting) {
      const waits = [dialing.catch(ignore)];
      if (!origin.multiplexes) waits.push(sleep(FIRST_CONNECTION_WAIT_MS, undefined, { ref: false }));
      origin.connecting = Promise.race(waits).then(() => {
        origin.connecting = undefined;
      });
    }
    await dialing;
  }

  close(): void {
    clearInterval(this.#timer);
    for (const connection of this.#open) connection.close();
    this.#dialer.close();
  }

  #addIdle(connection: Connection): void {
    this.#idle.set(connection, this.#tick);
    // The limit is at least the peak number in use, or a highly concurrent crawl would reconnect after every lull.
    const maxIdle = Math.min(Math.max(MAX_IDLE, this.#peakInUse), this.#maxIdleDescriptors);
    // A request that waits for a descriptor would starve if later ones kept reusing the connections.
    if (this.#idle.size > maxIdle || this.#dialer.limiter.waiting) this.#closeIdle();
  }

  #closeExpired(): void {
    this.#tick++;
    for (const [connection, since] of this.#idle) if (this.#tick - since >= IDLE_TICKS) connection.close();
  }

  #closeIdle(): boolean {
    const oldest = this.#idle.keys().next().value;
    oldest?.close();
    return oldest !== undefined;
  }
}

function remove(list: Connection[], at: number): void {
  if (at === list.length - 1) list.pop();
  else if (at >= 0) list.splice(at, 1);
}
