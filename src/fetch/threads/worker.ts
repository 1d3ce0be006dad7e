// This is the entry point of a worker thread. It runs one transport, and sends the results back in batches.
import { type MessagePort, parentPort, receiveMessageOnPort, workerData } from "node:worker_threads";
import { fatalErrorOf } from "../../core/errors.js";
import type { Visitor, VisitRequest, VisitResult } from "../../core/visitor.js";
import { encodeResults, type Tagged } from "../../core/wire.js";
import type { HostLookup } from "../http/resolver.js";
import type { LookupResult } from "../http/system-lookup.js";
import type { LookupReply, ThreadMessage, VisitBatch } from "./messages.js";
import { openTransport } from "./transport-spec.js";

const port = parentPort as MessagePort;
/** A thread is terminated from outside, so its visits are never aborted. */
const NEVER = new AbortController().signal;
const MIN_BATCH_SIZE = 8;
const MAX_BATCH_SIZE = 32;

let batch: Tagged<number>[] = [];
let inFlight = 0;
/** Results have left since the last visits arrived, so more are likely to be on their way. */
let expectsVisits = false;
/** The size of the batch after the last turn of the event loop, or -1 if no check is scheduled. */
let checkedSize = -1;

function post(message: ThreadMessage, transfer?: ArrayBuffer[]): void {
  port.postMessage(message, transfer);
}

function sendBatch(): void {
  if (batch.length === 0) return;
  const results = encodeResults(batch);
  post(results, [results.buffer as ArrayBuffer]);
  batch = [];
  expectsVisits = true;
}

/**
 * A message costs both threads about as much as a page, so results share one. It leaves when half of the visits have
 * ended, so that the other half keep this thread busy until new ones arrive.
 */
const batchSize = (): number => Math.min(Math.max(inFlight, MIN_BATCH_SIZE), MAX_BATCH_SIZE);

function finish(id: number, result: VisitResult): void {
  batch.push({ tag: id, result });
  if (--inFlight === 0 || batch.length >= batchSize()) sendBatch();
  else if (checkedSize < 0) checkNextTurn();
}

function checkNextTurn(): void {
  checkedSize = batch.length;
  setImmediate(sendIfIdle);
}

/** Results only wait while the thread is busy, so they are not delayed when the network is the limit. */
function sendIfIdle(): void {
  const hasGrown = batch.length > checkedSize;
  checkedSize = -1;
  if (hasGrown) checkNextTurn();
  else sendBatch();
}

function fail(error: unknown): void {
  const fatal = fatalErrorOf(error);
  if (!fatal) throw error;
  post({ kind: "fatal", code: fatal.code, message: fatal.message });
}

const lookups = new Map<string, ((result: LookupResult) => void)[]>();

/** The main thread makes the lookups, because a thread that is terminated cannot clean up its helper processes. */
const lookup: HostLookup = (host, primary) =>
  new Promise((resolve) => {
    if (lookups.get(host)?.push(resolve)) return;
    lookups.set(host, [resolve]);
    post({ kind: "lookup", host, primary });
  });

function finishLookup({ host, result }: LookupReply): void {
  for (const resolve of lookups.get(host) ?? []) resolve(result);
  lookups.delete(host);
}

function serve(visit: Visitor): void {
  function receive(message: VisitBatch | LookupReply): void {
    if (Array.isArray(message)) start(message);
    else finishLookup(message);
  }

  function start(visits: VisitBatch): void {
    expectsVisits = false;
    for (let i = 0; i < visits.length; i += 3) {
      const id = visits[i] as number;
      inFlight++;
      visit(visits[i + 1] as string, NEVER, visits[i + 2] as VisitRequest).then((result) => {
        finish(id, result);
        // The event loop would first deliver every response that has arrived, and the server would have nothing to do.
        const next = expectsVisits && receiveMessageOnPort(port);
        if (next) receive(next.message);
      }, fail);
    }
  }

  port.on("message", receive);
  post({ kind: "ready" });
}

openTransport(workerData, lookup).then(({ visit }) => serve(visit), fail);
