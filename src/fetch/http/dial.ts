import { connect, isIP, type Socket } from "node:net";
import type { TLSSocket } from "node:tls";
import { withoutBrackets } from "../../core/origin.js";
import { isOutOfDescriptors } from "../../util/errors.js";
import { LruCache } from "../../util/lru-cache.js";
import type { HttpSettings } from "../settings.js";
import { type AddressClassifier, addressClassifier } from "./address.js";
import { cachedLookup, isLocalhost, type Lookup } from "./dns.js";
import { closedEarly, Failure } from "./failure.js";
import { Http1Connection } from "./http1.js";
import type { ProxyChooser } from "./proxy.js";
import type { ProxyServer } from "./proxy-server.js";
import { ReadBuffer } from "./read-buffer.js";
import { type HostLookup, Resolver } from "./resolver.js";
import { SocketLimiter } from "./socket-limiter.js";
import { connectAny, type SocketFactory } from "./tcp.js";
import type { TlsRoute } from "./tls.js";
import type { Attempt, Connection, ConnectionEvents, Endpoint } from "./types.js";

export function endpointOf(url: URL): Endpoint {
  const secure = url.protocol === "https:";
  const port = Number(url.port || (secure ? 443 : 80));
  return { secure, host: withoutBrackets(url.hostname), port, authority: url.host };
}

/** No host on the internet has a name like these. */
const INTERNAL_NAME = /^[^.:]+\.?$|\.(?:internal|intranet|local|localdomain|lan|corp|home|home\.arpa|svc)\.?$/;
const MAX_UNRESOLVED = 2048;
const REMEDY = "use --allow-private to request it";

const plainSocket: SocketFactory = (host, port) => connect({ host, port });

interface DialedSocket<Type extends Socket = Socket> {
  readonly socket: Type;
  readonly readBuffer?: ReadBuffer;
  readonly isPrivate: boolean;
}

export interface DialerHooks {
  /** Closes an idle connection to free its descriptor. It returns false if there is none. */
  closeIdle(): boolean;
  /** Takes the place of the dialer's own resolver. */
  readonly lookup?: HostLookup;
}

/** Opens connections. The code for proxies, TLS and HTTP/2 is loaded on first use. */
export class Dialer {
  readonly limiter: SocketLimiter;
  readonly #settings: HttpSettings;
  readonly #resolver: Resolver;
  readonly #lookup: Lookup;
  readonly #isPrivate: AddressClassifier;
  readonly #unresolved = new LruCache<true>(MAX_UNRESOLVED, () => 1);
  #chooseProxy: ProxyChooser | undefined;

  constructor(settings: HttpSettings, { closeIdle, lookup }: DialerHooks) {
    this.limiter = new SocketLimiter(settings.timeout, closeIdle);
    this.#settings = settings;
    this.#resolver = new Resolver(settings.timeout);
    this.#lookup = cachedLookup(settings, lookup ?? this.#resolver.lookup);
    this.#isPrivate = addressClassifier(settings.privateRanges);
  }

