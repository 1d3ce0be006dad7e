import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { audit, check, crawl, openCrawl } from "sitetrie";
import { expect, test } from "vitest";
import { scratch, sitetrie } from "../support/site.js";

test.each([
  ["crawl", crawl, {}],
  ["check", check, { assets: true }],
  ["audit", audit, { assets: true, facts: true, sitemap: true }],
])("the info of a stored %s has its options, and none of its internal state", async (kind, run, implied) => {
  const [folder, db] = [scratch(), join(scratch(), "site.db")];
  writeFileSync(join(folder, "index.html"), "<title>Home</title>");
  (await run(folder, { db, depth: 2, exclude: "/old/**", retries: 1 })).close();
  const site = await openCrawl(db);
  site.close();
  expect(site.info).toMatchObject({ kind, order: "bfs", finished: true });
  expect(site.info.options).toEqual({ ...implied, depth: 2, exclude: ["/old/**"] });
});

test.each([
  [{ headers: "X-Key: 1" }, /no option "headers"\. Did you mean "header"/],
  [{ ignoreParams: "page" }, /no option "ignoreParams"\. Did you mean "ignoreParam"/],
  [{ noRobots: true }, /no option "noRobots"\. .*robots: false/],
])("%j is refused with the right name", async (options, message) => {
  await expect(crawl(scratch(), options)).rejects.toThrow(message);
});

test("a command refuses the flag of another command", async () => {
  for (const [command, flag] of [
    ["crawl", "--moved"],
    ["audit", "--fix"],
    ["export", "--refresh"],
  ]) {
    const run = await sitetrie([command, scratch(), flag]);
    expect(run).toMatchObject({ code: 2, stderr: expect.stringContaining(`unknown option '${flag}'`) });
  }
});
