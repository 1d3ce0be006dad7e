import { isIP, type Socket } from "node:net";
import { connect, createSecureContext, type SecureContext, type TLSSocket } from "node:tls";
import { closedEarly, tlsFailure } from "./failure.js";
import type { Attempt } from "./tcp.js";

/**
 * This is SSL_OP_LEGACY_SERVER_CONNECT. Browsers accept servers that lack secure renegotiation, but OpenSSL 3 only does
 * so with this option.
 */
const LEGACY_SERVER_CONNECT = 4;

export interface TlsPeer {
  readonly host: string;
  /** The TLS session, which lets the next connection skip most of the handshake. */
  session?: Buffer;
  /** Do not offer HTTP/2. */
  readonly http1Only?: boolean;
}

let secureContext: SecureContext | undefined;

/** Starts TLS on a connected socket. The certificate must be valid for `peer.host`, whatever its address is. */
export function secure(socket: Socket, peer: TlsPeer, insecure: boolean, attempt: Attempt): Promise<TLSSocket> {
  secureContext ??= createSecureContext({ secureOptions: LEGACY_SERVER_CONNECT });
  return new Promise((resolve, reject) => {
    const secured = connect({
      socket,
      host: peer.host,
      servername: isIP(peer.host) ? undefined : peer.host.replace(/\.$/, ""),
      secureContext,
      session: peer.session,
      rejectUnauthorized: !insecure,
      ALPNProtocols: peer.http1Only ? ["http/1.1"] : ["h2", "http/1.1"],
    });
    attempt.cancel = () => secured.destroy();
    secured.on("session", (session) => {
      peer.session = session;
    });
    secured.on("error", (error) => {
      peer.session = undefined;
      reject(tlsFailure(error));
    });
    secured.once("close", () => reject(closedEarly()));
    secured.once("secureConnect", () => resolve(secured));
  });
}
