import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { unpackLinks } from "../../dist/core/links.js";

import { openReader, positionsOf, read } from "../support/scanner.js";

const SITE = "http://site.test";
const SETTINGS = { assets: false, detail: false, ignoreParam: [], content: false, extract: {} };
const local = (urls) => urls.map((url) => url.replace(SITE, ""));
const links = (body, options) => local(read(body, options).links);
const latin1 = (text) => Buffer.from(text, "latin1");
const UNDECLARED = { contentType: "text/html" };

describe("links", () => {
  test.each([
    [
      "a base applies to the links before it",
      "<a href=x><base target=y><base href=/one/><base href=/two/>",
      ["/one/x"],
    ],
    ["a javascript: URL is ignored as a base", '<base href="javascript:0"><a href=x>', ["/a/b/x"]],
    [
      "links in a shadow root count",
      "<p><template shadowrootmode=OPEN><a href=/a><template><a href=/b></template></template>",
      ["/a"],
    ],
    [
      "links in a shadow root inside a template do not count",
      "<template><template shadowrootmode=open><a href=/a></template></template>",
      [],
    ],
    ["frames count in a frameset", "<frameset><frame src=/a><a href=/b></frameset><frame src=/c>", ["/a"]],
    ["frames do not count outside a frameset", "text<frameset><frame src=/a><a href=/b>", ["/b"]],
    ["an end tag closes an unclosed svg", "<p>x<div><svg><g></div><style><a href=/text></style>", []],
    ["a stray end tag does not close an svg", "<p>x<svg></path><style><a href=/a></style>", ["/a"]],
    ["links in a select count", "<table><td><select><a href=/a><td><a href=/b>", ["/a", "/b"]],
    [
      "the links of a srcdoc count in their place, without bare fragments",
      `<a href=/a><iframe srcdoc="<a href='x?p&amp;amp;q'><a href=#y><img src=/no>"></iframe><a href=/b>`,
      ["/a", "/a/b/x?p&q", "/b"],
    ],
    [
      "the base of a srcdoc applies to it alone",
      `<base href=/p/><iframe srcdoc="<base href=f/><a href=x>"></iframe><a href=y>`,
      ["/p/f/x", "/p/y"],
    ],
    ["an ignored frame gives no links", `<iframe data-sitetrie-ignore srcdoc="<a href=/a>"></iframe>`, []],
    ["assets are left out", "<img src=/a srcset=/b style='x:url(/c)'><object data=/d><style>@import '/e'</style>", []],
    ["an unterminated tag is ignored", '<a href=/a><a href="/b"', ["/a"]],
  ])("%s", (_, html, expected) => {
    expect(links(html)).toEqual(expected);
  });

  test.each([
    ["0; url=/a", ["/a"]],
    ["5.5 ,URL = '/a'b", ["/a"]],
    ["0;url.html", ["/a/b/url.html"]],
    ["30", []],
    ["url=/a", []],
    ["5x; url=/a", []],
  ])("a refresh of %s, in a meta or a header", (content, expected) => {
    expect(links(`<meta content="${content}" http-equiv=Refresh>`)).toEqual(expected);
    expect(links("<base href=/other/>", { refresh: content })).toEqual(expected);
    expect(links("", { refresh: content, contentType: "text/plain" })).toEqual(expected);
  });

  test("a link in a srcdoc has the frame's position and its own element, and the frame's head and ids are not the page's", () => {
    const frame =
      "<title>F</title><meta name=robots content=noindex><a id=in rel=me href=x#y>Tea</a><img src=/i alt=Cup>";
    const found = read(`<p>\n <iframe id=out srcdoc="${frame}"></iframe>`, { assets: true, facts: true });
    expect(positionsOf(found)).toEqual([`2:2 ${SITE}/a/b/x#y`, `2:2 ${SITE}/i`]);
    expect(JSON.parse(found.linkFacts)).toEqual([
      ["a", "me", "Tea"],
      ["img", "", "Cup"],
    ]);
    expect([found.title, found.noindex, found.detail.anchors]).toEqual([undefined, undefined, ["out"]]);
  });

  test("a long srcdoc is read to its end, and one that is nested too deeply makes the page too large", () => {
    const framed = (html) => `<iframe srcdoc="${html.replaceAll("&", "&amp;").replaceAll('"', "&quot;")}"></iframe>`;
    expect(links(framed(`${"x".repeat(2 ** 21)}<a href=/a>`))).toEqual(["/a"]);
    const deep = framed(framed(framed("<a href=/a>")));
    expect(links(deep)).toEqual(["/a"]);
    expect(read(framed(deep)).reason).toBe("too-large");
  });

  test("an SVG file has links, and no title or anchors", () => {
    const svg = '<svg><title>T</title><a id="a" xlink:href="/a"><use href="#a"/></a></svg><title>U</title>';
    const found = read(svg, { contentType: "image/svg+xml", facts: true });
    expect([positionsOf(found), found.title, found.words]).toEqual([[`1:22 ${SITE}/a`], undefined, undefined]);
    expect(found.detail.anchors).toBeNull();
  });

  test("a connection hint stays a hint unless the page also links to it", () => {
    const html =
      "<link rel='PRECONNECT' href=//a.org><link href=//b.org rel=dns-prefetch><a href=//b.org/><a rel=preconnect href=/c>";
    expect(read(html)).toMatchObject({
      links: ["http://a.org/", "http://b.org/", `${SITE}/c`],
      hints: ["http://a.org/"],
    });
  });

  test("an invalid URL keeps its text, without any password", () => {
    expect(read("<a href=' http://[a#b '><a href=//u:secret@[c>").invalid).toEqual(["http://[a#b", "//[c"]);
  });

  test("XHTML closes empty elements and has CDATA", () => {
    const html = '<script src="x"/><title/><a href="/a"/><![CDATA[> <a href="/b"/>]]>';
    expect(links(html, { contentType: "application/xhtml+xml" })).toEqual(["/a"]);
  });
});