  async dial(endpoint: Endpoint, publicOnly: boolean, attempt: Attempt, events: ConnectionEvents): Promise<Connection> {
    const { authority } = endpoint;
    if (!endpoint.secure) {
      const proxy = await this.proxyFor(endpoint);
      const readBuffer = proxy ? undefined : new ReadBuffer();
      const dialed = await (proxy
        ? this.#throughProxy(proxy, endpoint, publicOnly, attempt)
        : this.#direct(endpoint, publicOnly, attempt, (host, port) => connect({ host, port, onread: readBuffer })));
      return new Http1Connection({ ...dialed, readBuffer, authority, proxy }, events);
    }
    const dialed = await this.#openTls(endpoint, publicOnly, attempt, true);
    const { socket } = dialed;
    endpoint.multiplexes = socket.alpnProtocol === "h2";
    if (!endpoint.multiplexes) return new Http1Connection({ ...dialed, authority }, events);
    endpoint.http2Only ||= this.#settings.http2;
    const { Http2Connection } = await import("./http2/connection.js");
    if (socket.destroyed) throw closedEarly();
    return new Http2Connection({ ...dialed, endpoint }, events);
  }

  /** Opens a socket to the endpoint without starting TLS. For a proxied `http:` endpoint, it leads to the proxy. */
  async openSocket(endpoint: Endpoint, publicOnly: boolean, attempt: Attempt): Promise<DialedSocket> {
    const proxy = await this.proxyFor(endpoint);
    return proxy
      ? this.#throughProxy(proxy, endpoint, publicOnly, attempt)
      : this.#direct(endpoint, publicOnly, attempt, plainSocket);
  }

  /** Opens a TLS connection, which emits "data" events. */
  openTls(endpoint: Endpoint, publicOnly: boolean, attempt: Attempt): Promise<DialedSocket<TLSSocket>> {
    return this.#openTls(endpoint, publicOnly, attempt, false);
  }

  async proxyFor({ host, port, secure }: Endpoint): Promise<ProxyServer | undefined> {
    const { proxy: proxies } = this.#settings;
    if (!this.#chooseProxy && (proxies.http || proxies.https || proxies.all)) {
      const { proxyChooser } = await import("./proxy.js");
      this.#chooseProxy ??= proxyChooser(proxies);
    }
    return this.#chooseProxy?.(host, port, secure);
  }

  close(): void {
    this.#resolver.close();
  }

  async #openTls(
    endpoint: Endpoint,
    publicOnly: boolean,
    attempt: Attempt,
    buffered: boolean,
  ): Promise<DialedSocket<TLSSocket>> {
    const { secure } = await import("./tls.js");
    let isPrivate = false;
    function socketOf<Type extends Socket>(dialed: DialedSocket<Type>): Type {
      ({ isPrivate } = dialed);
      return dialed.socket;
    }
    const route: TlsRoute = { open: () => this.openSocket(endpoint, publicOnly, attempt).then(socketOf) };
    if (buffered && !(await this.proxyFor(endpoint)))
      route.connect = (create) => this.#direct(endpoint, publicOnly, attempt, create).then(socketOf);
    return { ...(await secure(route, endpoint, this.#settings, attempt)), isPrivate };
  }

  #direct<Type extends Socket>(
    { host, port }: Endpoint,
    publicOnly: boolean,
    attempt: Attempt,
    create: SocketFactory<Type>,
  ): Promise<DialedSocket<Type>> {
    const findAddresses = async (): Promise<readonly string[]> => {
      const found = await this.#lookup(host, this.#settings.siteHosts.includes(host));
      // The socket connects to exactly the addresses that are checked here, so DNS rebinding cannot bypass the guard.
      const allowed = publicOnly ? found.filter((address) => !this.#isPrivate(address)) : found;
      if (allowed.length === 0) throw privateFailure(host, found[0]);
      return allowed;
    };
    return this.#connect(findAddresses, port, attempt, create);
  }

  /** Opens a TCP connection. The attempt's timer only runs from when the first packet is sent. */
  async #connect<Type extends Socket>(
    findAddresses: () => Promise<readonly string[]>,
    port: number,
    attempt: Attempt,
    create: SocketFactory<Type>,
  ): Promise<DialedSocket<Type>> {
    for (;;) {
      attempt.stopTimer?.();
      try {
        const addresses = await findAddresses();
        return await this.limiter.admit(attempt, async () => {
          attempt.startTimer?.();
          const { socket, address } = await connectAny(addresses, port, attempt, this.limiter, create);
          return { socket, isPrivate: this.#isPrivate(address) };
        });
      } catch (error) {
        if (!isOutOfDescriptors(error)) throw error;
        attempt.stopTimer?.();
        await this.limiter.backOff(attempt, error);
      }
    }
  }

  async #throughProxy(
    proxy: ProxyServer,
    { host, port, secure }: Endpoint,
    publicOnly: boolean,
    attempt: Attempt,
  ): Promise<DialedSocket> {
    const address = isLocalhost(host) ? "127.0.0.1" : host;
    const isPrivate = isIP(address) !== 0 && this.#isPrivate(address);
    if (publicOnly && isPrivate) throw privateFailure(host, address);
    attempt.stopTimer?.();
    if (publicOnly && isIP(address) === 0) await this.#assertPublicName(host);
    const socket = await proxy.connect((own) => this.#openProxy(proxy, own), this.#settings, attempt);
    attempt.startTimer?.();
    if (secure) await proxy.tunnel(socket, host, port);
    return { socket, isPrivate };
  }

  /**
   * The proxy resolves hostnames and does not say to what, so this machine is asked too. A start host that is private by
   * the same test only seemed public, and may lead anywhere.
   */
  async #assertPublicName(host: string): Promise<void> {
    const { startHost } = this.#settings;
    const refusal = host !== startHost && (await this.#refusalOfName(host));
    if (refusal && !(startHost && (await this.#refusalOfName(startHost)))) throw refusal;
  }

  async #refusalOfName(host: string): Promise<Failure | undefined> {
    // Where only the proxy can look up the names of the internet, each attempt may take long.
    const addresses = this.#unresolved.get(host) ? [] : await this.#lookup(host, false).catch(() => []);
    const address = addresses.find(this.#isPrivate);
    if (addresses.length > 0) return address === undefined ? undefined : privateFailure(host, address);
    this.#unresolved.set(host, true);
    return INTERNAL_NAME.test(host) ? new Failure("private", `${host} is an internal name: ${REMEDY}`) : undefined;
  }

  async #openProxy(proxy: ProxyServer, attempt: Attempt): Promise<Socket> {
    const findAddresses = () => this.#lookup(proxy.host, true);
    const open = async () => (await this.#connect(findAddresses, proxy.port, attempt, plainSocket)).socket;
    if (!proxy.secure) return open();
    return (await (await import("./tls.js")).secure({ open }, proxy, this.#settings, attempt)).socket;
  }
}

function privateFailure(host: string, address: string): Failure {
  const fact = host === address ? `${host} is a private address` : `${host} is at the private address ${address}`;
  return new Failure("private", `${fact}: ${REMEDY}`);
}
