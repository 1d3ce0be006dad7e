import { check } from "sitetrie";
import { expect, test } from "vitest";
import { folder } from "../support/check.js";
import { inBrowser } from "../support/explorer.js";
import { joined } from "../support/site.js";

inBrowser("the explorer of a check", (open) => {
  test("opens on its findings, which can be searched and lead to their pages", async () => {
    const many = Array.from({ length: 120 }, (_, n) => `gone-${n}`);
    const root = folder({
      "index.html": ["a.html#Setup", "http://</script><img src=x>", ...many, "skip.pdf"],
      "a.html": '<title>Page A</title><a id="setup" href="gone-0"><a href="deep.html">',
    });
    const site = await check(root, { depth: 1, ignore: "*.pdf" });
    const page = await open(await joined(site.format("html")));
    site.close();

    const panel = page.getByRole("tabpanel", { name: "Findings" });
    const entries = panel.getByRole("article");
    expect(await panel.getByRole("heading").innerText()).toMatch(/^Failed: 122 broken links, 1 missing fragment/);
    expect(await page.getByRole("note").innerText()).toMatch(/^Incomplete: 1 URL was left out/);
    expect(await entries.first().innerText()).toContain("</script><img src=x>");
    expect(await entries.count()).toBe(100);
    await panel.getByRole("button", { name: "Show more" }).click();
    expect(await entries.count()).toBe(122);

    await page.getByRole("searchbox").fill("setup");
    expect(await entries.innerText()).toMatch(/a\.html#Setup.*did you mean #setup.*dist\/index\.html:1:1/s);
    await entries.getByRole("button").first().click();
    expect(await page.locator(".detail h2").innerText()).toBe("Page A");
  });
});
