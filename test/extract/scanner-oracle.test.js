// These tests compare the scanner with parse5 and `new URL` on generated input.
import { expect, test } from "vitest";
import { invalidLink, normalizeUrl } from "../../dist/url/identity.js";
import { seeded, tokenSoup, treeSoup, URL_PARTS } from "../support/html.js";
import { PAGE, positionsOf, read, readByParse5 } from "../support/scanner.js";

const chunking = (random) => ({
  sizes: [1 + random(9), 1 + random(60)],
  window: random(4) ? 3 + random(60) : undefined,
});

test("finds what parse5 finds in random sequences of tokens, wherever chunks and windows end", () => {
  for (let seed = 0; seed < 4000; seed++) {
    const random = seeded(seed);
    // parse5 counts a line break twice after an ampersand.
    const html = tokenSoup(random).replace(/&(?=[\r\n])/g, "& ");
    const expected = readByParse5(html);
    const found = read(html, { detail: true, ...chunking(random) });
    expect({
      html,
      links: found.links,
      places: positionsOf(found),
      anchors: found.detail.anchors,
      title: found.title,
    }).toEqual({ html, ...expected });
    expect(read(html).links).toEqual(expected.links);
  }
});

test("finds what parse5 finds in nested HTML, SVG and MathML", () => {
  for (let seed = 0; seed < 4000; seed++) {
    const random = seeded(seed);
    const html = treeSoup(random);
    const { links, title } = readByParse5(html);
    expect(read(html, chunking(random)), html).toMatchObject({ links, title });
  }
});

test("resolves every link as `new URL` does", () => {
  const random = seeded(7);
  const pages = [
    PAGE,
    "http://site.test/",
    "https://site.test:8443//x/?b/c",
    "http://127.0.0.1/a/b/c/d",
    "file:///a/b",
  ];
  const common = [
    "/",
    "/",
    ".",
    "..",
    "a",
    ".a",
    "a.",
    "?",
    "#",
    "%2F",
    "//",
    "http://",
    "site.test",
    "b.org",
    "-",
    "1",
  ];
  for (let round = 0; round < 2000; round++) {
    const url = random.pick(pages);
    const ignoreParams = round % 5 ? [] : ["a*"];
    const hrefs = Array.from({ length: 30 }, () => random.join(8, () => random.pick(round % 2 ? common : URL_PARTS)));
    const html = hrefs.map((href) => `<a href="${href.replaceAll("&", "&amp;")}">`).join("");
    const expected = new Set(hrefs.map((href) => normalizeUrl(href, url, ignoreParams) ?? invalidLink(href).url));
    expected.delete(url);
    expect(read(html, { url, ignoreParams }).links, `${url} ${html}`).toEqual([...expected]);
  }
});
