import { expect, onTestFinished, test } from "vitest";
import { launchChromium } from "../../scripts/chromium.js";
import { hostile, MIXED, manual, svgOf } from "../support/graphs.js";
import { withBrowser } from "../support/render.js";

/** Runs in the browser. It returns the labels that leave their box or run into the next label. */
function misfits(font) {
  for (const text of document.querySelectorAll("text")) if (font) text.style.fontFamily = font;
  return Array.from(document.querySelectorAll(".node")).flatMap((node) => {
    const box = node.querySelector("path").getBBox();
    let end = box.x;
    return Array.from(node.querySelectorAll("text")).flatMap((text) => {
      const { x, width } = text.getBBox();
      const fits = x > end - 1 && x + width < box.x + box.width && width > 1.5 * text.textContent.trim().length;
      end = x + width;
      return fits ? [] : [text.textContent];
    });
  });
}

withBrowser("the labels of an SVG", () => {
  test("fit their boxes in any font", async () => {
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    for (const svg of [await svgOf(manual()), await svgOf(MIXED), await svgOf(hostile(), { maxNodes: 60 })]) {
      await page.setContent(svg);
      expect(await page.locator(".node text").count()).toBeGreaterThan(5);
      for (const font of ["", "DejaVu Sans", "monospace"]) expect(await page.evaluate(misfits, font)).toEqual([]);
    }
  });
});
