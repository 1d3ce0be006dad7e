import { expect, test } from "vitest";
import { elementAt } from "../../dist/core/page-detail.js";
import { factsOfCrawl } from "../support/facts.js";
import { scripted, withBrowser } from "../support/render.js";
import { serve } from "../support/site.js";

withBrowser("--render --facts", () => {
  test("takes the facts from the live DOM, and keeps those of the response", async () => {
    const live = `<nav><a href=/a rel=nofollow>Menu</a></nav><main><h1>Live <b>one</b></h1><p>two three<img src=/i></main>
      <a href=/empty></a><a href=/icon><svg aria-label=Icon></svg></a><div hidden><a href=/hidden></a></div>`;
    const body = scripted(
      `document.documentElement.lang = "de";
      document.head.innerHTML = "<meta name=description content=Written>";
      document.body.innerHTML = ${JSON.stringify(live)};
      open("/opened")`,
      "<h1>Loading</h1><a href=/a></a>",
    );
    const headers = { link: "</en>; rel=alternate; hreflang=en", "x-robots-tag": "noarchive" };
    const site = await serve((path) => (path === "/" ? { headers, body } : ""));
    const { "/": home } = await factsOfCrawl(site.origin, { render: true, settle: "60s" });
    expect(home).toMatchObject({
      h1: "Live one",
      h1Count: 1,
      words: 4,
      missingAlt: 1,
      lang: "de",
      description: "Written",
    });
    expect(home).toMatchObject({ robots: "noarchive", size: body.length, responseTime: expect.any(Number) });
    expect(JSON.parse(home.hreflang)).toEqual([{ lang: "en", url: `${site.origin}/en` }]);
    expect(JSON.parse(home.linkFacts).slice(0, 2)).toEqual([
      ["header", "alternate", ""],
      ["a", "nofollow", "Menu"],
    ]);
    const detail = JSON.parse(home.detail);
    expect(detail.unnamed.map((at) => [detail.texts[detail.wording[2 * at]], ...elementAt(detail, at)])).toEqual([
      ["/empty", "a"],
    ]);
  });
});
