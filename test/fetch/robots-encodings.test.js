import { expect, test } from "vitest";
import { records, serve } from "../support/site.js";

const RULES = "User-agent: *\nDisallow: /café\n";

test.each([
  ["UTF-8", Buffer.from(RULES), "/caf%C3%A9"],
  ["UTF-8 with a byte order mark", Buffer.from(`\ufeff${RULES}`), "/caf%C3%A9"],
  ["UTF-16", Buffer.from(`\ufeff${RULES}`, "utf16le"), "/caf%C3%A9"],
  ["Latin-1", Buffer.from(RULES, "latin1"), "/caf%E9"],
])("a robots.txt in %s keeps the crawl from the path that it names", async (_, body, path) => {
  const { origin } = await serve({ "/robots.txt": { body }, "/": ["/caf%C3%A9", "/caf%E9"] });
  const kept = (await records(origin)).filter(({ reason }) => reason === "robots");
  expect(kept.map(({ url }) => url)).toEqual([origin + path]);
});
