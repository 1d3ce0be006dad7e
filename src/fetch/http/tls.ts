import { isIP, type Socket } from "node:net";
import { connect, createSecureContext, DEFAULT_CIPHERS, type SecureContext, type TLSSocket } from "node:tls";
import { codeOf, messageOf } from "../../util/errors.js";
import type { HttpSettings } from "../settings.js";
import { allAuthorities } from "./certificates.js";
import { closedEarly, tlsFailure } from "./failure.js";
import type { Attempt, TlsPeer } from "./types.js";

/**
 * This is SSL_OP_LEGACY_SERVER_CONNECT. Browsers accept servers that lack secure renegotiation, but OpenSSL 3 only does
 * so with this option.
 */
const LEGACY_SERVER_CONNECT = 4;
/** These are OpenSSL's errors for a chain that does not end at a trusted authority. */
const UNKNOWN_AUTHORITY = /^UNABLE_TO_(?:GET_ISSUER|VERIFY_LEAF)|SELF_SIGNED/;

const contexts = new Map<string, SecureContext>();

/**
 * Starts TLS on the socket that `open` returns. The certificate must be valid for `peer.host`, whatever its address is.
 * If the handshake may succeed with other parameters, it is repeated on a new socket, and `peer` remembers them.
 */
export async function secure(
  open: () => Promise<Socket>,
  peer: TlsPeer,
  settings: HttpSettings,
  attempt: Attempt,
): Promise<TLSSocket> {
  for (;;) {
    // Other connections may change `peer` during this handshake.
    const tried = { ...peer };
    const context = contextFor(tried, settings);
    const result = await handshake(await open(), context, peer, settings, attempt);
    if (!(result instanceof Error)) return result;
    peer.session = undefined;
    const change = changeAfter(result, tried, settings);
    if (!change) throw tlsFailure(result);
    Object.assign(peer, change);
  }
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

function contextFor(peer: TlsPeer, { certificates }: HttpSettings): SecureContext {
  const key = JSON.stringify([peer.withoutDhe, peer.allAuthorities && certificates]);
  let context = contexts.get(key);
  if (!context) {
    context = createSecureContext({
      secureOptions: LEGACY_SERVER_CONNECT,
      ciphers: peer.withoutDhe ? `${DEFAULT_CIPHERS}:!kDHE` : undefined,
      ca: peer.allAuthorities ? allAuthorities(certificates) : undefined,
    });
    contexts.set(key, context);
  }
  return context;
}

/** Resolves to the error if the handshake fails, and rejects if the socket is closed. */
function handshake(
  socket: Socket,
  secureContext: SecureContext,
  peer: TlsPeer,
  { insecure, http1 }: HttpSettings,
  attempt: Attempt,
): Promise<TLSSocket | Error> {
  return new Promise((resolve, reject) => {
    const secured = connect({
      socket,
      host: peer.host,
      servername: isIP(peer.host) ? undefined : peer.host.replace(/\.$/, ""),
      secureContext,
      session: peer.session,
      rejectUnauthorized: !insecure,
      ALPNProtocols: http1 || peer.http1Only || peer.fellBack ? ["http/1.1"] : ["h2", "http/1.1"],
    });
    attempt.cancel = () => secured.destroy();
    secured.on("session", (session) => {
      peer.session = session;
    });
    secured.on("error", resolve);
    secured.once("close", () => reject(closedEarly()));
    secured.once("secureConnect", () => resolve(secured));
  });
}
