import { ignore } from "../../util/errors.js";
import type { HttpSettings } from "../settings.js";
import { Dialer, type Endpoint, endpointOf } from "./dial.js";
import type { Attempt } from "./tcp.js";
import type { Connection, Keeper } from "./types.js";

const MAX_ORIGINS = 2048;
const MAX_IDLE = 256;

export interface Origin extends Endpoint {
  /** Its connections that may have room: the idle ones, the latest last, and those that speak HTTP/2. */
  readonly ready: Connection[];
  /** An HTTP/2 connection that is being made, and will have room for many. */
  coming?: Promise<void>;
}

/** Keeps connections for the next request. It sets no limit on those in use: politeness is not its job. */
export class ConnectionPool {
  readonly #dialer: Dialer;
  readonly #origins = new Map<string, Origin>();
  readonly #open = new Set<Connection>();
  /** The longest idle first. */
  readonly #idle = new Set<Connection>();
  #mostBusy = 0;

  constructor(settings: HttpSettings) {
    this.#dialer = new Dialer(settings);
  }

  /** `text` is a URL up to its path. */
  origin(text: string): Origin {
    let origin = this.#origins.get(text);
    if (!origin) {
      origin = { ...endpointOf(new URL(text)), ready: [] };
      if (this.#origins.size >= MAX_ORIGINS) this.#origins.delete(this.#origins.keys().next().value as string);
      this.#origins.set(text, origin);
    }
    return origin;
  }

  /** A connection that can send at once. The caller must use it before it yields. */
  take(origin: Origin, publicOnly: boolean): Connection | undefined {
    const { ready } = origin;
    for (let at = ready.length - 1; at >= 0; at--) {
      const connection = ready[at];
      if (!connection.hasRoom || (publicOnly && connection.isPrivate)) continue;
      this.#idle.delete(connection);
      if (!connection.multiplexes) remove(ready, at);
      return connection;
    }
    return undefined;
  }

  /** Calls `use` with a new connection, unless the attempt is given up first. */
  async connect(origin: Origin, publicOnly: boolean, attempt: Attempt, use: (made: Connection) => void): Promise<void> {
    const keeper: Keeper = {
      onIdle: (connection) => {
        if (!connection.multiplexes) origin.ready.push(connection);
        this.#keep(connection);
      },
      onClosed: (connection) => {
        this.#open.delete(connection);
        this.#idle.delete(connection);
        remove(origin.ready, origin.ready.indexOf(connection));
      },
    };
    const dialing = this.#dialer.dial(origin, publicOnly, attempt, keeper).then((connection) => {
      this.#open.add(connection);
      if (connection.multiplexes) origin.ready.push(connection);
      this.#mostBusy = Math.max(this.#mostBusy, this.#open.size - this.#idle.size);
      attempt.cancel = undefined;
      if (attempt.cancelled) connection.close();
      else use(connection);
    });
    if (origin.multiplexes && !origin.coming) {
      origin.coming = dialing.catch(ignore).then(() => {
        origin.coming = undefined;
      });
    }
    await dialing;
  }

  close(): void {
    for (const connection of this.#open) connection.close();
  }

  #keep(connection: Connection): void {
    this.#idle.add(connection);
    // Never fewer than were in use at once, or a crawl with many would reconnect after each lull.
    if (this.#idle.size > Math.max(MAX_IDLE, this.#mostBusy)) this.#idle.values().next().value?.close();
  }
}

function remove(list: Connection[], at: number): void {
  if (at === list.length - 1) list.pop();
  else if (at >= 0) list.splice(at, 1);
}
