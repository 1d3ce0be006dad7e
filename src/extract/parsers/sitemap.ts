import { createGunzip } from "node:zlib";
import { TextDecoder } from "@exodus/bytes/encoding.js";
import { type Found, MAX_ADDRESS_LENGTH, type SitemapReader, xmlReader } from "./sitemap-xml.js";

/** After decompression. The protocol allows 50 MB. */
export const MAX_SITEMAP_BYTES = 64 << 20;
const CHUNK_BYTES = 16 << 10;

/** The addresses in one stretch of a sitemap, as written. */
export interface SitemapPart extends Found {
  /** Why the file was not read to its end, worded to follow its name. Only in the last part. */
  problem?: string;
}

/** Reads a sitemap, an index, a feed or a list of URLs, gzipped or not, by what it holds and not by its name. */
export async function* readSitemap(body: Uint8Array): AsyncGenerator<SitemapPart> {
  const found: Found = { pages: [], sitemaps: [] };
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let reader: SitemapReader | undefined;
  let problem: string | undefined;
  let size = 0;
  try {
    for await (const chunk of unpack(body)) {
      decoder ??= decoderFor(chunk);
      const text = decoder.decode(chunk.subarray(0, MAX_SITEMAP_BYTES - size), { stream: true });
      size += chunk.length;
      // Text may stand before the XML, as when PHP prints a warning.
      if (/\S/.test(text))
        reader ??= /^\s*<|<(?:\?xml|urlset|sitemapindex)\b/.test(text) ? xmlReader(found) : lines(found);
      problem = reader?.write(text);
      if (size > MAX_SITEMAP_BYTES) problem ??= `is over ${MAX_SITEMAP_BYTES >> 20} MB, and the rest is not read`;
      if (problem) break;
      yield { pages: found.pages.splice(0), sitemaps: found.sitemaps.splice(0) };
    }
  } catch (error) {
    if (!(error instanceof Error && "errno" in error)) throw error;
    problem = "is a damaged gzip file, and is read as far as it goes";
  }
  // A file that was cut is not ended, as its last address may be half of one.
  if (!problem && !reader?.end()) problem = "is not a sitemap: it holds neither a <urlset> nor a list of URLs";
  yield { ...found, problem };
}

/** A `.gz` file that a server compresses once more arrives here with one layer left, or rarely two. */
async function* unpack(body: Uint8Array, layers = 2): AsyncGenerator<Uint8Array> {
  if (layers === 0 || !isGzip(body)) {
    for (let at = 0; at < body.length; at += CHUNK_BYTES) yield body.subarray(at, at + CHUNK_BYTES);
    return;
  }
  const inner: Buffer[] = [];
  let size = 0;
  for await (const chunk of createGunzip({ chunkSize: CHUNK_BYTES }).end(body)) {
    if (inner.length > 0 || (size === 0 && isGzip(chunk))) inner.push(chunk);
    else yield chunk;
    size += chunk.length;
    if (size > MAX_SITEMAP_BYTES) break;
  }
  if (inner.length > 0) yield* unpack(Buffer.concat(inner), layers - 1);
}

function isGzip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}

/** The protocol asks for UTF-8, but a byte order mark or an XML declaration is believed. */
function decoderFor(head: Uint8Array): InstanceType<typeof TextDecoder> {
  if (head[0] === 0xff && head[1] === 0xfe) return new TextDecoder("utf-16le");
  if (head[0] === 0xfe && head[1] === 0xff) return new TextDecoder("utf-16be");
  const label = /^\s*<\?xml[^>]*encoding=["']([\w-]+)/.exec(Buffer.from(head.subarray(0, 200)).toString("latin1"))?.[1];
  try {
    // A declaration that can be read as ASCII is not in UTF-16, whatever it says.
    return new TextDecoder(label && !/^(?:utf|ucs|unicode)/i.test(label) ? label : "utf-8");
  } catch {
    return new TextDecoder();
  }
}

/** One URL a line. */
function lines(found: Found): SitemapReader {
  let rest = "";
  let any = false;
  function take(line: string): void {
    const url = line.trim();
    if (!/^https?:\/\/\S/i.test(url) || url.length > MAX_ADDRESS_LENGTH) return;
    found.pages.push(url);
    any = true;
  }
  return {
    write(text) {
      const whole = (rest + text).split(/[\r\n]+/);
      rest = (whole.pop() ?? "").trimStart().slice(0, MAX_ADDRESS_LENGTH + 1);
      whole.forEach(take);
      return undefined;
    },
    end() {
      take(rest);
      return any;
    },
  };
}
