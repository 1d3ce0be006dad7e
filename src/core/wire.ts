// The wire form of visit results, which worker threads and cluster workers both use. A message is the length of a JSON
// array as four bytes, the array with one row for each result, and then each result's attachments in order: its links,
// its `json` facts and its body. Every part starts on a multiple of four bytes, so the links can be read in place.
import { type FactName, factsWhere } from "./facts.js";
import { NO_LINKS } from "./links.js";
import type { PageRecord, Reason } from "./records.js";
import type { HeaderList } from "./response.js";
import type { VisitResult } from "./visitor.js";

/** A result, and any JSON value that tells the receiver which request it belongs to. */
export type Tagged<Tag> = readonly [tag: Tag, result: VisitResult];

/** An attached fact is given by its length in bytes. */
type WireFacts = Partial<Record<FactName, unknown>>;

interface WireExtras extends Omit<VisitResult, "record" | "response"> {
  readonly response?: { readonly status: number; readonly headers: HeaderList; readonly body?: number };
}

type Row<Tag> = [
  tag: Tag,
  state: PageRecord["state"],
  reason: Reason | null | undefined,
  status: number | null | undefined,
  type: string | null | undefined,
  linkWords: number,
  facts: WireFacts,
  extras: WireExtras,
];

/** Inside the JSON array, every quote in these facts would be escaped and unescaped again. */
const ATTACHED_FACTS = factsWhere((spec) => spec.type === "json");

const aligned = (bytes: number): number => (bytes + 3) & ~3;

/** The returned bytes own their `ArrayBuffer`, so it can be transferred to another thread. */
export function encodeResults<Tag>(results: readonly Tagged<Tag>[]): Buffer {
  const attachments: (string | Uint8Array | Uint32Array)[] = [];
  let attachedBytes = 0;
  function attach(data: string | Uint8Array | Uint32Array): number {
    const length = typeof data === "string" ? Buffer.byteLength(data) : data.byteLength;
    attachments.push(data);
    attachedBytes += aligned(length);
    return length;
  }

  const rows = results.map(([tag, { record, response, message, robotsUnavailable, publicAddress }]): Row<Tag> => {
    attach(record.links);
    let facts: WireFacts = record.facts;
    for (const name of ATTACHED_FACTS) {
      if (facts[name] !== undefined) facts = { ...facts, [name]: attach(facts[name] as string) };
    }
    const sent = response && { ...response, body: response.body && attach(response.body) };
    const extras = { response: sent, message, robotsUnavailable, publicAddress };
    return [tag, record.state, record.reason, record.status, record.type, record.links.length, facts, extras];
  });

  const json = JSON.stringify(rows);
  const jsonBytes = Buffer.byteLength(json);
  const bytes = Buffer.alloc(4 + aligned(jsonBytes) + attachedBytes);
  const words = new Uint32Array(bytes.buffer);
  bytes.writeUInt32LE(jsonBytes);
  let at = 4 + aligned(bytes.write(json, 4));
  for (const data of attachments) {
    if (typeof data === "string") at += aligned(bytes.write(data, at));
    else {
      if (data instanceof Uint32Array) words.set(data, at / 4);
      else bytes.set(data, at);
      at += aligned(data.byteLength);
    }
  }
  return bytes;
}

/** The links and bodies of the returned results are views of `message`, not copies. */
export function decodeResults<Tag>(message: Uint8Array): Tagged<Tag>[] {
  const source = message.byteOffset % 4 === 0 ? message : new Uint8Array(message);
  const bytes = Buffer.from(source.buffer, source.byteOffset, source.length);
  let at = 4;
  function take(length: number): number {
    const start = at;
    at += aligned(length);
    return start;
  }
  function takeBytes(length: number): Buffer {
    const start = take(length);
    return bytes.subarray(start, start + length);
  }

  const rows: Row<Tag>[] = JSON.parse(takeBytes(bytes.readUInt32LE()).toString());
  return rows.map(([tag, state, reason, status, type, words, facts, extras]) => {
    const links = words === 0 ? NO_LINKS : new Uint32Array(bytes.buffer, bytes.byteOffset + take(4 * words), words);
    for (const name of ATTACHED_FACTS) {
      if (facts[name] !== undefined) facts[name] = takeBytes(facts[name] as number).toString();
    }
    const record = {
      state,
      reason: reason ?? undefined,
      status: status ?? undefined,
      type: type ?? undefined,
      links,
      facts,
    };
    const sent = extras.response;
    const response = sent && { ...sent, body: sent.body === undefined ? undefined : takeBytes(sent.body) };
    const { message, robotsUnavailable, publicAddress } = extras;
    return [tag, { record: record as PageRecord, response, message, robotsUnavailable, publicAddress }];
  });
}
