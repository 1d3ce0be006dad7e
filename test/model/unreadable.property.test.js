import { join } from "node:path";
import { audit, check, crawl } from "sitetrie";
import { expect, test } from "vitest";
import { range } from "../support/graphs.js";
import { pathOf, randomSite } from "../support/model-sites.js";
import { joined, parseLines, redirect, scratch, seeded, serve } from "../support/site.js";

const FAULTS = {
  challenge: { status: 403, headers: { "cf-mitigated": "challenge" } },
  "server error": { status: 500 },
  "rate limit": { status: 429 },
  "redirect to a failure": redirect("/failing", 301),
  "reset connection": (_path, request) => request.socket.destroy() && null,
  "members' area": { status: 403 },
};
const OPTIONS = { retries: 0, outageWait: 0, robots: false };

/** Serves the site, in which `state.closed` lists the pages that give `fault` under all their URLs. */
async function serveFaulty(truth, fault) {
  const state = { closed: [] };
  const { origin } = await serve((path) => {
    if (path === "/failing") return { status: 500 };
    const page = /^\/(?:p|print\/)(\d+)/.exec(path)?.[1];
    return state.closed.includes(Number(page)) ? fault : truth.routes()[path];
  });
  return Object.assign(state, { origin, start: origin + pathOf(0) });
}

const cases = Object.keys(FAULTS).flatMap((name, at) => range(3, (round) => [name, 100 + 10 * at + round]));

test.each(cases)("a %s makes no report pass, and no orphan (seed %i)", async (name, seed) => {
  const [truth, pick] = [randomSite(seed), seeded(seed)];
  const site = await serveFaulty(truth, FAULTS[name]);
  site.closed = range(1 + pick(3), () => 1 + pick(truth.size - 1));
  truth.extra[site.closed[0]].push("/missing");
  const orphans = truth.clicks().flatMap((clicks, n) => (clicks < 0 ? [site.origin + pathOf(n)] : []));
  for (const run of [check, audit]) {
    const crawled = await run(site.start, { ...OPTIONS, sitemap: true });
    const findings = run === audit ? crawled.audit() : crawled.findings();
    const { verdict, blocked } = findings.summary();
    expect(orphans).toEqual(expect.arrayContaining([...findings.orphans()]));
    if (name === "members' area") expect(blocked).toBeGreaterThan(0);
    else {
      expect(verdict).not.toBe("clean");
      expect(() => crawled.format("sitemap")).toThrow(/--allow-partial/);
    }
    crawled.close();
  }
});

test.each(cases)(
  "after a %s, only pages that vanished are gone, by the next good refresh (seed %i)",
  async (name, seed) => {
    const [truth, pick] = [randomSite(seed), seeded(seed)];
    const site = await serveFaulty(truth, FAULTS[name]);
    const db = join(scratch(), "site.db");
    const reached = () => truth.clicks().flatMap((clicks, n) => (clicks < 0 ? [] : [site.origin + pathOf(n)]));
    async function refresh() {
      const crawled = await crawl(site.start, { ...OPTIONS, db, content: true, refresh: true, allowPartial: true });
      const result = {
        gone: crawled.gone(),
        stored: parseLines(await joined(crawled.format("pages"))).map(({ url }) => url),
      };
      crawled.close();
      return result;
    }
    const before = reached();
    await refresh();
    truth.links[1 + pick(truth.size - 1)].pop();
    const vanished = before.filter((url) => !reached().includes(url));
    site.closed = range(1 + pick(2), () => 1 + pick(truth.size - 1));
    const named = [];
    for (let round = 0; round < 2; round++) {
      const { gone, stored } = await refresh();
      expect(vanished).toEqual(expect.arrayContaining(gone));
      if (name !== "members' area") expect(stored).toEqual(expect.arrayContaining(reached()));
      named.push(...gone);
    }
    site.closed = [];
    const { gone, stored } = await refresh();
    expect([[...named, ...gone].sort(), stored.sort()]).toEqual([vanished.sort(), reached().sort()]);
  },
);