describe("types", () => {
  test.each([
    ['Text/HTML ; x="a,b/c"', "<a href=/a>", "text/html", ["/a"]],
    ["text/plain, text/html", "<a href=/a>", "text/html", ["/a"]],
    ["text/plain", "<html><a href=/a>", "text/plain", []],
    [undefined, "\n <!DOCTYPE html><a href=/a>", "text/html", ["/a"]],
    ["*/*", "<p><a href=/a>", "text/html", ["/a"]],
    ["html", "text <a href=/a>", undefined, []],
    ["text/css", "@import '/a';", "text/css", []],
  ])("%s", (contentType, body, type, expected) => {
    expect(read(body, { contentType, sizes: [1] })).toMatchObject({ type, links: expected.map((path) => SITE + path) });
  });

  test("the reader stops early on a body that cannot hold links", () => {
    expect(openReader(SITE, { contentType: "video/mp4" }, SETTINGS).wantsMore).toBe(false);
    const reader = openReader(SITE, {}, SETTINGS);
    expect(reader.wantsMore).toBe(true);
    reader.write(Buffer.alloc(2000));
    expect(reader.wantsMore).toBe(false);
  });
});

describe("encodings", () => {
  const utf16 = (text) => Buffer.from(text, "utf16le");
  const far = `<!--${" ".repeat(600_000)}-->`;
  test.each([
    ["a BOM overrides the header", ";charset=koi8-r", latin1("\xEF\xBB\xBF<a href=/\xC3\xA9>"), "/%C3%A9"],
    ["the header overrides a meta", ';charset="windows-1251"', latin1("<meta charset=utf-8><a href=/\xE4>"), "/%D0%B4"],
    [
      "an unknown label is skipped",
      ";charset=no",
      latin1("<meta charset=no><meta charset=l2><a href=/\xB3>"),
      "/%C5%82",
    ],
    [
      "a late meta applies to earlier links",
      "",
      latin1(`<a href=/\xE4>${" ".repeat(9000)}<meta charset=cp1251>`),
      "/%D0%B4",
    ],
    ["an XML declaration", "", latin1('<?xml version="1.0" encoding="koi8-r"?><a href=/\xC4>'), "/%D0%B4"],
    ["declared UTF-8 is used despite invalid bytes", "", latin1("<a href=/\xE9><meta charset=utf-8>"), "/%EF%BF%BD"],
    ["UTF-16LE", "", utf16("\ufeff<a href=/é?é>"), "/%C3%A9?%C3%A9"],
    ["UTF-16BE", ";charset=utf-16be", utf16(`${far}<a href=/😀>`).swap16(), "/%F0%9F%98%80"],
    ["ISO-2022-JP hides brackets", "", latin1('<meta charset=iso-2022-jp><a href="/\x1B$B<"\x1B(B">'), "/%E6%BB%8B"],
    ["Shift_JIS hides backslashes", ";charset=sjis", latin1(`${far}<a href=/\x95\x5C?\x93\xFA>`), "/%E8%A1%A8?%93%FA"],
    [
      "a query is in the page's encoding",
      ";charset=latin1",
      latin1("<a href=/&euro;?&euro;&#9731;>"),
      "/%E2%82%AC?%80%26%239731%3B",
    ],
    ["undeclared UTF-8, despite a stray byte", "", latin1("\xA9<a href=/\xC3\xA9?\xC3\xA9>"), "/%C3%A9?%C3%A9"],
    ["undeclared windows-1252", "", latin1("<a href=/\x80?\xE9>"), "/%E2%82%AC?%E9"],
    ["undeclared windows-1252, far into the page", "", latin1(`${far}<a href=/\x80>`), "/%E2%82%AC"],
  ])("%s", (_, parameter, body, expected) => {
    for (const sizes of [undefined, [1, 2, 999]]) {
      expect(links(body, { contentType: `text/html${parameter}`, sizes })).toEqual([expected]);
    }
  });

  test("an encoding that browsers refuse has no links", () => {
    expect(links("<meta charset=iso-2022-kr><a href=/a>", UNDECLARED)).toEqual([]);
  });

  test("an ordinary page loads no library", () => {
    const script = `
      import { Pipeline } from ${JSON.stringify(new URL("../../dist/extract/pipeline.js", import.meta.url))};
      const loaded = (html) => {
        const reader = new Pipeline(${JSON.stringify(SETTINGS)}).open("http://h/", { status: 200, headers: ["content-type", "text/html"] }, {});
        reader.write(Buffer.from(html));
        reader.end(false);
        return bundles + Object.keys(createRequire(process.cwd() + "/").cache).length > 0;
      };
      import { createRequire, syncBuiltinESMExports } from "node:module";
      import vm from "node:vm";
      let bundles = 0;
      vm.Script = new Proxy(vm.Script, { construct: (Script, args) => (bundles++, new Script(...args)) });
      syncBuiltinESMExports();
      console.log(loaded("<meta charset=UTF-8><title>é &amp; &#8212;</title><a href='é?a&amp;b&c=1'>"), loaded("<a href=&eacute;>"));`;
    expect(
      execFileSync(process.execPath, ["--input-type=module", "-e", script], { env: { NO_COLOR: "1" } }).toString(),
    ).toBe("false true\n");
  });
});

