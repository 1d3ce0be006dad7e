import { createGunzip } from "node:zlib";
import { decodeBytes } from "../../util/decode.js";
import { PRESCAN_BYTES, prescan } from "./encoding.js";
import {
  MAX_SITEMAP_URL_LENGTH,
  NOT_A_SITEMAP,
  type SitemapReader,
  type SitemapUrls,
  xmlReader,
} from "./sitemap-xml.js";

/** This limit applies after decompression. The sitemap protocol allows 50 MB. */
export const MAX_SITEMAP_BYTES = 64 << 20;
const CHUNK_BYTES = 16 << 10;

/** The URLs in one part of a sitemap, as written. */
export interface SitemapPart extends SitemapUrls {
  /** Why the file was not read completely, worded to follow the file's name. Only the last part has it. */
  problem?: string;
}

/** Reads a sitemap, an index, a feed or a list of URLs, gzipped or not. The content decides the format. */
export async function* readSitemap(body: Uint8Array): AsyncGenerator<SitemapPart> {
  const found: SitemapUrls = { pages: [], sitemaps: [], alternates: [] };
  const chunks: Uint8Array[] = [];
  let reader: SitemapReader | undefined;
  let problem: string | undefined;
  let size = 0;
  try {
    for await (const chunk of decompress(body)) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_SITEMAP_BYTES) break;
    }
  } catch (error) {
    if (!(error instanceof Error && "errno" in error)) throw error;
    problem = "is a damaged gzip file, and is only read up to the damage";
  }
  if (size > MAX_SITEMAP_BYTES) problem = `is over ${MAX_SITEMAP_BYTES >> 20} MB, and the rest is not read`;
  const whole = textOf(Buffer.concat(chunks.splice(0), Math.min(size, MAX_SITEMAP_BYTES)));
  for (let at = 0; at < whole.length; at += CHUNK_BYTES) {
    const text = whole.slice(at, at + CHUNK_BYTES);
    // Text may precede the XML, as when PHP prints a warning.
    if (/\S/.test(text))
      reader ??= /^\s*<|<(?:\?xml|urlset|sitemapindex)\b/.test(text) ? xmlReader(found) : lineReader(found);
    const fault = reader?.write(text);
    problem = fault ?? problem;
    if (fault) break;
    yield { pages: found.pages.splice(0), sitemaps: found.sitemaps.splice(0), alternates: found.alternates.splice(0) };
  }
  // After a problem the reader is not ended, because its last URL may be truncated.
  problem ??= reader ? reader.end() : NOT_A_SITEMAP;
  yield { ...found, problem };
}

/** A `.gz` file that a server compresses once more arrives here with one layer left, or rarely two. */
async function* decompress(body: Uint8Array, layers = 2): AsyncGenerator<Uint8Array> {
  if (layers === 0 || !isGzip(body)) return yield body;
  const inner: Buffer[] = [];
  let size = 0;
  for await (const chunk of createGunzip({ chunkSize: CHUNK_BYTES }).end(body)) {
    if (inner.length > 0 || (size === 0 && isGzip(chunk))) inner.push(chunk);
    else yield chunk;
    size += chunk.length;
    if (size > MAX_SITEMAP_BYTES) break;
  }
  if (inner.length > 0) yield* decompress(Buffer.concat(inner), layers - 1);
}

function isGzip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}

/** The protocol requires UTF-8, but a byte order mark or an XML declaration overrides that. */
const textOf = (bytes: Buffer): string => decodeBytes(bytes, prescan(bytes.subarray(0, PRESCAN_BYTES), "xhtml"));

/** Reads a text sitemap, which has one URL on each line. */
function lineReader(found: SitemapUrls): SitemapReader {
  let rest = "";
  let any = false;
  function take(line: string): void {
    const url = line.trim();
    if (!/^https?:\/\/\S/i.test(url) || url.length > MAX_SITEMAP_URL_LENGTH) return;
    found.pages.push(url);
    any = true;
  }
  return {
    write(text) {
      const whole = (rest + text).split(/[\r\n]+/);
      rest = (whole.pop() ?? "").trimStart().slice(0, MAX_SITEMAP_URL_LENGTH + 1);
      whole.forEach(take);
      return undefined;
    },
    end() {
      take(rest);
      return any ? undefined : NOT_A_SITEMAP;
    },
  };
}
