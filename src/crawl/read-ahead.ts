// A page's content is made when a program asks for it, which is too late for another thread to help. So the threads
// make for each new page what the program asked of the last one.

import { type MainContent, mainContent } from "../content/index.js";
import { PageSections } from "../content/sections.js";
import { MIN_BYTES_FOR_THREADS } from "../content/threads/in-order.js";
import type { Job } from "../content/threads/job.js";
import { Pool } from "../content/threads/pool.js";
import type { Options } from "../options/table.js";
import { decodeBytes } from "../util/decode.js";

export const PARTS = {
  metadata: (content: MainContent) => content.metadata(),
  text: (content: MainContent) => content.text(),
  markdown: (content: MainContent) => content.markdown(),
  sections: (content: MainContent) => new PageSections(content).all,
};
export type PartName = keyof typeof PARTS;
export type Parts = { -readonly [Name in PartName]?: ReturnType<(typeof PARTS)[Name]> };

interface Request {
  readonly url: string;
  readonly body: Uint8Array;
  readonly encoding: string | undefined;
  readonly names: readonly PartName[];
}

export const partsJob: Job<string | undefined, Request, Parts> = {
  name: "parts",
  sizeOf: ({ body }) => body.length,
  start:
    (selector) =>
    ([{ url, body, encoding, names }]) => {
      const content = mainContent({ url, html: decodeBytes(body, encoding) }, selector);
      return Object.fromEntries(names.map((name) => [name, PARTS[name](content)]));
    },
};

export class ReadAhead {
  readonly #pool;
  readonly #maxWaiting: number;
  #names: readonly PartName[] = [];
  #bytesUntilThreads: number;

  constructor({ contentSelector, threads, concurrency }: Options) {
    this.#pool = new Pool(partsJob, contentSelector, threads);
    // The main thread keeps a share of the pages in flight, which is smaller because it also runs the crawl.
    this.#maxWaiting = Math.ceil(concurrency / (this.#pool.size - 0.5));
    this.#bytesUntilThreads = threads === undefined ? MIN_BYTES_FOR_THREADS / 2 : 0;
  }

  /** Returns undefined if no thread takes the page. */
  start(url: string, body: Uint8Array, encoding: string | undefined): Promise<Parts | undefined> | undefined {
    if (this.#names.length === 0) return undefined;
    this.#bytesUntilThreads -= body.length;
    if (this.#bytesUntilThreads > 0) return undefined;
    // The body may be a part of a larger buffer, all of which would be sent.
    return this.#pool.offer([{ url, body: new Uint8Array(body), encoding, names: this.#names }], 1, this.#maxWaiting);
  }

  /** Notes what the program has asked of a page. */
  expect(names: Iterable<PartName>): void {
    this.#names = [...names];
  }

  close(): void {
    void this.#pool.close();
  }
}
