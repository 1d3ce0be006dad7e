import { join } from "node:path";
import { crawl, pages } from "sitetrie";
import { expect, onTestFinished, test } from "vitest";
import { filesIn, prose } from "../support/content.js";
import { anchors, joined, redirect, scratch, serve, sitetrie } from "../support/site.js";

const SIZE = 24;
const PATHS = Array.from({ length: SIZE }, (_, at) => `/part${at % 3}/p${at}`);
const wordOf = (at) => `boat${String.fromCharCode(97 + at).repeat(2)}`;

/** The comment makes the site several batches long, at little cost. Each page links to a later and an earlier one. */
function pageOf(at) {
  const links = anchors(`${PATHS[(at + 9) % SIZE]}#größe`, `${PATHS[0]}#größe`, "/old#größe", "/missing");
  const main = `<h1>${wordOf(at)}</h1>${prose(wordOf(at))}<h2 id="größe">Größe ${at}</h2><p>Sails ${links}`;
  const footer = "<div class=legal><p>All rights are reserved by the harbour.</p></div>";
  return `<title>${wordOf(at)}</title><!--${" ".repeat(60_000)}--><div class=text>${main}</div>${footer}`;
}

const serveSite = () =>
  serve({ "/": PATHS, "/old": redirect(PATHS[5]), ...Object.fromEntries(PATHS.map((path, at) => [path, pageOf(at)])) });

/** Returns the result of `run`, and the number of messages that the threads which it started have sent. */
async function watched(run) {
  let messages = 0;
  const watch = (worker) => worker.on("message", () => messages++);
  process.on("worker", watch);
  try {
    return { result: await run(), messages };
  } finally {
    process.off("worker", watch);
  }
}

async function openSite() {
  const site = await crawl((await serveSite()).origin, { content: true });
  onTestFinished(() => site.close());
  return site;
}

/** A site of this size gets threads only on request. */
async function sameOnThreads(run) {
  const [alone, spread] = [await watched(() => run()), await watched(() => run(3))];
  expect(alone.messages).toBe(0);
  expect(spread.messages).toBeGreaterThan(1);
  expect(spread.result).toEqual(alone.result);
  return spread.result;
}

test.each(["pages", "chunks", "llms", "llms-full"])("%s is the same on threads", async (format) => {
  const site = await openSite();
  const text = await sameOnThreads((threads) => joined(site.format(format, { threads })));
  for (const path of PATHS) expect(text).toContain(path);
  expect(text).not.toContain("rights are reserved");
});

test("a Markdown folder is the same on threads, with the anchors of pages that other threads read", async () => {
  const site = await openSite();
  const files = await sameOnThreads(async (threads) => {
    const folder = scratch();
    await site.save(folder, { format: "markdown", threads });
    return filesIn(folder);
  });
  const targets = Array.from(files["part1/p1.md"].matchAll(/\]\((.*?)\)/g), ([, target]) => target);
  expect(targets.slice(0, 3)).toEqual(["p10.md#größe-10", "../part0/p0.md#größe-0", "../part2/p5.md#größe-5"]);
});

test("an index that threads built gives the same results", async () => {
  const results = await sameOnThreads(async (threads) =>
    (await openSite())
      .search(`sails ${wordOf(17)}`, { limit: 0, threads })
      .then((found) => found.map(({ url, ...rest }) => ({ path: new URL(url).pathname, ...rest }))),
  );
  expect(results).toHaveLength(SIZE);
  expect(results[0].path).toBe(PATHS[17]);
});

test("pages() gives the same content when threads read ahead", async () => {
  const { origin } = await serveSite();
  const read = await sameOnThreads(async (threads) => {
    const all = {};
    // With one visit at a time, the crawl itself starts its threads only after eight.
    for await (const page of pages(origin, { threads, concurrency: 1, maxPages: 7 })) {
      const sections = page.sections().map((section) => ({ ...section }));
      all[page.url] = { markdown: page.markdown(), text: page.text(), metadata: page.metadata, sections };
    }
    return all;
  });
  expect(read[origin + PATHS[4]].sections.at(-1)).toMatchObject({ heading: "Größe 4", anchor: "größe" });
});

test("the main thread does the work of a thread that dies", async () => {
  const site = await openSite();
  const expected = await joined(site.format("pages"));
  process.once("worker", (worker) => worker.terminate());
  expect(await joined(site.format("pages", { threads: 2 }))).toBe(expected);
});

test("the command takes --threads for an export and a search", async () => {
  const db = join(scratch(), "site.db");
  const site = await crawl((await serveSite()).origin, { content: true, db });
  const expected = await joined(site.format("pages"));
  site.close();
  const [exported, found] = await Promise.all([
    sitetrie(["export", db, "-f", "pages", "--threads", "2"]),
    sitetrie(["search", db, wordOf(17), "--threads", "2"]),
  ]);
  expect(exported.stdout).toBe(expected);
  expect(found.stdout).toContain(PATHS[17]);
});
