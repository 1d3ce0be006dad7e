import { decodableCodings } from "./codings.js";
import { Failure } from "./failure.js";
import type { RequestHeaders } from "./types.js";

/** Headers that are copied from a browser often include these, which only suit the request that they came from. */
const IGNORED = new Set([
  // These concern the connection or a request body.
  ...["connection", "proxy-connection", "keep-alive", "te", "transfer-encoding", "upgrade", "http2-settings"],
  ...["expect", "content-length"],
  // With these, the server would send part of a page, or none of it.
  ...["if-none-match", "if-modified-since", "if-match", "if-unmodified-since", "if-range", "range"],
]);

const TARGET = /^[\x21-\x7e]+$/;
const NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const VALUE = /^[\t\x20-\x7e\x80-\xff]*$/;

export function assertTarget(path: string): void {
  if (!TARGET.test(path)) throw new Failure("protocol", "the URL contains a character that cannot be sent");
}

export function assertSendable(name: string, value: string): void {
  if (NAME.test(name) && VALUE.test(value)) return;
  throw new Failure("protocol", `the header ${JSON.stringify(name)} contains a character that cannot be sent`);
}

/** Returns `defaults` with those of `overrides` that can be sent with any request. */
export function mergeHeaders(defaults: RequestHeaders, overrides: RequestHeaders): Record<string, string> {
  const headers = { ...defaults };
  for (const name in overrides) {
    if (name === "accept-encoding") headers[name] = decodableCodings(overrides[name]);
    else if (!IGNORED.has(name)) headers[name] = asBytes(overrides[name]);
  }
  return headers;
}

/** Headers are sent as Latin-1, so that a cookie is returned byte for byte. Other text is sent as UTF-8. */
export function asBytes(value: string): string {
  return /[\u0100-\uffff]/.test(value) ? Buffer.from(value).toString("latin1") : value;
}
