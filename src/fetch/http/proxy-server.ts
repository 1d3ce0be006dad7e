import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { isMainThread } from "node:worker_threads";
import { SitetrieError } from "../../core/errors.js";
import { withoutBrackets } from "../../core/origin.js";
import { firstHeader, type Response } from "../../core/response.js";
import { parseUrl } from "../../url/identity.js";
import { seconds } from "../../util/sleep.js";
import type { HttpSettings } from "../settings.js";
import { MAX_TIMER_MS } from "./deadlines.js";
import { Failure } from "./failure.js";
import { HeadReader } from "./head.js";
import { type Attempt, cancelAttempt, type TlsPeer } from "./types.js";

const RECONNECT_MS = 250;
/** These headers show that a 403 is the proxy's own, and so says nothing about the page. The first is from RFC 9209. */
const DENIALS = [
  ["proxy-status", /\berror=(?:http_request_denied|destination_ip_prohibited)\b/],
  ["x-squid-error", /^ERR_ACCESS_DENIED\b/],
  ["server", /^tinyproxy\b/],
] as const;

/** One proxy. A failure of the proxy itself stops the crawl, because it says nothing about the URL. */
export class ProxyServer implements TlsPeer {
  readonly host: string;
  readonly port: number;
  readonly secure: boolean;
  readonly http1Only = true;
  /** The value of `Proxy-Authorization`. */
  readonly authorization: string | undefined;
  /** The URL without the login. */
  readonly #origin: string;
  readonly #variable: string;
  /** A worker thread only joins a crawl that is under way. */
  #hasConnected = !isMainThread;
  #hasResponded = !isMainThread;

  /** `text` is the value of the environment variable. */
  constructor(text: string, variable: string) {
    const url = parseUrl(text.includes("://") ? text : `http://${text}`);
    if (url?.protocol !== "http:" && url?.protocol !== "https:") {
      // The message omits the value, because it may contain a password.
      const remedy = "Write it as in http://user:password@proxy.example:3128, or unset it.";
      throw new SitetrieError("BAD_OPTION", `${variable} is not the URL of an HTTP or HTTPS proxy. ${remedy}`);
    }
    const login = `${url.username}:${url.password}`.replace(/%([\da-f]{2})/gi, (_, hex: string) =>
      String.fromCharCode(Number.parseInt(hex, 16)),
    );
    this.secure = url.protocol === "https:";
    this.host = withoutBrackets(url.hostname);
    this.port = Number(url.port || (this.secure ? 443 : 80));
    this.authorization = login === ":" ? undefined : `Basic ${Buffer.from(login, "latin1").toString("base64")}`;
    this.#origin = url.origin;
    this.#variable = variable;
  }

  /** Connects with `open`. A proxy that has worked before may be restarting, so it gets `outageWait` to come back. */
  async connect(
    open: (attempt: Attempt) => Promise<Socket>,
    settings: HttpSettings,
    attempt: Attempt,
  ): Promise<Socket> {
    for (const giveUpAt = performance.now() + settings.outageWait; ; await sleep(RECONNECT_MS)) {
      try {
        const socket = await withOwnTimeout(open, settings.timeout, attempt);
        this.#hasConnected = true;
        return socket;
      } catch (error) {
        if (!(error instanceof Failure) || attempt.cancelled) throw error;
        if (!this.#hasConnected || performance.now() >= giveUpAt) throw this.#unusable(error);
      }
    }
  }

  /** Sends CONNECT on `socket`, so that the proxy tunnels it to `host`. */
  async tunnel(socket: Socket, host: string, port: number): Promise<void> {
    const target = `${host.includes(":") ? `[${host}]` : host}:${port}`;
    const login = this.authorization ? `Proxy-Authorization: ${this.authorization}\r\n` : "";
    socket.write(`CONNECT ${target} HTTP/1.1\r\nHost: ${target}\r\n${login}\r\n`);
    try {
      const response = await readResponse(socket);
      const { status } = response;
      this.#hasResponded = true;
      this.assertAdmitted(response, target);
      if (status < 200 || status > 299)
        throw new Failure("refused", `the proxy returned ${status} for CONNECT ${target}`);
    } catch (error) {
      socket.destroy();
      throw error instanceof Failure && !this.#hasResponded ? this.#unusable(error) : error;
    }
  }

  /** Throws if the response to a request for `target` is the proxy's demand for a login, or its refusal. */
  assertAdmitted({ status, headers }: Response, target: string): void {
    const isDenial = DENIALS.some(([name, value]) => value.test(firstHeader(headers, name) ?? ""));
    if (status === 403 && isDenial) throw new Failure("refused", `the proxy returned 403 for ${target}`);
    // Tinyproxy responds to a wrong login with 401, as if the site had refused it.
    const isTinyproxy = status === 401 && firstHeader(headers, "www-authenticate") === 'Basic realm="Tinyproxy"';
    if (status !== 407 && !isTinyproxy) return;
    const cause = this.authorization ? `rejected the login in ${this.#variable}` : "requires a login";
    const example = `${this.#variable}=${this.#origin.replace("//", "//user:password@")}`;
    const remedy = `Set ${example}, or list the hosts to reach directly in NO_PROXY.`;
    throw new SitetrieError("PROXY_FAILED", `The proxy ${this.#origin} ${cause} (${status} for ${target}). ${remedy}`);
  }

  #unusable({ message }: Failure): SitetrieError {
    const remedy = `Check that it is running, or correct ${this.#variable}.`;
    return new SitetrieError("PROXY_FAILED", `Cannot use the proxy ${this.#origin}: ${message}. ${remedy}`);
  }
}

/** Runs `open` with a timer of its own, so that a silent proxy is not reported as a timeout of the URL. */
async function withOwnTimeout(
  open: (attempt: Attempt) => Promise<Socket>,
  timeoutMs: number,
  outer: Attempt,
): Promise<Socket> {
  let timer: NodeJS.Timeout | undefined;
  const attempt: Attempt = {
    cancelled: outer.cancelled,
    stopTimer: () => clearTimeout(timer),
    startTimer() {
      timer = setTimeout(() => cancelAttempt(attempt), Math.min(timeoutMs, MAX_TIMER_MS));
    },
  };
  outer.cancel = () => cancelAttempt(attempt);
  try {
    return await open(attempt);
  } catch (error) {
    throw attempt.cancelled ? new Failure("timeout", `no connection within ${seconds(timeoutMs)}`) : error;
  } finally {
    clearTimeout(timer);
  }
}

function readResponse(socket: Socket): Promise<Response> {
  const reader = new HeadReader();
  return new Promise((resolve, reject) => {
    const onData = (chunk: Buffer) => {
      try {
        const head = reader.read(chunk, false);
        if (!head) return;
        socket.off("data", onData);
        resolve(head.response);
      } catch (error) {
        reject(error);
      }
    };
    socket.on("data", onData);
    socket.once("close", () => reject(new Failure("reset", "the proxy closed the connection")));
  });
}
