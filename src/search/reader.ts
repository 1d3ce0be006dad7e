import { crc32 } from "node:zlib";
import { type Database, firstValue } from "../store/sqlite.js";
import { bucketOf, hashOf, keyOf } from "./hashes.js";

/** A posting has a term's count in the text of a passage, and a bit for each other place where the passage has it. */
export const FIELD = {
  count: 0x7f,
  lead: 0x80,
  heading: 0x100,
  outerHeading: 0x200,
  title: 0x400,
  line: 0x800,
} as const;
/** A posting is 32 bits: the number of a passage, counted from the first of its segment, and then the `FIELD` bits. */
export const FIELD_BITS = 12;

export interface IndexedPage {
  /** The number of its first passage, and the one after its last. */
  readonly first: number;
  readonly end: number;
  readonly weight: number;
  /** The number of pages that link to it. */
  readonly inlinks: number;
  /** The number of its words. */
  readonly length: number;
}

/** The passages that have a term, in order, and the `FIELD` bits of each. */
export interface Postings {
  readonly passages: Int32Array;
  readonly bits: Int32Array;
}

/** Reads an index. It throws where it finds the file to be damaged. */
export class IndexReader {
  readonly pages: IndexedPage[] = [];
  /** For each passage, its place in `pages`, which is -1 if the page is gone, and the number of its words. */
  readonly pageOf: Int32Array;
  readonly lengths: Uint16Array;
  readonly passageCount: number = 0;
  readonly wordCount: number = 0;
  readonly #lists;
  readonly #scan;
  readonly #passage;
  readonly #page;

  constructor(db: Database) {
    this.#lists = db.prepare("SELECT first, checksum, list FROM postings WHERE bucket = ? ORDER BY rowid");
    this.#scan = db.prepare("SELECT json_group_array(id) FROM passages WHERE instr(text, ?)");
    this.#passage = db.prepare("SELECT heading, anchor, text FROM passages WHERE id = ?");
    this.#page = db.prepare("SELECT url, title FROM pages WHERE id = ?");
    const summary = db.prepare("SELECT * FROM summary").get() as {
      checksum: number;
      pages: Uint8Array;
      lengths: Uint8Array;
    };
    if (crc32(summary.lengths, crc32(summary.pages)) !== summary.checksum) throw new Error("The summary is damaged");
    const numbers = new Float64Array(new Uint8Array(summary.pages.subarray(0, -1)).buffer);
    this.lengths = new Uint16Array(new Uint8Array(summary.lengths.subarray(0, -1)).buffer);
    this.pageOf = new Int32Array(this.lengths.length).fill(-1);
    for (let at = 0; at < numbers.length; at += 5) {
      const page = {
        first: numbers[at] | 0,
        end: numbers[at + 1] | 0,
        weight: numbers[at + 2],
        inlinks: numbers[at + 3],
        length: numbers[at + 4],
      };
      this.pageOf.fill(this.pages.push(page) - 1, page.first, page.end);
      this.passageCount += page.end - page.first;
      this.wordCount += page.length;
    }
  }

  postings(term: string): Postings {
    const hash = hashOf(term);
    const rows = this.#lists.all(bucketOf(hash)) as { first: number; checksum: number; list: Uint8Array }[];
    const lists = rows.map(({ first, checksum, list }) => {
      if (crc32(list) !== checksum) throw new Error("A list of postings is damaged");
      const row = new Int32Array(new Uint8Array(list).buffer);
      let at = 0;
      while (at < row.length && row[at] !== keyOf(hash)) at += 2 + row[at + 1];
      return { first, postings: row.subarray(at + 2, at + 2 + (row[at + 1] ?? 0)) };
    });
    const most = lists.reduce((sum, { postings }) => sum + postings.length, 0);
    const [passages, bits, { pageOf }] = [new Int32Array(most), new Int32Array(most), this];
    let size = 0;
    for (const { first, postings } of lists) {
      for (let at = 0; at < postings.length; at++) {
        passages[size] = first + (postings[at] >>> FIELD_BITS);
        bits[size] = postings[at] & ((1 << FIELD_BITS) - 1);
        if (pageOf[passages[size]] >= 0) size++;
      }
    }
    return { passages: passages.subarray(0, size), bits };
  }

  /** Finds what is no term, such as an operator, by reading all the text. */
  scan(symbol: string): Postings {
    const all: number[] = JSON.parse(String(firstValue(this.#scan, symbol)));
    const passages = Int32Array.from(all).filter((passage) => this.pageOf[passage] >= 0);
    return { passages, bits: passages.map(() => 1) };
  }

  passage(id: number): { heading: string; anchor: string | null; text: string } {
    return this.#passage.get(id) as never;
  }

  page(page: number): { url: string; title: string } {
    return this.#page.get(this.pages[page].first) as never;
  }
}
