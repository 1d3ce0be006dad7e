// Fuzzes the sitemap reader, plain and gzipped, and checks that it finds what a generated file holds.
import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { readSitemap } from "../../dist/extract/parsers/sitemap.js";
import { fuzz } from "./harness.js";

async function pagesOf(body) {
  const parts = [];
  for await (const { pages } of readSitemap(body)) parts.push(pages);
  return parts.flat();
}

await fuzz({
  name: "sitemap",
  bytes: 1 << 20,
  pieces: [
    ...["<urlset>", "<urlset><url><loc>", "http://h/", "<sitemapindex>", "<s:urlset>", "<feed><entry>", "<link href='"],
    ...["<url>", "</url>", "<loc>", "</loc>", "<sitemap>", "<url><loc>http://h/{n}</loc></url>", "<a{n}>", "</a{n}>"],
    ...[
      "<a ",
      " a{n}=''",
      "<![CDATA[",
      "]]>",
      "]",
      "<!--",
      "-->",
      "<?xml encoding='x'?>",
      "<!DOCTYPE a [",
      "<",
      ">",
      "/>",
    ],
    ...["&", "&amp;", "&#", "&#x110000;", "9", "a", " ", "\n", "\r", '"', "\0", "\xff\xfe", "\xef\xbb\xbf", "\x1f\x8b"],
  ],
  async read(input, pick) {
    const pages = await pagesOf(input);
    if (pick(8) > 0) return;
    const packed = gzipSync(input, { level: 1 });
    if (input[0] !== 0x1f) assert.deepEqual(await pagesOf(packed), pages);
    packed[pick(packed.length)] = pick(256);
    await pagesOf(packed.subarray(0, packed.length - pick(12)));
  },
  async verify(pick) {
    const urls = Array.from({ length: 1 + pick(3) }, (_, i) => `http://h/é${i}?a&b`);
    const xml = pick(2) === 0;
    const loc = (url) => (pick(2) === 0 ? url.replace("&", "&amp;") : `<![CDATA[${url}]]>`);
    const body = urls.map((url) => (xml ? `<url><loc>${loc(url)}</loc></url>` : `${url}\r\n`)).join("");
    // The padding moves the boundary between two chunks through every part of the entries.
    const file = `${xml ? "<urlset>" : ""}${" ".repeat(16_384 - pick(150))}${body}`;
    assert.deepEqual(await pagesOf(Buffer.from(file)), urls);
  },
});
