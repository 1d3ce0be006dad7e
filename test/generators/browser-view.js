// Compares our text with what Chromium shows.
// biome-ignore-all lint/performance/useDomNodeTextContent: What the browser renders is the oracle.
import { launchChromium } from "../../scripts/chromium.js";

/** Runs in the page. `shown` is what a reader sees and can select in the main elements, and `all` is what the page has. */
function view(selector) {
  const each = (query) => [...document.querySelectorAll(query)];
  // `innerText` knows nothing of baselines, and would fuse a power with its base as we must not.
  for (const element of each("sup, sub, math *")) {
    element.before(" ");
    element.after(" ");
  }
  const unread = each(`:is(${selector}) *`).filter(
    (element) =>
      element.matches(".katex-html, .sr-only, .linenos, .line-numbers-wrapper, .backrefs, nav") ||
      (getComputedStyle(element).userSelect === "none" && /^[\d\s]+$/.test(element.textContent)),
  );
  const mains = each(selector);
  const headings = mains.flatMap((main) =>
    main.matches("h1") ? main : [...main.querySelectorAll("h1, h2, h3, h4, h5, h6")],
  );
  for (const element of [...unread, ...each("script, style, .mw-editsection")]) element.remove();
  const result = {
    shown: mains.map((main) => main.innerText).join("\n"),
    headings: headings.filter((heading) => heading.checkVisibility()).map((heading) => heading.innerText),
  };
  const hidden = each("body *").filter(
    (element) => !element.checkVisibility() && element.parentElement.checkVisibility(),
  );
  return {
    ...result,
    all: [
      document.body.innerText,
      ...hidden.map((element) => element.textContent),
      ...unread.map((element) => (element.matches(".katex-html") ? "" : element.textContent)),
    ].join("\n"),
  };
}

const numbersIn = (text) => new Set(text.match(/\d+(?:[.,]\d+)*/g));
const wordsIn = (text) => (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(" ");

/** Returns the numbers and headings that our text lacks, and the numbers in it that the page lacks. */
export async function differencesFromBrowser(pages, selector) {
  const browser = await launchChromium();
  const differences = [];
  try {
    const tab = await browser.newPage();
    const { origin } = new URL(pages[0].url);
    await tab.route(
      (url) => url.origin !== origin,
      (route) => route.abort(),
    );
    for (const { url, text } of pages) {
      await tab.goto(url);
      const { shown, headings, all } = await tab.evaluate(view, selector);
      const [ours, theirs] = [numbersIn(text), numbersIn(all)];
      if (shown.trim() === "") differences.push(`${url} shows nothing in ${selector}`);
      for (const number of numbersIn(shown)) if (!ours.has(number)) differences.push(`${url} lost ${number}`);
      for (const number of ours) if (!theirs.has(number)) differences.push(`${url} gained ${number}`);
      const lines = new Set(text.split("\n").map(wordsIn));
      for (const heading of headings) if (!lines.has(wordsIn(heading))) differences.push(`${url} lost "${heading}"`);
    }
  } finally {
    await browser.close();
  }
  return differences;
}
