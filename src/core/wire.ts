// The wire form of visit results, which worker threads and cluster workers both use. A message is the length of a JSON
// array as four bytes, the array with FIELDS values for each result, and then each result's attachments in order: its
// links, its `json` and `bytes` facts, and its body. Every part starts on a multiple of four bytes, so links can be read in place.
import { FACTS, type FactName, factsWhere, type PageFacts } from "./facts.js";
import { NO_LINKS } from "./links.js";
import type { PageRecord, Reason } from "./records.js";
import type { Response } from "./response.js";
import type { VisitResult } from "./visitor.js";

/** A result, and any JSON value that tells the receiver which request it belongs to. */
export interface Tagged<Tag> {
  readonly tag: Tag;
  readonly result: VisitResult;
}

/** An attached fact is represented by its length in bytes. */
type WireFacts = Partial<Record<FactName, unknown>>;

/** The rest of a result, which most results do not have. A body is represented by its length. */
interface WireExtras extends Omit<VisitResult, "record" | "response"> {
  readonly response?: Omit<Response, "body"> & { readonly body?: number };
}

type Attachment = string | Uint8Array | Uint32Array;

/** The tag, state, reason, status, type, length of the links, facts and extras. A flat array parses fastest. */
const FIELDS = 8;

/** Inside the JSON array, every quote in a `json` fact would be escaped and unescaped again. */
const ATTACHED_FACTS = factsWhere((spec) => spec.type === "json" || spec.type === "bytes");

const aligned = (bytes: number): number => (bytes + 3) & ~3;

/** The returned bytes own their `ArrayBuffer`, so it can be transferred to another thread. */
export function encodeResults<Tag>(results: readonly Tagged<Tag>[]): Buffer {
  const values: unknown[] = [];
  const attachments: Attachment[] = [];
  let attachedBytes = 0;
  function attach(data: Attachment): number {
    const length = typeof data === "string" ? Buffer.byteLength(data) : data.byteLength;
    attachments.push(data);
    attachedBytes += aligned(length);
    return length;
  }

  for (let i = 0; i < results.length; i++) {
    const { tag, result } = results[i];
    const { record, response } = result;
    attach(record.links);
    let facts: WireFacts = record.facts;
    for (let at = 0; at < ATTACHED_FACTS.length; at++) {
      const name = ATTACHED_FACTS[at];
      if (facts[name] !== undefined) facts = { ...facts, [name]: attach(facts[name] as Attachment) };
    }
    const plain = !response && !result.message && result.publicAddress === undefined;
    const sent = response && { ...response, body: response.body && attach(response.body) };
    const extras = plain ? null : { ...result, record: undefined, response: sent };
    values.push(tag, record.state, record.reason, record.status, record.type, record.links.length, facts, extras);
  }

  const json = JSON.stringify(values);
  const jsonBytes = Buffer.byteLength(json);
  const bytes = Buffer.alloc(4 + aligned(jsonBytes) + attachedBytes);
  const words = new Uint32Array(bytes.buffer);
  words[0] = jsonBytes;
  let at = 4 + aligned(bytes.write(json, 4));
  for (let i = 0; i < attachments.length; i++) {
    const data = attachments[i];
    if (data instanceof Uint32Array) words.set(data, at / 4);
    else if (typeof data !== "string") bytes.set(data, at);
    at += aligned(typeof data === "string" ? bytes.write(data, at) : data.byteLength);
  }
  return bytes;
}

/** Calls `receive` for each result. Its links and body are views of `message`, not copies. */
export function decodeResults<Tag>(message: Uint8Array, receive: (tag: Tag, result: VisitResult) => void): void {
  const source = message.byteOffset % 4 === 0 ? message : new Uint8Array(message);
  const { buffer, byteOffset } = source;
  let next = byteOffset + 4;
  function take(length: number): Buffer {
    const bytes = Buffer.from(buffer, next, length);
    next += aligned(length);
    return bytes;
  }

  const values: unknown[] = JSON.parse(take(new Uint32Array(buffer, byteOffset, 1)[0]).toString());
  for (let i = 0; i < values.length; i += FIELDS) {
    const words = values[i + 5] as number;
    const links = words === 0 ? NO_LINKS : new Uint32Array(buffer, next, words);
    next += 4 * words;
    const facts = values[i + 6] as WireFacts;
    for (let at = 0; at < ATTACHED_FACTS.length; at++) {
      const name = ATTACHED_FACTS[at];
      if (facts[name] === undefined) continue;
      const bytes = take(facts[name] as number);
      facts[name] = FACTS[name].type === "bytes" ? bytes : bytes.toString();
    }
    const record: PageRecord = {
      state: values[i + 1] as PageRecord["state"],
      reason: (values[i + 2] ?? undefined) as Reason | undefined,
      status: (values[i + 3] ?? undefined) as number | undefined,
      type: (values[i + 4] ?? undefined) as string | undefined,
      links,
      facts: facts as PageFacts,
    };
    const extras = values[i + 7] as WireExtras | null;
    const sent = extras?.response;
    const response = sent && { ...sent, body: sent.body === undefined ? undefined : take(sent.body) };
    // Every result starts with the same shape, so that a failure does not undo V8's optimisation of its readers.
    const result: VisitResult = { record, response, message: undefined };
    receive(values[i] as Tag, extras ? Object.assign(result, extras, { response }) : result);
  }
}
