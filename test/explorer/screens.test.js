import axe from "axe-core";
import { audit } from "sitetrie";
import { expect, test } from "vitest";
import { FAULTY, htmlOfPages, inBrowser, LONG_PATH, press, soon } from "../support/explorer.js";

const SCREENS = [
  "tab=overview",
  "tab=summary",
  "tab=findings&q=o",
  "tab=findings&group=target&url=/docs/",
  "tab=map&state=ok,broken",
  "tab=table&q=o&url=/loop",
];
const audited = async (options) => (await htmlOfPages(FAULTY, options, audit)).html;

/** Goes to a view, and waits until it is drawn. */
const show = (page, hash) =>
  page.evaluate(async (hash) => {
    await new Promise((done) => {
      addEventListener("hashchange", done, { once: true });
      location.hash = hash;
    });
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  }, hash);

/** The text of each visible element that is cut off by its own box or by the side of the screen. */
const cutOff = (page, selector) =>
  page.locator(selector).evaluateAll((elements) =>
    elements
      .filter((one) => one.checkVisibility())
      .filter((one) => one.scrollWidth > one.clientWidth + 1 || one.getBoundingClientRect().right > innerWidth)
      .map((one) => one.textContent),
  );

inBrowser("the explorer's screens", (open) => {
  test.each([390, 320])("at %i px, nothing that must be read is cut off", async (width) => {
    const page = await open(await audited(), { viewport: { width, height: 640 } });
    const whole =
      "html, .panel, .detail, [role=tab], .matches > *, .icon, article, .fault, .score, .contents, .name, .grid, .text:has(.badge)";
    for (const screen of SCREENS) {
      await show(page, screen);
      expect(await cutOff(page, whole), screen).toEqual([]);
    }
    expect(await page.getByRole("gridcell", { name: "redirect-loop" }).first().isVisible()).toBe(true);
    for (const screen of ["tab=table&q=very-long", "tab=findings&group=target&q=very-long"]) {
      await show(page, screen);
      expect(await page.locator(".matches > :visible").allInnerTexts()).toEqual([
        expect.stringMatching(/^1 of/),
        "Clear",
      ]);
      expect(await cutOff(page, whole)).toEqual([]);
    }
    expect(await page.locator("article h3").innerText()).toContain(LONG_PATH);
  });

  test("in landscape, the details leave the map most of the height", async () => {
    const page = await open(await audited(), { viewport: { width: 844, height: 390 }, hash: "#tab=map&url=/docs/" });
    const { width, height } = await page.getByRole("tree").boundingBox();
    expect(height).toBeGreaterThan(260);
    expect(width).toBeGreaterThan(420);
  });

  test.each(["light", "dark"])("axe-core finds no serious problem in the %s theme", async (colorScheme) => {
    const page = await open(await audited({ depth: 2, maxPages: 9 }), { colorScheme });
    await page.evaluate(axe.source);
    const problems = async () => {
      const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      return serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
    };
    for (const viewport of [
      { width: 1400, height: 900 },
      { width: 390, height: 800 },
    ]) {
      await page.setViewportSize(viewport);
      for (const screen of SCREENS) {
        await show(page, screen);
        if (screen.includes("map")) await soon(() => page.getByRole("treeitem").count()).toBeGreaterThan(0);
        expect(await problems(), `${screen} at ${viewport.width} px`).toEqual([]);
      }
    }
    await show(page, "tab=table");
    await press(page, "Columns");
    expect(await problems()).toEqual([]);
  });
});
