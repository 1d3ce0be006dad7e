import { isIP } from "node:net";
import { Cluster, Redis, type RedisOptions } from "ioredis";
import { SitetrieError } from "../core/errors.js";
import { withoutBrackets } from "../core/origin.js";
import { messageOf } from "../util/errors.js";
import { SCRIPTS } from "./scripts.js";

export type Client = Redis | Cluster;

const RECONNECT_MS = 200;
/** XTRIM MINID and XPENDING IDLE came with Redis 6.2. */
const OLDEST_VERSION = 6.2;

/** The engine's address without its user and password: the only form that is ever shown. */
export function shownAddress(address: string): string {
  const { protocol, host } = new URL(address);
  return `${protocol}//${host}`;
}

export const failed = (message: string): SitetrieError => new SitetrieError("CLUSTER_FAILED", message);

/** Two connections to a server or a Cluster that is fit for a crawl: one for commands, and one that listens. */
export async function connect(address: string, signal?: AbortSignal): Promise<[commands: Client, listener: Client]> {
  const { host, port, db, ...options } = optionsOf(new URL(address));
  const clients: Client[] = [];
  const closeAll = (): void => {
    for (const client of clients) client.disconnect();
  };
  let cause: unknown;
  async function ready<Kind extends Client>(client: Kind): Promise<Kind> {
    clients.push(client);
    // What `connect` rejects with says only that the connection closed.
    client.on("error", (error) => {
      cause ??= error;
    });
    signal?.throwIfAborted();
    await client.connect();
    if (cause !== undefined) throw cause;
    return client;
  }
  const single = () => ready(new Redis({ ...options, host, port, db, retryStrategy: () => RECONNECT_MS }));
  const cluster = () =>
    ready(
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
    const first = await single();
    const info = await first.info();
    checkFit(info, address);
    if (!/^cluster_enabled:1/m.test(info)) return [first, await single()];
    if (!/^cluster_state:ok/m.test(await first.cluster("INFO"))) throw new Error("its Cluster is down");
    first.disconnect();
    const commands = await cluster();
    for (const node of commands.nodes("master")) checkFit(await node.info(), address);
    return [commands, await cluster()];
  } catch (error) {
    closeAll();
    signal?.throwIfAborted();
    throw error instanceof SitetrieError ? error : explain(cause ?? error, address);
  } finally {
    signal?.removeEventListener("abort", closeAll);
  }
}

function optionsOf(url: URL) {
  const host = withoutBrackets(url.hostname);
  const password = decoded(url.password) || process.env.SITETRIE_CLUSTER_PASSWORD || undefined;
  return {
    host,
    port: Number(url.port || 6379),
    db: Number(url.pathname.slice(1)),
    // With a name, a server that wants no password accepts any. Without, the client would print a warning.
    username: password && (decoded(url.username) || "default"),
    password,
    tls: url.protocol === "rediss:" ? { servername: isIP(host) ? undefined : host } : undefined,
    protocol: 2,
    lazyConnect: true,
    // A command fails as soon as its connection does, and `Engine` decides whether to send it again.
    enableOfflineQueue: false,
    maxRetriesPerRequest: 0,
    socketTimeout: 20_000,
    disconnectTimeout: 0,
    scripts: Object.fromEntries(
      Object.entries(SCRIPTS).map(([name, lua]) => [`${name}Step`, { lua, numberOfKeys: 1 }]),
    ),
  } satisfies RedisOptions;
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function checkFit(info: string, address: string): void {
  const field = (name: string): string | undefined => new RegExp(`^${name}:(\\S+)`, "m").exec(info)?.[1];
  const engine = `The engine at ${shownAddress(address)}`;
  const [version, policy] = [field("redis_version"), field("maxmemory_policy") ?? "noeviction"];
  if (Number.parseFloat(version ?? "") < OLDEST_VERSION) {
    throw failed(`${engine} is Redis ${version}. Use Valkey, or Redis ${OLDEST_VERSION} or later.`);
  }
  if (policy !== "noeviction") {
    const cause = `${engine} evicts keys (maxmemory-policy ${policy}), and would drop parts of a crawl.`;
    throw failed(`${cause} Start it with --maxmemory-policy noeviction.`);
  }
  if (field("role") === "slave" && field("cluster_enabled") !== "1") {
    throw failed(`${engine} is a replica. Give the address of its primary.`);
  }
}

/** Only the text of the client's error is kept: the error itself holds the command, and so perhaps the password. */
export function explain(error: unknown, address: string): SitetrieError {
  const text = messageOf(error instanceof AggregateError ? error.errors[0] : error).replace(/\.?( script: .*)?$/s, "");
  const engine = `engine at ${shownAddress(address)}`;
  const give = "Give it as redis://:PASSWORD@HOST:PORT, or in SITETRIE_CLUSTER_PASSWORD.";
  if (/NOAUTH/.test(text)) return failed(`The ${engine} wants a password. ${give}`);
  if (/WRONGPASS/.test(text)) return failed(`The ${engine} refused the password. ${give}`);
  if (/NOPERM|user executing the script/.test(text)) {
    return failed(`The ${engine} does not let this user work (${text}). Allow it ~sitetrie:* &sitetrie:* +@all.`);
  }
  if (/\bOOM\b/.test(text)) return failed(`The ${engine} is out of memory. Raise its maxmemory.`);
  if (/certificate/i.test(text)) {
    return failed(`Cannot trust the ${engine}: ${text}. Name its authority's file in NODE_EXTRA_CA_CERTS.`);
  }
  if (/wrong version number|packet length too long/.test(text)) {
    return failed(`The ${engine} does not speak TLS. Use redis://, or give its TLS port.`);
  }
  if (/DB index|SELECT is not allowed/.test(text)) {
    return failed(`The ${engine} has no database of that number. Leave out the number after the port.`);
  }
  // Another kind of server may answer an unknown command by repeating it.
  const cause = /\bauth\b|Protocol error|Unknown RESP/i.test(text) ? "it is neither Valkey nor Redis" : text;
  return failed(`Cannot use the ${engine}: ${cause}. Check that it runs there; with TLS the address is rediss://.`);
}