describe("facts", () => {
  test("the title is the first HTML title, collapsed and truncated", () => {
    expect(read("<svg><title>icon</title></svg><title>\n A &lt;b&gt;\t &copy </title><title>B</title>").title).toBe(
      "A <b> ©",
    );
    expect(read(`<title>x${"😀".repeat(9000)}</title>`).title).toBe(`x${"😀".repeat(499)}`);
  });

  test("the canonical URL is the first one, normalized", () => {
    const html = "<link rel='x Canonical' href='%7ea?s=1#b'><link rel=canonical href=/2><base href=/c/>";
    expect(read(html, { ignoreParams: ["s"] }).canonical).toBe(`${SITE}/c/~a`);
  });

  test.each([
    ["NOINDEX, follow", true],
    ["none", true],
    ["max-snippet: 5, noindex", true],
    ["otherbot: nofollow, sitetrie: noindex", true],
    ["otherbot: nofollow, noindex", undefined],
    ["max-image-preview:none", undefined],
  ])("robots rules %s", (rules, noindex) => {
    expect(read(`<meta name=Robots content="${rules}">`).noindex).toBe(noindex);
    expect(read("", { robotsTag: rules, contentType: "application/pdf" }).noindex).toBe(noindex);
  });

  test.each([
    ["<link href=a.css><script src=a.js></script><a href=#top>", "scripts"],
    ["<script></script><a href=/a>", undefined],
    ["<script type=application/ld+json>{}</script>", undefined],
  ])("scripts only: %s", (html, expected) => {
    expect(read(html).obstacle).toBe(expected);
  });
});

