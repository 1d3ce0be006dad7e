import { Agent, type ClientRequestArgs, type IncomingMessage, request } from "node:http";
import type { Socket } from "node:net";
import { combinedHeader, type Response } from "../core/response.js";
import { ACCEPT_ENCODING, codingsOf } from "../fetch/http/codings.js";
import { Dialer, endpointOf } from "../fetch/http/dial.js";
import { Failure } from "../fetch/http/failure.js";
import { inflate } from "../fetch/http/inflate.js";
import { type Attempt, cancelAttempt, IDLE_MS, MAX_HEAD_BYTES } from "../fetch/http/types.js";
import type { HttpSettings } from "../fetch/settings.js";
import { ignore } from "../util/errors.js";
import { LruCache } from "../util/lru-cache.js";

const CACHE_BYTES = 32 << 20;
/** Chromium accepts commands of up to 100 MB, and a body is sent to it in Base64. */
export const MAX_BODY_BYTES = 64 << 20;
/** The browser gets each response in one piece, so an event stream is truncated after this long. */
const EVENT_STREAM_MS = 500;
/** These headers describe the connection, or a content coding that has already been decoded. */
const DROPPED_HEADERS = /^(?:connection|keep-alive|transfer-encoding|content-length|content-encoding|alt-svc)$/i;

/** A request that a page makes, such as for a script or with `fetch`. */
export interface PageRequest {
  readonly url: URL;
  readonly method: string;
  /** The names are in lower case. */
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: Buffer;
  readonly publicOnly: boolean;
  /** The request is for a script or a stylesheet, which other pages are likely to need too. */
  readonly cacheable: boolean;
}

export type BufferedResponse = Required<Response>;

interface DialingOptions extends ClientRequestArgs {
  dial(): Promise<Socket>;
}

/** Pools connections, and lets each request supply the function that opens one. */
class DialingAgent extends Agent {
  override createConnection(options: ClientRequestArgs, callback?: (error: Error | null, socket: Socket) => void) {
    (options as DialingOptions).dial().then(
      (socket) => callback?.(null, socket),
      (error) => callback?.(error, undefined as never),
    );
    return undefined;
  }
}

/**
 * Makes the requests of pages on the browser's behalf. It uses the crawl's dialer, so `resolve`, proxies, certificates
 * and the private address guard apply. It follows no redirects, because the browser requests each hop.
 */
export class Relay {
  readonly dialer: Dialer;
  readonly #settings: HttpSettings;
  /** There is one agent for each scheme and `publicOnly`, so that a pooled connection cannot bypass the guard. */
  readonly #agents = new Map<string, Agent>();
  readonly #cache = new LruCache<BufferedResponse>(CACHE_BYTES, (response) => 2000 + response.body.length);

