import { expect, test } from "vitest";
import { brief, checked } from "../support/check.js";
import { redirect, serve } from "../support/site.js";

const PAGE = '<h1 id="here"></h1><a name="user-content-usage" href="/deeper#nowhere">link</a>';

async function checkLinks(routes, paths, options) {
  const outside = await serve(routes, { address: "127.0.0.2" });
  const site = await serve({ "/": paths.map((path) => outside.origin + path) });
  const { found, summary } = await checked(site.origin, { externalFragments: true, ...options });
  return { found: found.map(brief), summary, log: outside.log };
}

test.each([{}, { threads: 2 }])("judges the anchors of external pages, and follows nothing: %j", async (options) => {
  const routes = { "/a": PAGE, "/old": redirect("/a"), "/o/r/blob/main/README.md": PAGE };
  const paths = ["/a#here", "/a#usage", "/a#gone", "/old#lost", "/o/r/blob/main/README.md#gone"];
  const { found, log } = await checkLinks(routes, paths, options);
  expect(found).toEqual(["/a#gone in /:3", "/old#lost in /:4", "/o/r/blob/main/README.md#gone in /:5"]);
  expect(log.sort()).toEqual(Object.keys(routes).sort());
});

test("judges a page that has no anchors", async () => {
  expect((await checkLinks({ "/bare": "<h1>Tea</h1>" }, ["/bare#tea"])).found).toEqual(["/bare#tea in /:1"]);
});

test("raises no alarm where a missing anchor proves nothing", async () => {
  const routes = {
    "/app": '<div id="root"></div><script src="/app.js"></script>',
    "/forward": '<meta http-equiv="refresh" content="0; url=/app">',
    "/long": PAGE + " ".repeat(5000),
    "/text": { headers: { "content-type": "text/plain" }, body: PAGE },
    "/o/r/blob/main/a.js": PAGE,
    "/o/r/blob/main/README.md?plain=1": PAGE,
    "/group/sub/r/-/blob/main/a.js": PAGE,
    "/o/r/issues/7": PAGE,
  };
  const paths = Object.keys(routes).map((path) => `${path}#L10`);
  const { found, summary } = await checkLinks(routes, paths, { maxBody: 2000 });
  expect([found, summary.verdict, summary.pages]).toEqual([[], "clean", 1]);
});
