// What a person does with the explorer while working through a report.
import { join } from "node:path";
import { audit, check } from "sitetrie";
import { expect, test } from "vitest";
import { page as html } from "../support/audit.js";
import { folder } from "../support/check.js";
import {
  details,
  groups,
  htmlOf,
  htmlOfPages,
  inBrowser,
  listed,
  matchCount,
  press,
  rows,
  select,
  showTab,
  sitemapOf,
  soon,
  titled,
} from "../support/explorer.js";
import { range } from "../support/graphs.js";

const region = (page, name) => page.getByRole("region", { name, exact: true });
const flat = async (locator) => (await locator.innerText()).replace(/\s+/g, " ");

inBrowser("working with the explorer", (open) => {
  test("Only these on a section and then on a target keeps both filters, and each can be removed", async () => {
    const root = folder({
      "index.html": ["guide/a.html", "guide/b.html", "common"],
      "guide/a.html": ["../common", "typo"],
      "guide/b.html": ["../common"],
    });
    const page = await open(await htmlOf(root, {}, check), { hash: "#group=section" });
    await press(page.getByRole("article").first(), "Only these");
    await press(page, "Target");
    await press(page.getByRole("article").first(), "Only these");
    await page.reload();
    await soon(() => matchCount(page)).toBe("2 of 4 findings");
    await press(page, "section /guide/ ×");
    expect(await groups(page)).toEqual(["Broken link /common: 3 findings"]);
  });

  test("searches each place as it is shown: without the host, with its line, and when it is folded", async () => {
    const names = range(8, (at) => `p${at}.html`);
    const root = folder({
      "index.html": html("home", { links: [...names, "/shop/gone"] }),
      ...Object.fromEntries(
        names.map((name, at) => [
          name,
          html(name, { body: `${"\n".repeat(222 + at)}<a href="https://shop.test/gone">x</a>` }),
        ]),
      ),
    });
    const page = await open(await htmlOf(root, { baseUrl: "https://shop.test/" }, audit), {
      hash: "#tab=findings&rule=broken-link",
    });
    for (const [query, amount] of [
      ["shop", 1],
      ["p2.html:227", 1],
      [":227:1", 1],
      ["p2.html:228", 0],
      ["https://shop.test/gone", 9],
    ]) {
      await select(page, query);
      expect(await matchCount(page), query).toMatch(new RegExp(`^${amount} of`));
    }
  });

  test("the details name a duplicate's group, have a line for each rule, and show the finding that was clicked", async () => {
    const pages = {
      "/": html("home", { links: ["/a", "/b", "/c"] }),
      "/a": html("a", { title: "Same", lang: "", links: range(30, (at) => `/gone-${at}`) }),
      "/b": html("b", { title: "Same" }),
      "/c": html("c", { title: "Same" }),
    };
    const page = await open((await htmlOfPages(pages, {}, audit)).html, { hash: "#tab=findings&q=gone-29" });
    await page.locator(".position .name").click();
    const found = region(page, "Findings on this page");
    expect(await flat(found)).toMatch(
      /Broken link 30 findings \S+ \/gone-29 .*Duplicate title 1 finding.*Missing language/,
    );
    expect(await listed(page, "Findings on this page")).toEqual(["/b", "/c"]);
    await press(found, "/c");
    expect(await listed(page, "Findings on this page")).toEqual(["/a", "/b"]);
  });

  test("sorts prices by number however they are written, and keeps the order while a filter is typed", async () => {
    const prices = [
      ["100", "$999.99", "1.000 €"],
      ["-5", "-$5", "25,45 €"],
      ["n/a", "free", "1.000.000 €"],
      ["1000", "$1,000.50", "1.299,00 €"],
      ["25", "$25", "25,5 €"],
    ];
    const items = prices.map(([b, i, u], at) => [
      `/item-${at}`,
      `<meta charset="utf-8"><b>${b}</b><i>${i}</i><u>${u}</u>`,
    ]);
    const pages = { "/": titled("Home", ...items.map(([path]) => path)), ...Object.fromEntries(items) };
    const { html: file, origin } = await htmlOfPages(pages, { extract: { plain: "b", usd: "i", eur: "u" } });
    const page = await open(file, { hash: "#tab=table&columns=field:plain,field:usd,field:eur" });
    for (const [field, query] of [
      ["plain", "it"],
      ["usd", "ite"],
      ["eur", "item"],
    ]) {
      await press(page.getByRole("grid"), field);
      await page.getByRole("searchbox").fill(query);
      expect(await rows(page), field).toEqual([1, 4, 0, 3, 2].map((at) => `${origin}/item-${at}`));
    }
  });

  test("a broken URL names the pages that reach it through redirects, or the sitemap that lists it", async () => {
    const pages = {
      "/": html("home", { links: ["/a"] }),
      "/a": html("a", { links: ["/old"] }),
      "/old": [301, { location: "/older" }],
      "/older": [301, { location: "/gone" }],
      "/sitemap.xml": sitemapOf("/", "/a", "/lost"),
    };
    const page = await open((await htmlOfPages(pages, {}, audit)).html, { hash: "#tab=table&url=/gone" });
    expect(await listed(page, "Linked through a redirect from")).toEqual(["/a"]);
    expect(await flat(region(page, "Findings about this URL"))).toMatch(/Broken link 1 finding \/a:\d+:1 \/old/);
    await select(page, "lost");
    expect(await flat(region(page, "Sitemap"))).toContain("The sitemap lists this URL. Correct or remove the entry");
    await showTab(page, "Findings");
    expect(await flat(page.locator("article .lines"))).toBe("the sitemap /lost 404");
  });

  test("with a source folder, a footer's link is one line, and pages are grouped by the file to edit", async () => {
    const footer = '<footer><a href="/gone">Terms</a></footer>';
    const names = range(6, (at) => `p${at}`);
    const root = folder({
      "src/_includes/footer.html": footer,
      "src/index.md": names.map((name) => `[${name}](/${name}.html)`).join("\n"),
      "dist/index.html": titled("Home", ...names.map((name) => `/${name}.html`)) + footer,
      ...Object.fromEntries(
        names.flatMap((name) => [
          [`src/${name}.md`, `# ${name}`],
          [`dist/${name}.html`, titled(name) + footer],
        ]),
      ),
    });
    const page = await open(await htmlOf(join(root, "dist"), { source: join(root, "src") }, check));
    expect(await flat(page.locator("article .lines"))).toMatch(/^\S*footer\.html:1:\d+ on 7 pages$/);
    await page.locator("article summary").click();
    await press(page.getByRole("article"), "/p0.html");
    expect(await details(page).getByRole("heading", { level: 2 }).innerText()).toBe("p0");
    await press(page, "Page");
    expect(await groups(page)).toEqual([expect.stringMatching(/footer\.html: 7 findings$/)]);
  });

  test("orphans are not known without a sitemap, Back leaves closed details closed, and a reload keeps the theme", async () => {
    const pages = { "/": titled("Home", "/a"), "/a": titled("A"), "/sitemap.xml": sitemapOf("/", "/a") };
    const listedPages = await open((await htmlOfPages(pages, { sitemap: true })).html);
    expect(await flat(region(listedPages, "Orphans"))).toMatch(/^Orphans 0 None/i);
    const page = await open((await htmlOfPages(pages)).html, { viewport: { width: 390, height: 800 } });
    await showTab(page, "Summary");
    expect(await flat(region(page, "Orphans"))).toMatch(/^Orphans Not known/i);

    await showTab(page, "Table");
    await page.getByRole("row").last().click();
    await press(page, "Close details");
    await page.goBack();
    await soon(() => page.url()).toMatch(/#tab=table$/);
    expect(await details(page).isVisible()).toBe(false);

    await press(page, "Switch between light and dark");
    await page.reload();
    await soon(() => page.evaluate(() => getComputedStyle(document.documentElement).colorScheme)).toBe("dark");
  });
});