describe("assets", () => {
  test.each([
    ["<video poster=/a src=/b data=/no><object data=/c>", ["/a", "/b", "/c"]],
    ["<img srcset=',/a,b 1x,/c,, /d (x, y) 2x,'><link imagesrcset=/e>", ["/a,b", "/c", "/d", "/e"]],
    ['<p style="background: url(&quot;/a&quot;)"><p style="x: url(/b">', ["/a", "/b"]],
    ["<svg><style><![CDATA[a { x: url(/a) }]]></style></svg>url(/no)", ["/a"]],
    ["<template><style>@import '/a'</style><img src=/b></template>", []],
  ])("%s", (html, expected) => {
    expect(links(html, { assets: true })).toEqual(expected);
  });

  test.each([
    [`@import"/a";@IMPORT /**/ '/b' print;@import url(/c);a{content:"/no"}`, ["/a", "/b", "/c"]],
    [`a{x:URL( /a ) url( "/b)" ) myurl(/no) url (/no) #url(/no)}`, ["/a", "/b)"]],
    [`/* url(/no) **/ a{content:"url(/no)\\"";x:url(/a/*b*/c)}`, ["/a/*b*/c"]],
    [`a{x:\\75rl(/\\61\r\nb\\)\\e9\\1F600) url("/c\\\r\nd")}`, ["/ab)%C3%A9%F0%9F%98%80", "/cd"]],
    [`a{x:url(/no no) url(/no"\\)) url("/no\n) url(/a)}`, ["/a"]],
    [`a{x:image-set("/a" type("image/avif"), url("/b") 2x, '/c' 3x) "/no"}`, ["/a", "/b", "/c"]],
    [`@namespace url(/no);@supports (x:url(/no)){a{x:url(#no) url() url(/a)}}`, ["/a"]],
  ])("in CSS: %j", (css, expected) => {
    for (const window of [undefined, 3, 7]) {
      expect(links(css, { assets: true, window, contentType: "text/css" })).toEqual(expected);
      expect(links(`<style>${css}</style>`, { assets: true, window })).toEqual(expected);
    }
  });

  test("a stylesheet declares its own encoding", () => {
    const css = latin1('@charset "windows-1251"; a { x: url(/\xE4) }');
    expect(links(css, { assets: true, contentType: "text/css" })).toEqual(["/%D0%B4"]);
  });
});

