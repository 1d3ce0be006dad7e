import { isIP, type Socket } from "node:net";
import {
  type ConnectionOptions,
  checkServerIdentity,
  connect,
  createSecureContext,
  DEFAULT_CIPHERS,
  type SecureContext,
  type TLSSocket,
} from "node:tls";
import { codeOf, messageOf } from "../../util/errors.js";
import type { HttpSettings } from "../settings.js";
import { allAuthorities } from "./certificates.js";
import { closedEarly, tlsFailure } from "./failure.js";
import { ReadBuffer } from "./read-buffer.js";
import type { SocketFactory } from "./tcp.js";
import type { Attempt, TlsPeer } from "./types.js";

/**
 * This is SSL_OP_LEGACY_SERVER_CONNECT. Browsers accept servers that lack secure renegotiation, but OpenSSL 3 only does
 * so with this option.
 */
const LEGACY_SERVER_CONNECT = 4;
/** These are OpenSSL's errors for a chain that does not end at a trusted authority. */
const UNKNOWN_AUTHORITY = /^UNABLE_TO_(?:GET_ISSUER|VERIFY_LEAF)|SELF_SIGNED/;

const contexts = new Map<string, SecureContext>();

/** How a TLS connection gets to its peer. */
export interface TlsRoute {
  /** Opens a socket on which TLS can start. */
  open(): Promise<Socket>;
  /** Connects the TLS socket that `create` makes. Only such a socket can use a `ReadBuffer`. A tunnel lacks this. */
  connect?(create: SocketFactory<TLSSocket>): Promise<TLSSocket>;
}

/**
 * Opens a TLS connection. The certificate must be valid for `peer.host`, whatever its address is. If the handshake may
 * succeed with other parameters, it is repeated on a new socket, and `peer` remembers them.
 */
export async function secure(
  route: TlsRoute,
  peer: TlsPeer,
  settings: HttpSettings,
  attempt: Attempt,
): Promise<{ socket: TLSSocket; readBuffer?: ReadBuffer }> {
  for (;;) {
    // Other connections may change `peer` during this handshake.
    const tried = { ...peer };
    const options = optionsFor(tried, settings);
    const readBuffer = route.connect && new ReadBuffer();
    const socket =
      route.connect && readBuffer
        ? await route.connect((host, port) => connect({ ...options, host, port, ...{ onread: readBuffer } }))
        : connect({ ...options, socket: await route.open() });
    const error = await handshake(socket, peer, attempt);
    if (!error) return { socket, readBuffer };
    peer.session = undefined;
    const change = changeAfter(error, tried, settings);
    if (!change) throw tlsFailure(error);
    Object.assign(peer, change);
  }
}

function offersHttp2(peer: TlsPeer, { http1 }: HttpSettings): boolean {
  return !(http1 || peer.http1Only || peer.fellBack);
}

function optionsFor(peer: TlsPeer, settings: HttpSettings): ConnectionOptions {
  return {
    host: peer.host,
    servername: isIP(peer.host) ? undefined : peer.host.replace(/\.$/, ""),
    checkServerIdentity: (_host, certificate) => checkServerIdentity(peer.host, certificate),
    secureContext: contextFor(peer, settings),
    session: peer.session,
    rejectUnauthorized: !settings.insecure,
    ALPNProtocols: offersHttp2(peer, settings) ? ["h2", "http/1.1"] : ["http/1.1"],
  };
}

function changeAfter(error: Error, tried: TlsPeer, { certificates }: HttpSettings): Partial<TlsPeer> | undefined {
  const message = messageOf(error);
  // Browsers offer no finite-field Diffie-Hellman, so they never notice that a server prefers it with a weak group.
  if (!tried.withoutDhe && /dh key too small|DH parameter size/i.test(message)) return { withoutDhe: true };
  if (!tried.http2Only && /no application protocol/.test(message)) return { http2Only: true, fellBack: false };
  // Parsing a bundle of certificates takes longer than a handshake, so only a server that needs it pays for it.
  const hasMore = !tried.allAuthorities && (certificates.file || certificates.folders);
  return hasMore && UNKNOWN_AUTHORITY.test(codeOf(error)) ? { allAuthorities: true } : undefined;
}

function contextFor(peer: TlsPeer, { certificates, insecure }: HttpSettings): SecureContext {
  const key = JSON.stringify([insecure, peer.withoutDhe, peer.allAuthorities && certificates]);
  let context = contexts.get(key);
  if (!context) {
    context = createSecureContext({
      secureOptions: LEGACY_SERVER_CONNECT,
      ciphers: peer.withoutDhe ? `${DEFAULT_CIPHERS}:!kDHE` : undefined,
      // Node's own authorities take 25 ms to load, and are of no use if no certificate is verified.
      ca: insecure ? [] : peer.allAuthorities ? allAuthorities(certificates) : undefined,
    });
    contexts.set(key, context);
  }
  return context;
}

/** Resolves to the error if the handshake fails, and rejects if the socket is closed. */
function handshake(socket: TLSSocket, peer: TlsPeer, attempt: Attempt): Promise<Error | undefined> {
  return new Promise((resolve, reject) => {
    attempt.cancel = () => socket.destroy();
    socket.on("session", (session) => {
      peer.session = session;
    });
    socket.on("error", resolve);
    socket.once("close", () => reject(closedEarly()));
    socket.once("secureConnect", () => resolve(undefined));
  });
}
