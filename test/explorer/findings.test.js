import { join } from "node:path";
import { audit, check } from "sitetrie";
import { expect, test } from "vitest";
import { CHECK } from "../../dist/check/rules.js";
import { explorerPage } from "../../dist/explorer/index.js";
import { LIMITS } from "../../dist/explorer/listing.js";
import { Report } from "../../dist/findings/report.js";
import { CrawlStore } from "../../dist/store/crawl-store.js";
import { folder } from "../support/check.js";
import {
  boxes,
  clipboard,
  currentTab,
  details,
  downloaded,
  FAULTY,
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
  soon,
} from "../support/explorer.js";
import { range } from "../support/graphs.js";
import { joined, scratch } from "../support/site.js";

/** One target has 310 places, of which the two in `tutorial/` come last. Another target is found first. */
const checkedFolder = () =>
  htmlOf(
    folder({
      "index.html": ["rare", "guide/a.html", "guide/b.html#Setup", "tutorial/", "tutorial/next.html"],
      "guide/a.html": range(300, () => "../common"),
      "guide/b.html": `<title>Page B</title><a id="setup"></a>\n${'<a href="../common">Changes</a>\n'.repeat(8)}`,
      "tutorial/index.html": ["../common", "typo"],
      "tutorial/next.html": ["../common"],
    }),
    {},
    check,
  );

const lines = (scope) => scope.locator(".lines > li");

