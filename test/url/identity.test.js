import { expect, test } from "vitest";
import { FOLLOW, INVALID, unpackLinks } from "../../dist/core/links.js";
import { normalizeUrl, redirectLinks } from "../../dist/url/identity.js";
import { seeded, URL_PARTS } from "../support/html.js";

test.each([
  ["HTTP://Site.Test:80/a#top", "http://site.test/a"],
  ["http://h/%7e%41%2f%c3%a9?%7E=%2b", "http://h/~A%2F%C3%A9?~=%2B"],
  ["http://h/%2541/50%-off", "http://h/%2541/50%-off"],
  ["http://h/%%34%31", "http://h/%%341"],
  ["http://h/Page/?b&a", "http://h/Page/?b&a"],
  ["http://h/a/.b/../c/.?/../", "http://h/a/c/?/../"],
  ["http://h/?", "http://h/?"],
  ["https://ann:secret@h/@ann", "https://h/@ann"],
  ["ftp://ann:secret@h/file", "ftp://h/file"],
  ["mailto:%61nn@h?subject=x#y", "mailto:%61nn@h?subject=x"],
  ["http://[broken", undefined],
  ["/no/base", undefined],
  [`http://${"字".repeat(2000)}/`, undefined],
])("normalizes %.60s", (text, normalized) => {
  expect(normalizeUrl(text)).toBe(normalized);
});

test.each([
  ["?id=1&utm_a=2&b=%20+&utm_b", ["utm_*"], "?id=1&b=%20+"],
  ["?sid=1", ["sid"], ""],
  ["?sids=1&SID=2&x=sid", ["sid"], "?sids=1&SID=2&x=sid"],
  ["?f%5B0%5D=1&f[1]=2&g", ["f[*]"], "?g"],
  ["?aba&ab.ba&abba", ["ab*ba"], "?aba"],
])("drops ignored parameters from %s", (query, patterns, rest) => {
  expect(normalizeUrl(query, "http://h/", patterns)).toBe(`http://h/${rest}`);
});

test("normalizing a URL twice changes nothing", () => {
  const random = seeded(1);
  for (let round = 0; round < 5000; round++) {
    const once = normalizeUrl(
      random.join(8, () => random.pick(URL_PARTS)),
      "http://h/a/b",
    );
    if (once?.startsWith("http")) expect(normalizeUrl(once)).toBe(once);
  }
});

test.each([
  ["/caf\xC3\xA9", "http://h/caf%C3%A9", FOLLOW],
  ["/caf\xE9", "http://h/caf%E9", FOLLOW],
  ["//b\xC3\xBCcher.example", "http://xn--bcher-kva.example/", FOLLOW],
  ["#again", "http://h/here", FOLLOW],
  ["http://ann:secret@[broken", "http://[broken", INVALID],
])("the target of a redirect to %s", (location, url, kind) => {
  expect(unpackLinks(redirectLinks(location, "http://h/here", []))).toEqual([{ url, kind }]);
});
