import { check } from "sitetrie";
import { expect, test } from "vitest";
import { explorerPage } from "../../dist/explorer/index.js";
import { folder } from "../support/check.js";
import {
  currentTab,
  details,
  groups,
  htmlOf,
  inBrowser,
  matchCount,
  press,
  rows,
  select,
  showTab,
  soon,
} from "../support/explorer.js";
import { GONE, graphOf, range } from "../support/graphs.js";
import { anchors, joined } from "../support/site.js";

const UTIL = "/java.base/java/util";
const PATHS = ["concurrent/ConcurrentHashMap", "class-use/HashMap", "HashMapping", "HashMap", "Map.Entry", "Map"];
const jdk = () =>
  joined(
    explorerPage(
      graphOf({
        "/": [...PATHS.map((path) => `${UTIL}/${path}.html`), "/gone"],
        [`${UTIL}/Map.html`]: [`${UTIL}/HashMap.html`],
        "/gone": GONE,
      }),
    ),
  );
const heading = (page) => details(page).getByRole("heading", { level: 2 }).innerText();

inBrowser("moving around in the explorer", (open) => {
  test("ranks exact names first, and finds a qualified name", async () => {
    const page = await open(await jdk());
    await select(page, "HashMap");
    const order = ["HashMap", "class-use/HashMap", "HashMapping", "concurrent/ConcurrentHashMap"];
    expect(await rows(page)).toEqual(order.map((path) => `http://h${UTIL}/${path}.html`));
    for (const [query, name] of [
      ["java.util.HashMap", "HashMap"],
      ["map", "Map"],
      ["hash map", "HashMap"],
      ["java.util.Map.Entry", "Map.Entry"],
      ["hashmap.html", "HashMap"],
    ]) {
      await select(page, query);
      expect(await heading(page)).toBe(`${UTIL}/${name}.html`);
    }
  });

  test("keeps the tab, search, filter, order and selection in the address, for Back, Forward and a reload", async () => {
    const page = await open(await jdk());
    const view = async () => [
      await currentTab(page),
      await page.getByRole("searchbox").inputValue(),
      await matchCount(page),
      await details(page).isVisible(),
    ];
    await page.getByRole("searchbox").pressSequentially("gon");
    await press(page, "broken 1");
    await press(page.getByRole("grid"), "In");
    await page.getByRole("row", { name: "/gone" }).click();
    expect(new URL(page.url()).hash).toBe("#tab=table&q=gon&state=broken&sort=-links_in&url=/gone");
    await page.reload();
    await soon(view).toEqual(["Table", "gon", "1 of 8 URLs", true]);
    expect(await page.locator("[aria-sort=descending]").innerText()).toBe("In");

    await page.goBack();
    await soon(view).toEqual(["Table", "gon", "1 of 8 URLs", false]);
    await page.goBack();
    await page.goBack();
    await soon(() => page.getByRole("button", { name: "broken 1", exact: true }).getAttribute("aria-pressed")).toBe(
      "false",
    );
    await page.goBack();
    await soon(view).toEqual(["Map", "", "", false]);
    await page.goForward();
    await soon(view).toEqual(["Table", "gon", "1 of 8 URLs", false]);
  });

  test("Back after Only these returns to the same place in the findings", async () => {
    const root = folder({ "index.html": anchors(...range(130, (at) => `gone-${at}`)) });
    const page = await open(await htmlOf(root, {}, check));
    await press(page, "Show 30 more");
    const only = page.getByRole("button", { name: "Only these" }).nth(120);
    await only.scrollIntoViewIfNeeded();
    const place = await only.boundingBox();
    await only.click();
    expect(await groups(page)).toHaveLength(1);
    await page.goBack();
    await soon(() => groups(page)).toHaveLength(130);
    expect(await only.boundingBox()).toEqual(place);
  });

  test("tells two folders with one name apart", async () => {
    const root = folder({ "one/site/index.html": "", "two/site/index.html": "" });
    const page = await open(await htmlOf([`${root}/one/site`, `${root}/two/site`]), { hash: "#tab=table" });
    expect(await rows(page)).toEqual(["one/site/", "two/site/"]);
  });

  test("on a phone, Back closes the details, also those that a link opened", async () => {
    const page = await open(await jdk(), { viewport: { width: 390, height: 750 }, hash: "#tab=table&url=/gone" });
    expect(await heading(page)).toBe("/gone");
    await page.goBack();
    await soon(() => details(page).isVisible()).toBe(false);
    await page.getByRole("row").nth(1).click();
    await details(page).getByRole("button", { name: "HashMapping" }).click();
    await showTab(page, "Map");
    await page.goBack();
    await soon(() => details(page).isVisible()).toBe(false);
    expect(await currentTab(page)).toBe("Table");
  });
});
