import { audit } from "sitetrie";
import { expect, onTestFinished, test } from "vitest";
import { needs } from "../support/needs.js";
import { hasMediaWiki, startMediaWiki } from "./mediawiki.js";

needs(hasMediaWiki, "install Debian's mediawiki, php-cli and php-sqlite3.")("MediaWiki", () => {
  test("is audited to the end within 1,000 requests, with every article", async () => {
    const wiki = await startMediaWiki(onTestFinished);
    const site = await audit(wiki.origin);
    onTestFinished(() => site.close());
    const read = [...site.nodes()].filter(({ state }) => state === "ok").map(({ url }) => url);
    const articles = await wiki.articles();
    expect(articles).toHaveLength(10);
    expect(articles.filter((url) => !read.includes(url))).toEqual([]);
    expect(wiki.requests()).toBeLessThanOrEqual(1000);
    expect(site.audit().summary().gaps).toEqual([]);
    const traps = [...site.audit()].filter(({ rule }) => rule === "crawl-trap");
    expect(traps.map(({ note }) => note)).toContainEqual(expect.stringContaining(`${wiki.origin}/index.php?*`));
  }, 300_000);
});
