import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { pipeline, Readable } from "node:stream";
import { createDeflate } from "node:zlib";
import { assetUrl } from "../assets.js";
import { type Graph, mountsOf } from "../core/graph.js";
import { hostOf } from "../url/address.js";
import { displayUrl, nameOfFolder, showHosts } from "../url/display.js";
import { count, printable } from "../util/text.js";
import { type PageOptions, pageData } from "./blocks.js";
import type { Pieces } from "./texts.js";

/** A viewer that blocks scripts shows this many URLs. */
const NOSCRIPT_URLS = 100;

const LOGO =
  '<svg width="22" height="22" viewBox="0 0 22 22" aria-hidden="true" fill="currentColor">' +
  '<path d="M4 11h14M4 11c8 0 4-8 14-8M4 11c8 0 4 8 14 8" fill="none" stroke="currentColor" stroke-width="1.6"/>' +
  '<circle cx="4" cy="11" r="3.5"/><circle cx="18.5" cy="3" r="2.5"/><circle cx="18.5" cy="11" r="2.5"/>' +
  '<circle cx="18.5" cy="19" r="2.5"/></svg>';

/** The explorer: one HTML file that holds its script, its style and its data. */
export async function* explorerPage(graph: Graph, options: PageOptions = {}): AsyncGenerator<string> {
  const script = await readFile(assetUrl("explorer/page.js"), "utf8");
  const style = await readFile(assetUrl("explorer/page.css"), "utf8");
  const { summary, report, nodes, hostNames, blocks } = pageData(graph, options);
  const start = graph.info.starts[0] ?? "";
  const name = asText(
    options.title ?? nameOfFolder(mountsOf(graph.info), start) ?? showHosts(hostNames, hostOf(start) || start),
  );
  const plainUrls = Array.from(
    nodes.subarray(0, NOSCRIPT_URLS),
    (node) => `<li>${asText(displayUrl(graph.url(node), hostNames))}</li>`,
  );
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
<noscript><p>${count(summary.pages, "page")} among ${count(summary.size, "URL")}. Allow JavaScript to explore them. The first:</p>
<ol>${plainUrls.join("\n")}</ol></noscript>
<main id="app"></main>
`;
  yield jsonScript("summary", summary);
  if (report) yield jsonScript("report", report);
  for (const [block, pieces] of blocks) {
    yield `<script type="text/plain" id="data-${block}">`;
    yield* deflatedBase64(pieces);
    yield "</script>\n";
  }
  yield `<script>${script}</script>\n</body>\n</html>\n`;
}

function jsonScript(name: string, value: object): string {
  const json = JSON.stringify(value).replaceAll("<", "\\u003c");
  return `<script type="application/json" id="data-${name}">${json}</script>\n`;
}

function hash(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}

function asText(text: string): string {
  return printable(text).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

async function* deflatedBase64(pieces: Pieces): AsyncGenerator<string> {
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