describe("detail", () => {
  const options = { assets: true, detail: true };

  test("positions count characters, and CRLF as one line break", () => {
    const html =
      "\ufeff<a href=/a>\r\n😀é<a\rhref='/a#x é'>\n<style>\n a{x:url(/b)}</style><p style='x:url(/c)'><a href=#>";
    const expected = ["1:1 /a", "2:3 /a#x%20%C3%A9", "5:6 /b", "5:22 /c", "5:43 /a/b/page.html?q#"];
    for (const window of [undefined, 3, 4, 5])
      expect(local(positionsOf(read(html, { ...options, window })))).toEqual(expected);
    expect(local(positionsOf(read(latin1("\xA9\xA9<a href=/a>"), { ...options, ...UNDECLARED })))).toEqual(["1:3 /a"]);
  });

  test("anchors are ids and the names of a elements, decoded", () => {
    const html = `<p id='"a\\&eacute;\n'><a name=b id=b><input name=no><p id><template shadowrootmode=open><p id=no>`;
    expect(read(html, options).detail.anchors).toEqual(['"a\\é\n', "b"]);
  });

  test("the anchors of a truncated page or a stylesheet are unknown", () => {
    expect(read("<p id=a>", { ...options, truncated: true }).detail.anchors).toBeNull();
    const css = read("\n@import 'a'; b{x:url(cut", { ...options, contentType: "text/css", truncated: true });
    expect(css.detail).toMatchObject({ places: [0, 2, 9, -1], fragments: [], anchors: null });
  });
});

describe("large pages", () => {
  test("interleaved pages keep their own links", () => {
    const readers = ["a", "b", "c", "d", "e", "f"].map(() => openReader(`${SITE}/`, UNDECLARED, SETTINGS));
    for (const part of ["<a href='/", "#", "'>"]) {
      readers.forEach((reader, index) => {
        reader.write(Buffer.from(part === "#" ? `${index}#${"x".repeat(700_000)}` : part));
        expect(links("<a href=/small>")).toEqual(["/small"]);
      });
    }
    const found = readers.map((reader) => unpackLinks(reader.end(false).links).map(({ url }) => url));
    expect(found).toEqual(readers.map((_, index) => [`${SITE}/${index}`]));
  });

  test("a huge link is truncated, stays distinct and stays too long to request", () => {
    const of = (start, part, times) =>
      read(["a", "b", "a"].map((end) => `<a href="${start}${part.repeat(times)}${end}">`).join("")).links;
    expect(of("/", "x", 60_000)).toEqual(["a", "b"].map((end) => `${SITE}/${"x".repeat(60_000)}${end}`));
    expect(of("data:,", "x", 3_000_000).map((url) => url.length)).toEqual([1041, 1041]);
    for (const part of ["x", "./"]) {
      expect(of("/", part, 2_000_000).map((url) => url.length > 4096 && url.length < 70_000)).toEqual([true, true]);
    }
  });

  test("a page keeps its first million links, and the rest is not read", () => {
    const reader = openReader(`${SITE}/`, UNDECLARED, SETTINGS);
    for (let batch = 0; batch < 200 && reader.wantsMore; batch++) {
      reader.write(Buffer.from(Array.from({ length: 10_000 }, (_, i) => `<a href=${batch * 10_000 + i}>`).join("")));
    }
    expect(reader.wantsMore).toBe(false);
    const result = reader.end(true);
    const found = unpackLinks(result.links);
    expect([result.reason, found.length, found.at(-1).url]).toEqual(["too-large", 1_000_000, `${SITE}/999999`]);
  });

  test("a long base cannot make a small page produce a huge result", () => {
    const html = `<base href=/${"x".repeat(60_000)}/>${Array.from({ length: 20_000 }, (_, i) => `<a href=${i}>`).join("")}`;
    const result = read(html);
    expect(result.reason).toBe("too-large");
    expect(result.links.length).toBeLessThan(1200);
  });

  test.each(["<!--", "<script>", "<title>", "<a href='", "<a ", "<", "<style>a{x:url(", ""])(
    "an endless %j uses little memory",
    (start) => {
      const chunk = Buffer.from(start ? "x".repeat(65_536) : "<a href=/same>text</a>".repeat(3000));
      const reader = openReader(`${SITE}/`, UNDECLARED, { ...SETTINGS, assets: true });
      const before = process.memoryUsage().external;
      reader.write(Buffer.from(start));
      for (let i = 0; i < 512; i++) reader.write(chunk);
      expect(process.memoryUsage().external - before).toBeLessThan(12 * 2 ** 20);
      expect(unpackLinks(reader.end(true).links)).toHaveLength(start ? 0 : 1);
    },
  );
});