inBrowser("the findings in the explorer", (open) => {
  test("puts the worst target first, lists all its places, and groups by page, section or rule", async () => {
    const page = await open(await checkedFolder());
    expect(await page.getByRole("heading", { name: /^Failed/ }).innerText()).toBe(
      "Failed: 312 broken links, 1 missing fragment",
    );
    expect(await groups(page)).toEqual([
      "Broken link /common: 310 findings",
      "Broken link /rare: 1 finding",
      "Broken link /tutorial/typo: 1 finding",
      "Missing fragment /guide/b.html#Setup: 1 finding",
    ]);
    expect(await page.getByRole("article").last().innerText()).toMatch(
      /did you mean #setup.*dist\/index\.html:\d+:\d+/s,
    );
    await press(page, "Show 305 more");
    expect(await lines(page.getByRole("article").first()).count()).toBe(310);

    await press(page, "Section");
    expect(await groups(page)).toEqual(["/guide/: 308 findings", "/tutorial/: 3 findings", "/: 2 findings"]);
    await press(page, "A–Z");
    expect(await groups(page)).toEqual(["/: 2 findings", "/guide/: 308 findings", "/tutorial/: 3 findings"]);
    await press(page, "A–Z");
    await press(page, "Page");
    expect((await groups(page)).slice(0, 2)).toEqual(["/guide/a.html: 300 findings", "/guide/b.html: 8 findings"]);
    await press(page, "Rule");
    expect(await page.getByRole("article").last().innerText()).toContain("To fix: Correct the fragment");
  });

  test("searches every place, stays in Findings on Enter, and counts what it lists", async () => {
    const page = await open(await checkedFolder());
    await select(page, "tutorial/");
    expect(await currentTab(page)).toBe("Findings");
    expect(await details(page).isVisible()).toBe(false);
    expect(await groups(page)).toEqual(["Broken link /common: 2 findings", "Broken link /tutorial/typo: 1 finding"]);
    expect(await matchCount(page)).toBe("3 of 313 findings");
    await select(page, "invalid");
    expect(await matchCount(page)).toBe("0 of 313 findings");

    await press(page, "Clear");
    expect(await page.locator(".chip:visible").allTextContents()).toEqual(["Broken link 312", "Missing fragment 1"]);
    await press(page, "Missing fragment 1");
    expect(await groups(page)).toEqual(["Missing fragment /guide/b.html#Setup: 1 finding"]);
    const text = (await page.locator("body").innerText()).replace(/\s+/g, " ");
    expect(text).toContain("Failed: 312 broken links, 1 missing fragment");
    expect(text.match(/\d+ (pages|links)\b/gi)).toEqual(["5 pages"]);
    await showTab(page, "Table");
    expect(await matchCount(page)).toBe("");
  });

  test("copies, downloads and links to the findings of one section, whose lines can be selected", async () => {
    const page = await open(await checkedFolder());
    await press(page, "Section");
    await press(page.getByRole("article").nth(1), "Only these");
    await press(page, "Copy");
    await soon(() => clipboard(page)).toMatch(
      /^error: \S*dist\/tutorial\/index\.html:1:1 Broken link: \/common \(404\)/,
    );
    expect((await clipboard(page)).match(/\n/g)).toHaveLength(3);
    expect(await downloaded(page)).toMatchObject([
      { level: "error", problem: "broken", page: "https://folder.invalid/tutorial/", line: "1", href: "../common" },
      { url: "https://folder.invalid/tutorial/typo", status: "404" },
      { file: expect.stringMatching(/tutorial\/next\.html$/) },
    ]);

    const { x, y, width } = await lines(page).first().boundingBox();
    await page.mouse.move(x + 1, y + 12);
    await page.mouse.down();
    await page.mouse.move(x + width - 2, y + 12, { steps: 3 });
    await page.mouse.up();
    expect(await page.evaluate(() => String(getSelection()))).toMatch(/index\.html:1:1 Broken link \/common/);
    expect(await details(page).isVisible()).toBe(false);

    await press(page, "Copy link");
    await soon(() => clipboard(page)).toMatch(/^file:/);
    const link = await clipboard(page);
    await page.goto("about:blank");
    await page.goto(link);
    await soon(() => groups(page)).toEqual(["/tutorial/: 3 findings"]);
    expect(await matchCount(page)).toBe("3 of 313 findings");
  });

  test("names a folder's pages by the folder, links to none, and shows their findings and link texts", async () => {
    const page = await open(await checkedFolder());
    await press(page, "/guide/b.html#Setup");
    expect(await details(page).locator(".address").innerText()).toBe("dist/guide/b.html");
    expect(await page.locator("a").count()).toBe(0);
    const section = (name) => details(page).getByRole("region", { name }).innerText();
    expect(await section("Findings on this page")).toMatch(/Broken link\s+8 findings.*guide\/b\.html:2:1\s+\/common/s);
    expect(await section("Findings about this URL")).toContain("Missing fragment");
    expect(await section("Links to")).toContain("“Changes”");
    await showTab(page, "Table");
    expect(await page.locator("body").innerText()).not.toContain("invalid");
    await showTab(page, "Map");
    await soon(() => boxes(page, 1)).toEqual(["dist/, 8 URLs, 3 broken"]);
  });

  test("shows non-Latin paths and hosts as they are read, and finds them in either spelling", async () => {
    const page = await open((await htmlOfPages(FAULTY, {}, check)).html);
    for (const query of ["会社概要", encodeURI("/日本語/会社概要")]) {
      await select(page, query);
      expect(await groups(page)).toEqual(["Broken link /日本語/採用: 1 finding"]);
      expect(await lines(page).innerText()).toMatch(/^\/日本語\/会社概要:1:\d+/);
    }
    await showTab(page, "Table");
    for (const query of ["bücher.example", "xn--bcher-kva.example"]) {
      await select(page, query);
      expect(await rows(page)).toEqual(["https://bücher.example/"]);
    }
    expect(await details(page).getByRole("link").getAttribute("href")).toBe("https://xn--bcher-kva.example/");
    expect(await listed(page, "External hosts")).toEqual(["bücher.example"]);
  });

  test("shows an audit by rule, and the facts of its pages in the details and the table", async () => {
    const { html, origin } = await htmlOfPages(FAULTY, { extract: { lead: "p" } }, audit);
    const page = await open(html, { hash: "#tab=findings" });
    const article = page.getByRole("article").filter({ hasText: "missing-description" });
    expect(await article.innerText()).toMatch(
      /warning Missing description.*1 fault on 3 pages.*Search results.*To fix: Add a meta/s,
    );
    expect((await groups(page))[0]).toMatch(/^error /);

    await page.locator("summary", { hasText: "/docs/gone" }).click();
    await page.getByRole("button", { name: "/docs/:3:1" }).click();
    const section = async (name) =>
      (await details(page).getByRole("region", { name }).innerText()).replace(/\s+/g, " ");
    expect(await section("Findings on this page")).toContain("/docs/:3:1 /docs/gone 404 · “Lost chapter”");
    expect(await section("Facts")).toMatch(
      /Description =1\+1, said the manual H1 How to .*Language en .*lead Some words/,
    );
    expect(await section("Links to")).toContain("/docs/more “Read on” nofollow");
    await press(page, "Close details");

    await page.getByRole("button", { name: "4 pages" }).click();
    await press(page, "Columns");
    await page.getByRole("checkbox", { name: "Description" }).check();
    await page.getByRole("checkbox", { name: "Type" }).uncheck();
    await page.keyboard.press("Escape");
    await press(page.getByRole("grid"), "Description");
    expect((await rows(page))[0]).toBe(`${origin}/docs/`);
    expect(await page.getByRole("row").nth(1).innerText()).toContain("said the manual");
    const table = await downloaded(page);
    expect(table).toHaveLength(4);
    expect(table[0]).toMatchObject({ url: `${origin}/docs/`, title: "Manual", description: "'=1+1, said the manual" });
    expect(table[0].type).toBe("text/html");
    await press(page.getByRole("grid"), "Words");
    const words = (await downloaded(page)).map((row) => Number(row.words));
    expect(words).toEqual(words.toSorted((a, b) => b - a));
    expect(words[0]).toBeGreaterThan(words[3]);
  });

  test("keeps hostile text as text on the screen, in the address, the clipboard and a download", async () => {
    const markup = "</script><img src=x onerror=alert(1)>";
    const root = folder({
      "index.html": `<a href="http://${markup}">x</a><a href="=cmd&amp;tab=map">@SUM(1)\u202e</a>`,
    });
    const page = await open(await htmlOf(root, {}, check));
    expect(await page.getByRole("article").first().innerText()).toContain(markup);
    await press(page, "Copy");
    await soon(() => clipboard(page)).toMatch(/^error: .*\nerror: .*@SUM\(1\)\\u202e”\n$/);
    expect((await downloaded(page))[1]).toMatchObject({ href: "'=cmd&tab=map", text: "'@SUM(1)\\u202e" });
    await press(page, "/=cmd&tab=map");
    await page.reload();
    expect(await details(page).getByRole("heading", { level: 2 }).innerText()).toBe("/=cmd&tab=map");
    expect(await currentTab(page)).toBe("Findings");

    const keys = ["tab", "q", "state", "show", "rule", "only", "group", "sort", "columns", "nest", "url"];
    for (const value of [markup, "constructor", "depth:(\\%"]) {
      await page.goto(`${page.url().split("#")[0]}#${keys.map((key) => `${key}=${value}`).join("&")}`);
      await soon(() => page.getByRole("searchbox").inputValue()).toBe(value);
      await showTab(page, "Table");
      await showTab(page, "Map");
    }
    expect(await page.locator("img").count()).toBe(0);
  });

  test("past its limit, keeps the rare rules and says how to get the rest", async () => {
    const db = join(scratch(), "check.db");
    (await check(folder({ "index.html": [...range(300, (at) => `gone-${at}`), "#one", "#two"] }), { db })).close();
    const { graph, close } = await CrawlStore.openGraph(db);
    const report = new Report(graph, CHECK, {});
    const page = await open(await joined(explorerPage(graph, { report, limits: { ...LIMITS, findings: 120 } })));
    close();
    expect(await page.getByRole("note").innerText()).toMatch(
      /holds 120 of the 302 findings.*sitetrie check with -o findings\.csv/,
    );
    expect(await page.locator(".chip:visible").allTextContents()).toEqual(["Broken link 118", "Missing fragment 2"]);
    await press(page, "Show 20 more");
    expect(await groups(page)).toHaveLength(120);
  });
});
