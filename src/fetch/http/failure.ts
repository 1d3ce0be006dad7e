import type { Reason } from "../../core/records.js";
import { broken, emptyResult, skipped, type VisitResult } from "../../core/visitor.js";
import { codeOf, messageOf } from "../../util/errors.js";

/** A request that came to nothing, for a reason that is already known. */
export class Failure extends Error {
  readonly reason: Reason;
  readonly status: number | undefined;

  constructor(reason: Reason, message: string, status?: number) {
    super(message);
    this.reason = reason;
    this.status = status;
  }
}

export const closedEarly = (): Failure => new Failure("reset", "the connection closed before the answer was complete");

/** The outcome of an error on an open connection. */
export function outcomeOf(error: unknown): VisitResult {
  if (error instanceof Failure) {
    if (error.reason === "private") return skipped("private", error.message);
    const { reason, status, message } = error;
    return emptyResult({ state: status === undefined ? "broken" : "blocked", reason, status }, message);
  }
  const code = codeOf(error);
  if (code === "ETIMEDOUT") return broken("timeout", "the connection timed out");
  if (code.startsWith("ERR_SSL_")) return outcomeOf(tlsFailure(error));
  if (error instanceof Error && "syscall" in error) return broken("reset", `the connection was lost (${code})`);
  return broken("protocol", messageOf(error));
}

export function connectFailure(error: unknown, place: string): Failure {
  const code = codeOf(error);
  if (code === "ETIMEDOUT") return new Failure("timeout", `connecting to ${place} timed out`);
  if (code === "ECONNRESET") return new Failure("reset", `${place} reset the connection`);
  if (code === "ECONNREFUSED") return new Failure("refused", `${place} refused the connection`);
  return new Failure("refused", `cannot connect to ${place} (${code || messageOf(error)})`);
}

export function tlsFailure(error: unknown): Failure {
  const code = codeOf(error);
  if (code === "ECONNRESET" || code === "EPIPE") {
    return new Failure("reset", "the connection closed during the TLS handshake");
  }
  if (code.startsWith("ERR_SSL_") || code === "EPROTO") {
    return new Failure("tls", `the server does not speak TLS, or no version of it that is safe (${code})`);
  }
  if (code === "ERR_TLS_CERT_ALTNAME_INVALID") {
    const { host } = error as { host: string };
    return new Failure("tls", `the certificate is not for ${host}: --insecure accepts it all the same`);
  }
  if (code === "CERT_HAS_EXPIRED") {
    return new Failure("tls", "the certificate has expired: --insecure accepts it all the same");
  }
  const remedy = "name its authority in NODE_EXTRA_CA_CERTS, or pass --insecure";
  return new Failure("tls", `the certificate is not trusted (${messageOf(error)}): ${remedy}`);
}
