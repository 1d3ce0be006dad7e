import { isIP, type Socket } from "node:net";
import { withoutBrackets } from "../../core/origin.js";
import type { HttpSettings } from "../settings.js";
import { type AddressClassifier, addressClassifier } from "./address.js";
import { cachedLookup, isLocalhost, type Lookup } from "./dns.js";
import { closedEarly, Failure } from "./failure.js";
import { Http1Connection } from "./http1.js";
import type { ProxyChooser, ProxyServer } from "./proxy.js";
import { ReadBuffer } from "./read-buffer.js";
import { type Attempt, connectAny } from "./tcp.js";
import type { Connection, ConnectionEvents } from "./types.js";

/** A scheme, host and port, with what earlier connections have revealed about the server. */
export interface Endpoint {
  readonly secure: boolean;
  /** The hostname, without the brackets of an IPv6 address. */
  readonly host: string;
  readonly port: number;
  /** The value of `Host`. */
  readonly authority: string;
  session?: Buffer;
  http1Only?: boolean;
  /** Whether the last connection used HTTP/2. */
  multiplexes?: boolean;
}

export function endpointOf(url: URL): Endpoint {
  const secure = url.protocol === "https:";
  const port = Number(url.port || (secure ? 443 : 80));
  return { secure, host: withoutBrackets(url.hostname), port, authority: url.host };
}

interface DialedSocket {
  readonly socket: Socket;
  readonly readBuffer?: ReadBuffer;
  readonly isPrivate: boolean;
}

/** Opens connections. The code for proxies, TLS and HTTP/2 is loaded on first use. */
export class Dialer {
  readonly #settings: HttpSettings;
  readonly #lookup: Lookup;
  readonly #isPrivate: AddressClassifier;
  #chooseProxy: ProxyChooser | undefined;

  constructor(settings: HttpSettings) {
    this.#settings = settings;
    this.#lookup = cachedLookup(settings.resolve);
    this.#isPrivate = addressClassifier(settings.privateRanges);
  }

  async dial(endpoint: Endpoint, publicOnly: boolean, attempt: Attempt, events: ConnectionEvents): Promise<Connection> {
    const { secure, authority } = endpoint;
    const { insecure } = this.#settings;
    const proxy = await this.proxyFor(endpoint);
    const tls = secure ? await import("./tls.js") : undefined;
    const dialed = await (proxy
      ? this.#throughProxy(proxy, endpoint, publicOnly, attempt)
      : this.#direct(endpoint, publicOnly, attempt, secure ? undefined : new ReadBuffer()));
    if (!tls) return new Http1Connection({ ...dialed, authority, proxy }, events);

    const { isPrivate } = dialed;
    const socket = await tls.secure(dialed.socket, endpoint, insecure, attempt);
    endpoint.multiplexes = socket.alpnProtocol === "h2";
    if (!endpoint.multiplexes) return new Http1Connection({ socket, isPrivate, authority }, events);
    const { Http2Connection } = await import("./http2.js");
    if (socket.destroyed) throw closedEarly();
    const fallBack = () => {
      endpoint.http1Only = true;
      endpoint.multiplexes = false;
    };
    return new Http2Connection({ socket, isPrivate, authority, fallBack }, events);
  }

  /** Opens a socket to the endpoint without starting TLS. For a proxied `http:` endpoint, it leads to the proxy. */
  async openSocket(endpoint: Endpoint, publicOnly: boolean, attempt: Attempt): Promise<{ socket: Socket }> {
    const proxy = await this.proxyFor(endpoint);
    return proxy
      ? this.#throughProxy(proxy, endpoint, publicOnly, attempt)
      : this.#direct(endpoint, publicOnly, attempt);
  }

  async proxyFor({ host, port, secure }: Endpoint): Promise<ProxyServer | undefined> {
    const { proxy: proxies } = this.#settings;
    if (proxies.http || proxies.https) this.#chooseProxy ??= (await import("./proxy.js")).proxyChooser(proxies);
    return this.#chooseProxy?.(host, port, secure);
  }

  async #direct(
    { host, port }: Endpoint,
    publicOnly: boolean,
    attempt: Attempt,
    readBuffer?: ReadBuffer,
  ): Promise<DialedSocket> {
    const found = await this.#lookup(host);
    // The socket connects to exactly the addresses that are checked here, so DNS rebinding cannot bypass the guard.
    const allowed = publicOnly ? found.filter((address) => !this.#isPrivate(address)) : found;
    if (allowed.length === 0) throw privateFailure(host, found[0]);
    const { socket, address } = await connectAny(allowed, port, attempt, readBuffer);
    return { socket, readBuffer, isPrivate: this.#isPrivate(address) };
  }

  async #throughProxy(
    proxy: ProxyServer,
    endpoint: Endpoint,
    publicOnly: boolean,
    attempt: Attempt,
  ): Promise<DialedSocket> {
    const { host, port, secure } = endpoint;
    // The proxy resolves hostnames, so only an address that is written in the URL can be checked.
    const address = isLocalhost(host) ? "127.0.0.1" : host;
    const isPrivate = isIP(address) !== 0 && this.#isPrivate(address);
    if (publicOnly && isPrivate) throw privateFailure(host, address);
    const { tunnel } = await import("./proxy.js");
    const tls = proxy.secure ? await import("./tls.js") : undefined;
    let socket: Socket;
    try {
      ({ socket } = await connectAny(await this.#lookup(proxy.host), proxy.port, attempt));
      if (tls)
        socket = await tls.secure(socket, { host: proxy.host, http1Only: true }, this.#settings.insecure, attempt);
    } catch (error) {
      throw error instanceof Failure ? new Failure(error.reason, `cannot reach the proxy: ${error.message}`) : error;
    }
    if (secure) await tunnel(socket, proxy, host, port);
    return { socket, isPrivate };
  }
}

function privateFailure(host: string, address: string): Failure {
  const fact = host === address ? `${host} is a private address` : `${host} is at the private address ${address}`;
  return new Failure("private", `${fact}: use --allow-private to request it`);
}
