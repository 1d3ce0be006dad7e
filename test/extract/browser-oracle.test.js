// These tests compare the scanner with Chromium, where parse5 is out of date or has no answer.
import { check } from "sitetrie";
import { afterAll, beforeAll, expect, test } from "vitest";
import { launchChromium } from "../../scripts/chromium.js";
import { ELEMENTS, seeded, treeSoup } from "../support/html.js";
import { withBrowser } from "../support/render.js";
import { read } from "../support/scanner.js";
import { serve, until } from "../support/site.js";

withBrowser("as in Chromium", () => {
  let browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  test("a select holds any element", async () => {
    const names = [...ELEMENTS, "select", "select", "select"];
    // Chromium and parse5 disagree about CDATA where HTML meets SVG, so that is left out.
    const pages = Array.from({ length: 1500 }, (_, seed) => treeSoup(seeded(seed), names).replaceAll("<![CDATA[>", ""));
    const expected = await (await browser.newPage()).evaluate(
      (all) =>
        all.map((html) =>
          [...new DOMParser().parseFromString(html, "text/html").querySelectorAll("[*|href]")].map(
            (element) => `http://site.test${element.getAttribute("href") ?? element.getAttribute("xlink:href")}`,
          ),
        ),
      pages,
    );
    for (const [at, html] of pages.entries()) expect(read(html).links, html).toEqual(expected[at]);
  });

  test("a check finds each file that a page fails to load", async () => {
    const painted = ["fill", "stroke", "filter", "mask", "clip-path", "marker-start", "marker-mid", "marker-end"];
    const site = await serve({
      "/": `<!doctype html><base href="/b/"><link rel=icon href="data:,"><body background=body.png>
        <iframe srcdoc="<img src=frame.png><iframe srcdoc='<img src=&amp;quot;nested.png?a&amp;amp;amp;b&amp;quot;>'></iframe>"></iframe>
        <select><button><img src=button.png></button><option><img src=option.png>Tea</select>
        <svg>${painted.map((name) => `<path d="M0 0L9 9L20 3" ${name}="url(${name}.svg#a)"/>`).join("")}</svg>
        <table background=table.png><tr background=row.png><td background=cell.png>x<td background="">y</table>
        <div background=no.png fill="url(no.svg#a)">x</div><object data=/drawing.svg></object>`,
      "/drawing.svg": {
        headers: { "content-type": "image/svg+xml" },
        body: `<?xml version="1.0"?><?xml-stylesheet href="sheet.css"?>
          <svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"><title/>
          <style><![CDATA[@import "import.css";]]></style><image href="photo.png" width="9" height="9"/>
          <use xlink:href="sprite.svg#a"/><use href="#absent"/></svg>`,
      },
    });
    const checked = await check(site.origin);
    const found = [...checked.findings()].map(({ url }) => url.slice(site.origin.length));
    checked.close();
    expect(found).toHaveLength(20);
    site.log.length = 0;
    await (await browser.newPage()).goto(site.origin);
    await until(() => new Set(site.log).size >= found.length + 2);
    expect(new Set(site.log)).toEqual(new Set(["/", "/drawing.svg", ...found]));
  });
});
