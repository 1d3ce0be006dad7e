import { NO_LINKS } from "../../core/links.js";
import { NO_DETAIL, type Outcome, type VisitRequest } from "../../core/visitor.js";
import { keepingPage } from "../../extract/keep.js";
import { openReader } from "../../extract/reader.js";
import type { BodyReader, Reading, ReadSettings } from "../../extract/types.js";
import { escapeHeader, parseUrl, redirectLinks } from "../../url/identity.js";
import type { Head } from "./types.js";

/** A person may well get through. 999 is how some sites turn robots away. */
const BLOCKED = new Set([401, 403, 407, 429, 999]);

/** What the head alone says of a visit. */
export function outcomeOfHead(url: string, head: Head, settings: ReadSettings): Outcome {
  const { status, location } = head;
  const outcome: Outcome = { state: "ok", status, links: NO_LINKS };
  if (head.etag) outcome.etag = head.etag;
  if (head.lastModified) outcome.lastModified = head.lastModified;
  if (head.retryAfter) outcome.retryAfter = head.retryAfter;
  if (head.setCookie) outcome.setCookie = head.setCookie;
  if (status >= 200 && status <= 299) return outcome;
  const moved = status >= 300 && status <= 399;
  if (moved && location !== undefined) {
    Object.assign(outcome, redirectTo(location, url, settings));
  } else {
    outcome.state = BLOCKED.has(status) ? "blocked" : "broken";
    outcome.reason = "http";
    outcome.message = `the server answered ${status}${moved && status !== 304 ? " without a Location" : ""}`;
  }
  return outcome;
}

export function redirectTo(location: string, url: string, settings: ReadSettings): Outcome {
  const outcome: Outcome = { state: "redirect", links: redirectLinks(location, url, settings.ignoreParams) };
  if (settings.detail && location.includes("#")) {
    const fragment = parseUrl(escapeHeader(location), url)?.hash.slice(1) ?? "";
    outcome.detail = JSON.stringify({ ...NO_DETAIL, fragments: [fragment] });
  }
  return outcome;
}

/** The reader of a 2xx answer's body, or undefined if the request has no use for it. */
export function readerFor(url: string, head: Head, settings: ReadSettings, request: VisitRequest) {
  if (request.readBytes !== undefined) return new ByteCollector();
  if (request.outside) return undefined;
  const reader = openReader(url, head, settings);
  return request.keepPage ? keepingPage(reader, head) : reader;
}

class ByteCollector implements BodyReader {
  readonly wantsMore = true;
  readonly #chunks: Uint8Array[] = [];

  write(chunk: Uint8Array): void {
    this.#chunks.push(chunk);
  }

  end(): Reading & Pick<Outcome, "body"> {
    return { links: NO_LINKS, body: Buffer.concat(this.#chunks) };
  }
}
