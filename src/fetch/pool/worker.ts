// The program of a worker thread: runs one visitor, and answers in batches.
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { SitetrieError } from "../../core/errors.js";
import type { LinkList } from "../../core/links.js";
import type { Outcome, Visitor, VisitRequest } from "../../core/visitor.js";
import { openJob } from "../job.js";
import type { Answered, Asked, Rows } from "./messages.js";

const port = parentPort as MessagePort;
/** A thread is stopped from outside, so its visits are never aborted. */
const NEVER = new AbortController().signal;
/** How long an answer waits for others to share its message, which costs both threads about as much as a page. */
const MOST_WAIT_MS = 2;

let rows: Rows = [];
let fitsJson = true;
let lists: LinkList[] = [];
let words = 0;
let running = 0;
const due = setTimeout(send, MOST_WAIT_MS);

function post(message: Answered, transfer?: ArrayBuffer[]): void {
  port.postMessage(message, transfer);
}

function send(): void {
  if (rows.length === 0) return;
  const links = new Uint32Array(words);
  let at = 0;
  for (const list of lists) {
    links.set(list, at);
    at += list.length;
  }
  post({ kind: "outcomes", rows: fitsJson ? JSON.stringify(rows) : rows, links }, [links.buffer]);
  rows = [];
  fitsJson = true;
  lists = [];
  words = 0;
}

function answer(ticket: number, outcome: Outcome): void {
  const { links } = outcome;
  const rest: Partial<Outcome> = outcome;
  rest.links = undefined;
  if (rest.body || rest.page || rest.detail) fitsJson = false;
  rows.push(ticket, links.length, rest);
  lists.push(links);
  words += links.length;
  // With half of its visits answered, a busy thread must ask for more now, or it will stand idle when the rest are.
  if (lists.length >= --running) send();
  else if (lists.length === 1) due.refresh();
}

function fail(error: unknown): void {
  if (!(error instanceof SitetrieError)) throw error;
  post({ kind: "fatal", code: error.code, message: error.message });
}

function serve(visit: Visitor): void {
  port.on("message", (asked: Asked) => {
    for (let i = 0; i < asked.length; i += 3) {
      const ticket = asked[i] as number;
      running++;
      visit(asked[i + 1] as string, NEVER, asked[i + 2] as VisitRequest).then((done) => answer(ticket, done), fail);
    }
  });
  post({ kind: "ready" });
}

openJob(workerData).then(({ visit }) => serve(visit), fail);
