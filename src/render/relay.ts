import { Agent, type ClientRequestArgs, type IncomingMessage, request } from "node:http";
import type { Socket } from "node:net";
import type { Response } from "../core/response.js";
import { ACCEPT_ENCODING, codingsOf } from "../fetch/http/codings.js";
import { type Dialer, endpointOf } from "../fetch/http/dial.js";
import { Failure } from "../fetch/http/failure.js";
import { inflate } from "../fetch/http/inflate.js";
import type { Attempt } from "../fetch/http/tcp.js";
import { secure } from "../fetch/http/tls.js";
import { IDLE_MS, MAX_HEAD_BYTES } from "../fetch/http/types.js";
import type { HttpSettings } from "../fetch/settings.js";
import { ignore } from "../util/errors.js";
import { LruCache } from "../util/lru-cache.js";

const CACHE_BYTES = 32 << 20;
/** Chromium takes commands of up to 100 MB, and a body goes to it in Base64. */
export const MAX_BODY_BYTES = 64 << 20;
/** The browser is handed each answer whole, so a stream of events is cut when it has run for this long. */
const EVENTS_MS = 500;
/** Of the connection, or of a coding that has been undone. */
const NOT_PASSED_ON = /^(?:connection|keep-alive|transfer-encoding|content-length|content-encoding|alt-svc)$/i;

/** One of a page's own requests. */
export interface Asking {
  readonly url: URL;
  readonly method: string;
  /** With names in lower case. */
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: Buffer;
  readonly publicOnly: boolean;
  /** A script or a stylesheet, which other pages are likely to want too. */
  readonly shared: boolean;
}

export type Reply = Required<Response>;

interface Dialing extends ClientRequestArgs {
  dial(): Promise<Socket>;
}

/** Keeps connections, and leaves the making of one to the request. */
class DialingAgent extends Agent {
  override createConnection(options: ClientRequestArgs, made?: (error: Error | null, socket: Socket) => void) {
    (options as Dialing).dial().then(
      (socket) => made?.(null, socket),
      (error) => made?.(error, undefined as never),
    );
    return undefined;
  }
}

/**
 * Makes the requests of pages in the browser's place, over the crawl's own dialer: so `resolve`, proxies, certificates
 * and the private rule are the crawl's. It follows no redirect: the browser asks for each hop.
 */
export class Relay {
  readonly #settings: HttpSettings;
  readonly #dialer: Dialer;
  /** Apart by scheme and by rule, or a kept connection could serve a request that may not have made it. */
  readonly #agents = new Map<string, Agent>();
  readonly #kept = new LruCache<Reply>(CACHE_BYTES, (reply) => 2000 + reply.body.length);

  constructor(settings: HttpSettings, dialer: Dialer) {
    this.#settings = settings;
    this.#dialer = dialer;
  }

  async fetch(asking: Asking, signal: AbortSignal): Promise<Reply> {
    const key = `${asking.publicOnly} ${asking.headers.origin} ${asking.url}`;
    const kept = asking.shared ? this.#kept.get(key) : undefined;
    if (kept) return kept;
    signal.throwIfAborted();
    const { timeout: timeoutMs } = this.#settings;
    const stopper = new AbortController();
    const stop = (): void => stopper.abort(signal.reason);
    const timer = setTimeout(() => stopper.abort(new Failure("timeout", "no answer within --timeout")), timeoutMs);
    signal.addEventListener("abort", stop);
    try {
      const answer = await this.#send(asking, stopper.signal);
      const reply = { status: answer.statusCode ?? 200, headers: headersOf(answer), body: await this.#read(answer) };
      if (asking.shared && isForAll(answer)) this.#kept.set(key, reply);
      return reply;
    } catch (error) {
      throw stopper.signal.reason ?? error;
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", stop);
    }
  }

  close(): void {
    for (const agent of this.#agents.values()) agent.destroy();
  }

  async #send(asking: Asking, signal: AbortSignal): Promise<IncomingMessage> {
    const { url, method, body, publicOnly } = asking;
    const endpoint = { ...endpointOf(url), http1Only: true };
    const proxy = endpoint.secure ? undefined : await this.#dialer.proxyFor(endpoint);
    signal.throwIfAborted();
    const attempt: Attempt = { cancelled: false };
    const options: Dialing = {
      agent: this.#agentFor(`${url.protocol}${publicOnly}`),
      host: endpoint.host,
      port: endpoint.port,
      method,
      path: (proxy ? url.origin : "") + url.pathname + url.search,
      headers: {
        host: url.host,
        ...asking.headers,
        "accept-encoding": ACCEPT_ENCODING,
        ...(body && { "content-length": body.length }),
        ...(proxy?.authorization && { "proxy-authorization": proxy.authorization }),
      },
      insecureHTTPParser: true,
      maxHeaderSize: MAX_HEAD_BYTES,
      dial: async () => {
        const { socket } = await this.#dialer.reach(endpoint, publicOnly, attempt);
        const line = endpoint.secure ? await secure(socket, endpoint, this.#settings.insecure, attempt) : socket;
        attempt.cancel = undefined;
        return line;
      },
    };
    return new Promise((resolve, reject) => {
      let heard = false;
      const sent = request(options, (answer) => {
        heard = true;
        resolve(answer.on("error", ignore));
      });
      signal.addEventListener("abort", () => {
        attempt.cancelled = true;
        attempt.cancel?.();
        sent.destroy(signal.reason);
      });
      sent.on("error", (error) => {
        // The server may have closed a kept connection just as the request went out.
        if (sent.reusedSocket && !heard && !signal.aborted) resolve(this.#send(asking, signal));
        else reject(error);
      });
      sent.end(body);
    });
  }

  async #read(answer: IncomingMessage): Promise<Buffer> {
    const most = Math.min(this.#settings.maxBody, MAX_BODY_BYTES);
    const endless = answer.headers["content-type"]?.startsWith("text/event-stream");
    const timer = endless ? setTimeout(() => answer.destroy(), EVENTS_MS) : undefined;
    let chunks: AsyncIterable<Buffer> = answer;
    for (const coding of codingsOf(answer.headers["content-encoding"])) {
      chunks = inflate(coding, chunks[Symbol.asyncIterator]() as AsyncGenerator<Buffer>, () => false);
    }
    const parts: Buffer[] = [];
    let length = 0;
    try {
      for await (const chunk of chunks) {
        length += chunk.length;
        if (length > most) throw new Failure("too-large", "it is larger than --max-body");
        parts.push(Buffer.from(chunk));
      }
    } catch (error) {
      if (!endless) throw error;
    } finally {
      clearTimeout(timer);
      if (!answer.readableEnded) answer.destroy();
    }
    return Buffer.concat(parts);
  }

  #agentFor(kind: string): Agent {
    const agent = this.#agents.get(kind) ?? new DialingAgent({ keepAlive: true, timeout: IDLE_MS });
    this.#agents.set(kind, agent);
    return agent;
  }
}

function headersOf({ rawHeaders: raw }: IncomingMessage): Reply["headers"] {
  return raw.flatMap((name, at) => (at % 2 === 1 || NOT_PASSED_ON.test(name) ? [] : [name.toLowerCase(), raw[at + 1]]));
}

function isForAll({ statusCode, headers }: IncomingMessage): boolean {
  if (statusCode !== 200 || headers["set-cookie"]) return false;
  return !/no-store/i.test(headers["cache-control"] ?? "") && !/cookie|referer|\*/i.test(headers.vary ?? "");
}
