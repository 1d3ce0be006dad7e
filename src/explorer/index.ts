import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { pipeline, Readable } from "node:stream";
import { createDeflate } from "node:zlib";
import { assetUrl } from "../assets.js";
import type { Reportable } from "../check/reportable.js";
import { type Graph, mountsOf } from "../core/graph.js";
import { hostOf } from "../graph/address.js";
import { hasPlaceholderOrigin } from "../url/mounts.js";
import { count, printable } from "../util/text.js";
import { pageData } from "./blocks.js";
import { LIMITS, type ListingLimits } from "./listing.js";

/** A viewer that blocks scripts shows this many URLs. */
const NOSCRIPT_URLS = 100;

const LOGO =
  '<svg width="22" height="22" viewBox="0 0 22 22" aria-hidden="true" fill="currentColor">' +
  '<path d="M4 11h14M4 11c8 0 4-8 14-8M4 11c8 0 4 8 14 8" fill="none" stroke="currentColor" stroke-width="1.6"/>' +
  '<circle cx="4" cy="11" r="3.5"/><circle cx="18.5" cy="3" r="2.5"/><circle cx="18.5" cy="11" r="2.5"/>' +
  '<circle cx="18.5" cy="19" r="2.5"/></svg>';

/** The explorer: one HTML file that holds its script, its style and its data. */
export async function* explorerPage(
  graph: Graph,
  title?: string,
  limits: ListingLimits = LIMITS,
  report?: Reportable,
): AsyncGenerator<string> {
  const script = await readFile(assetUrl("explorer/page.js"), "utf8");
  const style = await readFile(assetUrl("explorer/page.css"), "utf8");
  const { summary, nodes, indexOf, blocks } = pageData(graph, limits);
  const start = graph.info.starts[0] ?? "";
  const name = asText(
    title ?? (hasPlaceholderOrigin(start) ? basename(mountsOf(graph.info)[0]?.path ?? start) : hostOf(start) || start),
  );
  const plainUrls = Array.from(nodes.subarray(0, NOSCRIPT_URLS), (node) => `<li>${asText(graph.url(node))}</li>`);
  // As a second defence after escaping, the policy allows only this script and this style, and no requests.
  const policy = `default-src 'none'; script-src ${hash(script)}; style-src ${hash(style)}; img-src data:; base-uri 'none'; form-action 'none'`;

  yield `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="sitetrie">
<title>${name} · sitetrie</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
<header id="top">${LOGO}<h1><bdi>${name}</bdi> <bdi id="subtitle"></bdi></h1>
<input id="search" type="search" role="searchbox" aria-label="Search URLs and titles" aria-keyshortcuts="/" placeholder="Search URLs and titles" autocomplete="off" autocapitalize="off" spellcheck="false">
</header>
<noscript><p>${count(summary.size, "node")}, ${count(summary.links, "link")}. Allow JavaScript to explore them. The first:</p>
<ol>${plainUrls.join("\n")}</ol></noscript>
<main id="app"></main>
<script type="application/json" id="data-summary">${JSON.stringify(summary).replaceAll("<", "\\u003c")}</script>
`;
  if (report) {
    const findings = (await import("./findings.js")).findingsData(report, indexOf);
    yield `<script type="application/json" id="data-findings">${JSON.stringify(findings).replaceAll("<", "\\u003c")}</script>\n`;
  }
  for (const [block, pieces] of blocks) {
    yield `<script type="text/plain" id="data-${block}">`;
    yield* deflatedBase64(pieces);
    yield "</script>\n";
  }
  yield `<script>${script}</script>\n</body>\n</html>\n`;
}

function hash(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}

function asText(text: string): string {
  return printable(text).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

async function* deflatedBase64(pieces: Iterable<string | Uint8Array>): AsyncGenerator<string> {
  // A failure destroys the last stream, so it is thrown by the loop below.
  const deflated = pipeline(
    Readable.from(pieces, { highWaterMark: 1 }),
    createDeflate({ chunkSize: 1 << 16 }),
    () => {},
  );
  let remainder = Buffer.alloc(0);
  for await (const chunk of deflated) {
    const bytes = Buffer.concat([remainder, chunk]);
    // Base64 encodes groups of three bytes, so the remainder waits for the next chunk.
    const whole = bytes.length - (bytes.length % 3);
    yield bytes.toString("base64", 0, whole);
    remainder = bytes.subarray(whole);
  }
  yield remainder.toString("base64");
}
