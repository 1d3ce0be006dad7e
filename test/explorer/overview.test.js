import { audit } from "sitetrie";
import { extractText } from "unpdf";
import { expect, test } from "vitest";
import { page as html } from "../support/audit.js";
import { currentTab, groups, htmlOfPages, inBrowser, press, showTab, sitemapOf } from "../support/explorer.js";
import { range } from "../support/graphs.js";

const FLAG = /(^|[\s(])--?[a-zA-Z]/;
const paths = range(9, (at) => `/p${at}`);

/** Eight of the ten pages have a broken link in their footer, and one of them has two more. */
const SITE = {
  "/": html("home", { links: [...paths, "https://elsewhere.example/"] }),
  ...Object.fromEntries(
    paths.map((path, at) => [
      path,
      html(path, {
        links: [...(at < 8 ? ["/privacy"] : ["/members"]), ...(at === 0 ? ["/typo", "/other"] : [])],
        ...(at < 2 && { title: "" }),
        ...(at < 5 && { description: "" }),
        lang: "",
      }),
    ]),
  ),
  "/members": [403],
};
const textsOf = async (locator) => (await locator.allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());

inBrowser("the overview of an audit", (open) => {
  test("has the share of pages without errors, and the faults by priority with a remedy and three examples", async () => {
    const page = await open((await htmlOfPages(SITE, {}, audit)).html);
    expect(await currentTab(page)).toBe("Overview");
    expect((await textsOf(page.getByRole("region", { name: "Result" })))[0]).toMatch(
      /^20% error-free 2 of the 10 pages are free of errors .* raise this to 90%\. 3 errors /,
    );
    const titles = await textsOf(page.locator(".fault header"));
    expect(
      titles
        .filter((title) => /Broken|Missing (title|desc|lang)|Blocked/.test(title))
        .map((title) => title.slice(title.indexOf(" ") + 1)),
    ).toEqual([
      "Broken link Error 80% of pages",
      "Missing description Warning 50% of pages",
      "Missing title Warning 20% of pages",
      "Blocked link Warning 10% of pages",
      "Missing language Notice 90% of pages",
    ]);
    const card = (name) => page.locator(".fault").filter({ hasText: name });
    expect(await card("Broken link").innerText()).toMatch(/leads to an error.*To fix: Correct the link/s);
    expect(await textsOf(card("Broken link").locator("tbody tr"))).toEqual([
      "/privacy “link”, 404 Not Found /p0 8 pages in all",
      "/typo “link”, 404 Not Found /p0",
      "/other “link”, 404 Not Found /p0",
    ]);
    expect(await textsOf(card("Missing description").locator("tbody tr"))).toEqual([
      "no description /p0 /p1 /p2 5 pages in all",
    ]);
    expect(await page.locator(".overview").innerText()).not.toMatch(FLAG);
    expect(await page.locator(".partial").count()).toBe(0);

    await press(page, "See every place: Broken link");
    expect(await groups(page)).toEqual([expect.stringMatching(/Broken link.*: 3 faults$/)]);
    expect(await textsOf(page.locator("article summary"))).toEqual(["/privacy 404 on 8 pages"]);
    await page.locator("article summary").click();
    await press(page, "Show 3 more");
    expect(await page.locator("article details li").count()).toBe(8);
  });

  test("gives shares of the indexable pages, and puts many faults before a few on more pages", async () => {
    const pages = {
      "/": html("home", { description: "", links: [...paths, "/a", "/x", "/y", "/z", "#no"] }),
      "/a": html("a", { description: "", links: ["#no"] }),
      ...Object.fromEntries(
        paths.map((path) => [path, html(path, { head: '<meta name="robots" content="noindex">' })]),
      ),
    };
    const page = await open((await htmlOfPages(pages, {}, audit)).html);
    expect(await page.locator(".score h3").innerText()).toBe("None of the 2 indexable pages is free of errors");
    expect((await textsOf(page.locator(".fault header"))).slice(0, 3)).toEqual([
      "1. Broken link Error 50% of indexable pages",
      "2. Missing fragment Error 100% of indexable pages",
      "3. Missing description Warning 100% of indexable pages",
    ]);
  });

  test("says that a part of the site was not read, and names no flag in any tab", async () => {
    const pages = { ...SITE, "/p1": [429], "/p2": [429], "/sitemap.xml": sitemapOf("/", "/gone") };
    const page = await open((await htmlOfPages(pages, { maxPages: 6, retries: 0 }, audit)).html);
    expect(await page.locator(".partial").innerText()).toMatch(/^Part of the site was not read.*URLs were left out/s);
    expect(await page.locator(".score h3").innerText()).toMatch(/of the \d pages read/);
    await showTab(page, "Findings");
    const everything = await page.locator("#app").evaluate((app) => {
      const titles = Array.from(app.querySelectorAll("[title]"), (one) => one.title);
      return [app.textContent, ...titles].join(" ");
    });
    expect(everything).toContain("Not requested");
    expect(everything).not.toMatch(FLAG);
  });

  test("prints every fault, whole on one sheet, without the controls and in the light theme", async () => {
    const page = await open((await htmlOfPages(SITE, {}, audit)).html, { colorScheme: "dark" });
    const cards = await page.locator(".fault").count();
    const { text: sheets } = await extractText(new Uint8Array(await page.pdf({ format: "A4" })));
    const occurrences = (pattern) => sheets.map((sheet) => sheet.replaceAll("ﬁ", "fi").match(pattern)?.length ?? 0);
    expect(sheets.length).toBeGreaterThan(1);
    expect(occurrences(/To fix:/g).reduce((sum, amount) => sum + amount)).toBe(cards);
    expect(occurrences(/\d faults? on \d/g)).toEqual(occurrences(/% of pages/g));
    expect(sheets.at(-1)).toContain("About this audit");
    expect(sheets.join(" ")).not.toMatch(/Search URLs|Print or save|See every place/);
    await page.emulateMedia({ media: "print" });
    expect(await page.locator(".score").evaluate((one) => getComputedStyle(one).backgroundColor)).toBe(
      "rgb(255, 255, 255)",
    );
  });
});
