import { join } from "node:path";
import { crawl } from "sitetrie";
import { expect, test } from "vitest";
import { records, scratch, serve } from "../support/site.js";

const robots = (value) => ({ "x-robots-tag": value });
const canonical = (path) => ({ link: `<${path}>; rel=canonical` });

/** Crawls a page with the headers `before`, and refreshes it when it has `after`, of which a 304 has `restated`. */
async function refreshed({ before = {}, after, restated = after, body = "", facts }) {
  let [headers, downloads] = [before, 0];
  const { origin } = await serve((path, request) => {
    if (path !== "/") return "";
    if (request.headers["if-none-match"]) return { status: 304, headers: { etag: '"1"', ...restated } };
    downloads++;
    return { headers: { etag: '"1"', ...headers }, body };
  });
  const db = join(scratch(), "site.db");
  await records(origin, { db, facts });
  [headers, downloads] = [after, 0];
  const site = await crawl(origin, { db, facts, refresh: true });
  const result = { downloads, changed: site.summary().refreshed.changed };
  expect([...site.nodes()]).toEqual(await records(origin, { facts }));
  site.close();
  return result;
}

test.each([
  ["adds noindex", { after: robots("noindex"), facts: true }, 0, 1],
  ["adds a canonical", { after: canonical("/a") }, 0, 1],
  [
    "repeats its headers",
    {
      before: { ...robots("none"), ...canonical("/a") },
      after: { ...robots("none"), ...canonical("/a") },
      facts: true,
    },
    0,
    0,
  ],
  ["leaves a header out", { before: robots("noindex"), after: robots("noindex"), restated: {} }, 0, 0],
  ["lifts noindex", { before: robots("noindex"), after: robots("all") }, 1, 1],
  ["contradicts the body", { after: robots("all"), body: "<meta name=robots content=noindex>" }, 1, 0],
  ["changes the canonical", { before: canonical("/a"), after: canonical("/b") }, 1, 1],
  ["adds a language", { after: { link: "</de>; rel=alternate; hreflang=de" }, facts: true }, 1, 1],
  ["forwards elsewhere", { before: { refresh: "0; url=/a" }, after: { refresh: "0; url=/b" } }, 1, 1],
])("a refresh equals a new crawl when a 304 %s", async (_, page, downloads, changed) => {
  expect(await refreshed(page)).toEqual({ downloads, changed });
});
