// Tells the output of an earlier run from the other files of a folder that is read.

import { closeSync, fstatSync, openSync, readSync } from "node:fs";

const SAMPLE_BYTES = 8192;

/** How the formats start. */
const STARTS = [
  /^<!doctype html>\n.*<meta name="generator" content="sitetrie">/s,
  /^(::(error|warning|notice) .*title=|(Passed|Failed|Incomplete): .* [\d,]+ pages?\b)/,
  /^## sitetrie \w+\n/,
  /^<\?xml .*\n<testsuites name="sitetrie"/,
  /^\{"\$schema":.*\n"tool":\{"driver":\{"name":"sitetrie"/,
  /^\{"(url":".*","(parent|title|hash|change)|problem|rule)":/,
  /^(\xef\xbb\xbf)?(url,title,depth,|source,target,state,|(problem|rule),.*,level,message\b)/,
  /^digraph .*\n {2}graph \[rankdir=LR, .*outputorder=edgesfirst/,
  /^<\?xml .*\n<svg width="\d+pt".*\n.*\n<g id="graph0" class="graph" transform="scale\(1 1\) rotate\(0\) translate\((18|57\.6) /,
  /^<\?xml .*\n<graphml .*\n {2}<key id="name" for="graph"/,
  /^(---\nconfig:\n.*\n---\n)?flowchart LR\n {2}n0\W.*:::\w+Box\n/,
];

/** The last line of a tree, and that of findings as text. */
const END = /(^|\n)([\d,]+ nodes?, [\d,]+ links?|(Passed|Failed|Incomplete): .* [\d,]+ pages?\b.*\.)\r?\n$/;

/** A site may have such a file of its own. Only the same format may take its place. */
const PUBLISHED: Readonly<Record<string, RegExp>> = {
  sitemap: /<(urlset|sitemapindex)\s[^>]*sitemaps\.org/,
  list: /^(https?:\/\/\S+\n)+\S*$/,
  llms: /^# .*\n(\n> .*\n)?(\n## .*\n\n- \[|$)/,
  "llms-full": /^# .*\n(\n> .*\n)?\n---\n\nSource: \[/,
};

/** Whether a file is empty, is one of our reports, or is an earlier version of what `format` writes. */
export function isEarlierOutput(file: string, format: string): boolean {
  const descriptor = openSync(file, "r");
  try {
    const { size } = fstatSync(descriptor);
    const [start, end] = [0, Math.max(0, size - SAMPLE_BYTES)].map((position) => {
      const sample = Buffer.alloc(SAMPLE_BYTES);
      return sample.toString("latin1", 0, readSync(descriptor, sample, { position })).replaceAll("\r\n", "\n");
    });
    return size === 0 || END.test(end) || [...STARTS, PUBLISHED[format]].some((pattern) => pattern?.test(start));
  } finally {
    closeSync(descriptor);
  }
}
