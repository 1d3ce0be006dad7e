import { expect, test } from "vitest";
import { read } from "../support/scanner.js";

const SITE = "http://site.test";

test("endpoints that only take POST are hints, and the RSD document is not", () => {
  const { links, hints } = read(`<link rel=pingback href=/xmlrpc.php><link rel=EditURI href=/xmlrpc.php?rsd>
    <a href=/mention rel="nofollow WebMention"></a><a rel=preconnect href=/page>`);
  expect(links).toHaveLength(4);
  expect(hints).toEqual([`${SITE}/xmlrpc.php`, `${SITE}/mention`]);
});

test("share images are assets", () => {
  const html = `<meta property=og:image content=/1><meta content=/2 name=og:image:url>
    <meta property=og:image:secure_url content=/3><meta name=Twitter:Image content=/4>
    <meta property=twitter:image:src name=og:image content=/5><meta property=og:image content=" ">
    <meta property=og:image:width content=600><meta property=og:image>`;
  const { links, detail } = read(html, { assets: true, detail: true });
  expect(links).toEqual([1, 2, 3, 4, 5].map((name) => `${SITE}/${name}`));
  expect(detail.places).toHaveLength(4 * 5);
  expect(read(html).links).toEqual([]);
});

const refresh = (content) => `<meta http-equiv=refresh content="${content}">`;

test.each([
  [`<link rel=canonical href=/new>${refresh("0; url=/new")}`, 1],
  [`<noscript>${refresh("0.5;URL=/new#a")}</noscript><script>go()</script>`, 0],
  [`<noscript>${refresh("0;URL=/enable")}</noscript><p>Text`, undefined],
  [
    `<script src=/app.js></script><p>Text<a href=/a></a><a href=/b></a><a href=/c></a><noscript>${refresh("0;URL=/enable")}</noscript>`,
    undefined,
  ],
  [refresh("1; url=/new"), undefined],
  [refresh("0; url=#top"), undefined],
  [refresh("0"), undefined],
  [refresh("5; url=/first") + refresh("0; url=/new"), undefined],
  [`<head data-sitetrie-ignore>${refresh("0; url=/new")}</head><a href=/a>`, undefined],
])("the forwarding link of %s is %s", (html, forward) => {
  expect(read(html, { detail: true }).detail.forward).toBe(forward);
});

test.each(["charset", "charset="])("a meta whose content ends in %s declares no encoding", (content) => {
  expect(read(`<meta content="${content}"><a href=/a>`, { contentType: "text/html" }).links).toEqual([`${SITE}/a`]);
});
