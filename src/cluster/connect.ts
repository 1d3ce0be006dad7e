import { isIP } from "node:net";
import { Cluster, Redis, type RedisOptions } from "ioredis";
import { SitetrieError } from "../core/errors.js";
import { withoutBrackets } from "../core/origin.js";
import { messageOf } from "../util/errors.js";
import { SCRIPTS } from "./scripts.js";

export type Client = Redis | Cluster;

const RECONNECT_MS = 200;
/** XTRIM MINID and XPENDING IDLE were added in Redis 6.2. */
const MIN_VERSION = 6.2;

/** Removes the user name and password from the broker's address. Messages only ever show this form. */
export function redactAddress(address: string): string {
  const { protocol, host } = new URL(address);
  return `${protocol}//${host}`;
}

export const clusterError = (message: string): SitetrieError => new SitetrieError("CLUSTER_FAILED", message);

/** Checks that a server or a Cluster is suitable, and opens one connection for commands and one for Pub/Sub. */
export async function connect(address: string, signal?: AbortSignal): Promise<[commands: Client, subscriber: Client]> {
  const { host, port, db, ...options } = optionsOf(new URL(address));
  const clients: Client[] = [];
  const closeAll = (): void => {
    for (const client of clients) client.disconnect();
  };
  let cause: unknown;
  async function open<Kind extends Client>(client: Kind): Promise<Kind> {
    clients.push(client);
    // The cause is only reported here: `connect` rejects with an error that just says that the connection closed.
    client.on("error", (error) => {
      cause ??= error;
    });
    signal?.throwIfAborted();
    await client.connect();
    if (cause !== undefined) throw cause;
    return client;
  }
  const openServer = () => open(new Redis({ ...options, host, port, db, retryStrategy: () => RECONNECT_MS }));
  const openCluster = () =>
    open(
      new Cluster([{ host, port }], {
        redisOptions: options,
        scripts: options.scripts,
        lazyConnect: true,
        enableOfflineQueue: false,
        clusterRetryStrategy: () => RECONNECT_MS,
      }),
    );
  signal?.addEventListener("abort", closeAll);
  try {
    const first = await openServer();
    const info = await first.info();
    checkServer(info, address);
    if (!/^cluster_enabled:1/m.test(info)) return [first, await openServer()];
    if (!/^cluster_state:ok/m.test(await first.cluster("INFO"))) throw new Error("its Cluster is down");
    first.disconnect();
    const commands = await openCluster();
    for (const node of commands.nodes("master")) checkServer(await node.info(), address);
    return [commands, await openCluster()];
  } catch (error) {
    closeAll();
    signal?.throwIfAborted();
    throw error instanceof SitetrieError ? error : explainError(cause ?? error, address);
  } finally {
    signal?.removeEventListener("abort", closeAll);
  }
}

function optionsOf(url: URL) {
  const host = withoutBrackets(url.hostname);
  const password = percentDecode(url.password) || process.env.SITETRIE_CLUSTER_PASSWORD || undefined;
  return {
    host,
    port: Number(url.port || 6379),
    db: Number(url.pathname.slice(1)),
    // With a user name, a server that needs no password accepts any. Without one, ioredis would print a warning.
    username: password && (percentDecode(url.username) || "default"),
    password,
    tls: url.protocol === "rediss:" ? { servername: isIP(host) ? undefined : host } : undefined,
    protocol: 2,
    lazyConnect: true,
    // A command fails as soon as its connection does, and `Broker` decides whether to retry it.
    enableOfflineQueue: false,
    maxRetriesPerRequest: 0,
    // The ready check would print a warning if INFO is denied. `Broker` retries while a server is loading its data.
    enableReadyCheck: false,
    socketTimeout: 20_000,
    disconnectTimeout: 0,
    scripts: Object.fromEntries(
      Object.entries(SCRIPTS).map(([name, lua]) => [`${name}Script`, { lua, numberOfKeys: 1 }]),
    ),
  } satisfies RedisOptions;
}

