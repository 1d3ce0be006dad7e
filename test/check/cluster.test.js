import { expect, test } from "vitest";
import { brief, checked } from "../support/check.js";
import { startBroker, startWorkers, withBroker } from "../support/cluster.js";
import { redirect, serve } from "../support/site.js";

withBroker("a check in a cluster", () => {
  test("finds what one machine finds", async () => {
    const { origin } = await serve({
      "/": ["/a#x", "/a#no", "/moved#x"],
      "/a": '<p id="x">\n<img src="/gone.png">',
      "/moved": redirect("/a#y"),
    });
    const broker = await startBroker();
    await startWorkers(1, broker.url);
    const shared = await checked(origin, { cluster: broker.url });
    expect(shared.found.map(brief)).toEqual(["/a#no in /:2", "/moved#y in /:3", "/gone.png in /a:2"]);
    expect(shared).toEqual(await checked(origin));
  });
});
