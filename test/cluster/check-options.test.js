import { join } from "node:path";
import { expect, test } from "vitest";
import { briefly } from "../support/check.js";
import { startBroker, startWorker, withBroker } from "../support/cluster.js";
import { scratch, serve } from "../support/site.js";

withBroker("a cluster", () => {
  test("obeys the options for external links, unread pages and previews", async () => {
    const broker = await startBroker();
    await startWorker(broker.url);
    const guarded = (_, request) => (request.headers["x-token"] ? '<p id="here">' : undefined);
    const outside = await serve({ "/a": guarded, "/docs/b": "" }, { address: "127.0.0.2" });
    const site = await serve({
      "/robots.txt": { body: "User-agent: *\nDisallow: /api/private" },
      "/": ["/b"],
      "/b": [`${outside.origin}/a#gone`, `${outside.origin}/docs/b`, "/api/a#x", "/api/private"],
      "/api/a": ["/broken"],
    });
    const options = {
      cluster: broker.url,
      noDescend: "/api/**",
      externalFragments: true,
      hostHeader: "127.0.0.2=X-Token: t",
    };
    const local = { cache: join(scratch(), "cache"), baseUrl: `${outside.origin}/docs/` };
    for (const [more, requested] of [
      [{}, ["/a", "/docs/b"]],
      [local, ["/a"]],
      [local, []],
    ]) {
      expect(await briefly(site.origin, { ...options, ...more })).toEqual(["/a#gone in /b:1"]);
      expect(outside.log.splice(0).sort()).toEqual(requested);
      expect(site.log.splice(0)).toEqual(["/", "/b", "/api/a"]);
    }
  });
});