function percentDecode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function checkServer(info: string, address: string): void {
  const field = (name: string): string | undefined => new RegExp(`^${name}:(\\S+)`, "m").exec(info)?.[1];
  const broker = `The broker at ${redactAddress(address)}`;
  const [version, policy] = [field("redis_version"), field("maxmemory_policy") ?? "noeviction"];
  if (Number.parseFloat(version ?? "") < MIN_VERSION) {
    throw clusterError(`${broker} is Redis ${version}. Use Valkey, or Redis ${MIN_VERSION} or later.`);
  }
  if ((field("server_mode") ?? field("redis_mode")) === "sentinel") throw sentinelError(address);
  // The volatile-* policies only evict keys that have an expiry time, and no key of a crawl has one.
  if (policy !== "noeviction" && !policy.startsWith("volatile-")) {
    const cause = `${broker} evicts keys (maxmemory-policy ${policy}), and would lose parts of a crawl.`;
    throw clusterError(`${cause} Set maxmemory-policy to noeviction or a volatile-* policy.`);
  }
  if (field("role") === "slave" && field("cluster_enabled") !== "1") {
    throw clusterError(`${broker} is a replica. Give the address of its primary.`);
  }
}

function sentinelError(address: string): SitetrieError {
  const remedy = "Give the address of the primary that it monitors, or one that follows the primary after a failover.";
  return clusterError(`The server at ${redactAddress(address)} is a Sentinel, which stores no data. ${remedy}`);
}

/**
 * Keeps only the text of the client's error, because the error object holds the command, and so perhaps the password.
 */
export function explainError(error: unknown, address: string): SitetrieError {
  const text = messageOf(error instanceof AggregateError ? error.errors[0] : error).replace(/\.?( script: .*)?$/s, "");
  const broker = `broker at ${redactAddress(address)}`;
  const remedy = "Give it as redis://:PASSWORD@HOST:PORT, or in SITETRIE_CLUSTER_PASSWORD.";
  if (/NOAUTH/.test(text)) return clusterError(`The ${broker} requires a password. ${remedy}`);
  if (/WRONGPASS/.test(text)) return clusterError(`The ${broker} rejected the password. ${remedy}`);
  if (/(NOPERM.*|unknown command )['`]info['`]/i.test(text)) {
    const cause = `The ${broker} does not allow INFO, which sitetrie needs to check its version and eviction policy.`;
    return clusterError(`${cause} Grant the user +info, and do not rename the command.`);
  }
  // A database number in the address makes the client send SELECT before INFO can identify a Sentinel.
  if (/unknown command ['`]select['`]/i.test(text)) return sentinelError(address);
  if (/NOPERM|user executing the script/.test(text)) {
    return clusterError(
      `The ${broker} denied this user access (${text}). Grant the user ~sitetrie:* &sitetrie:* +@all.`,
    );
  }
  if (/\bOOM\b/.test(text)) return clusterError(`The ${broker} is out of memory. Raise its maxmemory.`);
  if (/certificate/i.test(text)) {
    return clusterError(
      `Cannot trust the ${broker}: ${text}. Set NODE_EXTRA_CA_CERTS to the file of its CA certificate.`,
    );
  }
  if (/wrong version number|packet length too long/.test(text)) {
    return clusterError(`The ${broker} does not use TLS on that port. Use redis://, or give its TLS port.`);
  }
  if (/DB index|SELECT is not allowed/.test(text)) {
    return clusterError(`The ${broker} has no database with that number. Leave out the number after the port.`);
  }
  // Another kind of server may echo an unknown command, which could be the one with the password.
  const cause = /\bauth\b|Protocol error|Unknown RESP/i.test(text) ? "it is neither Valkey nor Redis" : text;
  return clusterError(`Cannot use the ${broker}: ${cause}. Check that it is running there. For TLS, use rediss://.`);
}