  constructor(settings: HttpSettings) {
    this.#settings = settings;
    this.dialer = new Dialer(settings, { closeIdle: () => this.#closeIdle() });
  }

  async fetch(pageRequest: PageRequest, signal: AbortSignal): Promise<BufferedResponse> {
    const key = `${pageRequest.publicOnly} ${pageRequest.headers.origin} ${pageRequest.url}`;
    const cached = pageRequest.cacheable ? this.#cache.get(key) : undefined;
    if (cached) return cached;
    signal.throwIfAborted();
    const { timeout: timeoutMs } = this.#settings;
    const controller = new AbortController();
    const stop = (): void => controller.abort(signal.reason);
    let timer: NodeJS.Timeout | undefined;
    const attempt: Attempt = {
      cancelled: false,
      stopTimer: () => clearTimeout(timer),
      startTimer() {
        if (attempt.cancelled) return;
        timer = setTimeout(() => controller.abort(new Failure("timeout", "no response within --timeout")), timeoutMs);
      },
    };
    attempt.startTimer?.();
    signal.addEventListener("abort", stop);
    try {
      const incoming = await this.#send(pageRequest, attempt, controller.signal);
      const response = {
        status: incoming.statusCode ?? 200,
        headers: headersOf(incoming),
        body: await this.#read(incoming),
      };
      if (pageRequest.cacheable && isCacheable(response)) this.#cache.set(key, response);
      return response;
    } catch (error) {
      throw controller.signal.reason ?? error;
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", stop);
    }
  }

  close(): void {
    for (const agent of this.#agents.values()) agent.destroy();
    this.dialer.close();
  }

  #closeIdle(): boolean {
    const idle = [...this.#agents.values()].flatMap((agent) => Object.values(agent.freeSockets).flat());
    return idle.find((socket) => !socket?.destroyed)?.destroy() !== undefined;
  }

  async #send(pageRequest: PageRequest, attempt: Attempt, signal: AbortSignal): Promise<IncomingMessage> {
    const { url, method, body, publicOnly } = pageRequest;
    const endpoint = { ...endpointOf(url), http1Only: true };
    const proxy = endpoint.secure ? undefined : await this.dialer.proxyFor(endpoint);
    signal.throwIfAborted();
    const options: DialingOptions = {
      agent: this.#agentFor(`${url.protocol}${publicOnly}`),
      host: endpoint.host,
      port: endpoint.port,
      method,
      path: (proxy ? url.origin : "") + url.pathname + url.search,
      headers: {
        host: url.host,
        ...pageRequest.headers,
        "accept-encoding": ACCEPT_ENCODING,
        ...(body && { "content-length": body.length }),
        ...(proxy?.authorization && { "proxy-authorization": proxy.authorization }),
      },
      insecureHTTPParser: true,
      maxHeaderSize: MAX_HEAD_BYTES,
      dial: async () => {
        const { socket } = await this.dialer[endpoint.secure ? "openTls" : "openSocket"](endpoint, publicOnly, attempt);
        attempt.cancel = undefined;
        return socket;
      },
    };
    return new Promise((resolve, reject) => {
      let responded = false;
      const outgoing = request(options, (incoming) => {
        responded = true;
        incoming.on("error", ignore);
        try {
          proxy?.assertAdmitted({ status: incoming.statusCode ?? 200, headers: headersOf(incoming) }, url.host);
          resolve(incoming);
        } catch (error) {
          incoming.destroy();
          reject(error);
        }
      });
      signal.addEventListener("abort", () => {
        cancelAttempt(attempt);
        // A request that has no socket yet only reports its error once it gets one.
        reject(signal.reason);
        outgoing.destroy(signal.reason);
      });
      outgoing.on("error", (error) => {
        // The server may have closed an idle connection just as the request was sent.
        if (outgoing.reusedSocket && !responded && !signal.aborted) resolve(this.#send(pageRequest, attempt, signal));
        else reject(error);
      });
      outgoing.end(body);
    });
  }

  async #read(incoming: IncomingMessage): Promise<Buffer> {
    const maxBytes = Math.min(this.#settings.maxBody, MAX_BODY_BYTES);
    const isEventStream = incoming.headers["content-type"]?.startsWith("text/event-stream");
    const timer = isEventStream ? setTimeout(() => incoming.destroy(), EVENT_STREAM_MS) : undefined;
    let chunks: AsyncIterable<Buffer> = incoming;
    for (const coding of codingsOf(incoming.headers["content-encoding"])) {
      chunks = inflate(coding, chunks[Symbol.asyncIterator]() as AsyncGenerator<Buffer>, () => false);
    }
    const parts: Buffer[] = [];
    let length = 0;
    try {
      for await (const chunk of chunks) {
        length += chunk.length;
        if (length > maxBytes) throw new Failure("too-large", "it is larger than --max-body");
        parts.push(Buffer.from(chunk));
      }
    } catch (error) {
      if (!isEventStream) throw error;
    } finally {
      clearTimeout(timer);
      if (!incoming.readableEnded) incoming.destroy();
    }
    return Buffer.concat(parts);
  }

  #agentFor(kind: string): Agent {
    const agent = this.#agents.get(kind) ?? new DialingAgent({ keepAlive: true, timeout: IDLE_MS });
    this.#agents.set(kind, agent);
    return agent;
  }
}

function headersOf({ rawHeaders: raw }: IncomingMessage): BufferedResponse["headers"] {
  return raw.flatMap((name, at) =>
    at % 2 === 1 || DROPPED_HEADERS.test(name) ? [] : [name.toLowerCase(), raw[at + 1]],
  );
}

export function isCacheable({ status, headers }: BufferedResponse): boolean {
  const [cookie, control = "", vary = ""] = ["set-cookie", "cache-control", "vary"].map((name) =>
    combinedHeader(headers, name),
  );
  return status === 200 && !cookie && !/no-store/i.test(control) && !/cookie|referer|\*/i.test(vary);
}
