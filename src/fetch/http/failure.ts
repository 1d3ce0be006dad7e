import type { Reason } from "../../core/records.js";
import { broken, skipped, type VisitResult } from "../../core/visitor.js";
import { codeOf, messageOf } from "../../util/errors.js";

/** A failed request whose reason is already classified. */
export class Failure extends Error {
  readonly reason: Reason;

  constructor(reason: Reason, message: string) {
    super(message);
    this.reason = reason;
  }
}

export const closedEarly = (): Failure =>
  new Failure("reset", "the connection closed before the response was complete");

export const headTooLarge = (): Failure => new Failure("protocol", "the headers are larger than 512 KB");

export const invalidHttp2 = (): Failure => new Failure("protocol", "the response is not valid HTTP/2");

/** Converts an error on an open connection to a visit result. */
export function resultOfError(error: unknown): VisitResult {
  if (error instanceof Failure) return (error.reason === "private" ? skipped : broken)(error.reason, error.message);
  const code = codeOf(error);
  if (code === "ETIMEDOUT") return broken("timeout", "the connection timed out");
  if (code.startsWith("ERR_SSL_")) return resultOfError(tlsFailure(error));
  if (error instanceof Error && "syscall" in error) return broken("reset", `the connection was lost (${code})`);
  return broken("protocol", messageOf(error));
}

export function connectFailure(error: unknown, address: string): Failure {
  const code = codeOf(error);
  if (code === "ETIMEDOUT") return new Failure("timeout", `connecting to ${address} timed out`);
  if (code === "ECONNRESET") return new Failure("reset", `${address} reset the connection`);
  if (code === "ECONNREFUSED") return new Failure("refused", `${address} refused the connection`);
  return new Failure("refused", `cannot connect to ${address} (${code || messageOf(error)})`);
}

export function tlsFailure(error: unknown): Failure {
  const code = codeOf(error);
  if (code === "ECONNRESET" || code === "EPIPE") {
    return new Failure("reset", "the connection closed during the TLS handshake");
  }
  if (/no application protocol/.test(messageOf(error))) return new Failure("tls", "the server refuses HTTP/1.1");
  if (code.startsWith("ERR_SSL_") || code === "EPROTO") {
    return new Failure("tls", `the server does not support TLS 1.2 or later with a safe cipher (${code})`);
  }
  if (code === "ERR_TLS_CERT_ALTNAME_INVALID") {
    const { host } = error as { host: string };
    return new Failure("tls", `the certificate is not for ${host}: use --insecure to accept it`);
  }
  if (code === "CERT_HAS_EXPIRED") {
    return new Failure("tls", "the certificate has expired: use --insecure to accept it");
  }
  const remedy = "add its CA certificate to NODE_EXTRA_CA_CERTS, or use --insecure";
  return new Failure("tls", `the certificate is not trusted (${messageOf(error)}): ${remedy}`);
}
