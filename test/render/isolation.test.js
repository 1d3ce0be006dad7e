import { expect, test } from "vitest";
import { chromiumPath } from "../../scripts/chromium.js";
import { rendered, scripted, withBrowser } from "../support/render.js";
import { serve } from "../support/site.js";

/** Each page reports all that it finds, and then leaves something in each place, also while it is unloaded. */
const probe = (other, extra) =>
  scripted(
    `(async () => {
      const files = await navigator.storage.getDirectory();
      const found = {
        cookie: document.cookie,
        sent: await (await fetch("/cookie")).text(),
        storage: [localStorage.length, sessionStorage.length],
        databases: await indexedDB.databases(),
        caches: await caches.keys(),
        files: await Array.fromAsync(files.keys()),
        buckets: await navigator.storageBuckets.keys(),
        window: [name, self.global ?? null, scrollY, document.referrer, document.hidden],
        history: [history.length, history.state, navigation.entries().length],
        workers: [(await navigator.serviceWorker.getRegistrations()).length, (await navigator.locks.query()).held],
        permission: (await navigator.permissions.query({ name: "notifications" })).state,
        fresh: [self.personal, await (await fetch("/data")).text()].map((path) => path === location.pathname),
      };
      link("found:" + encodeURIComponent(JSON.stringify(found)));
      const store = () => { document.cookie = "a=1; max-age=999"; localStorage.a = sessionStorage.a = name = self.global = "1"; };
      store();
      onpagehide = store;
      history.replaceState(1, "");
      history.pushState(2, "", "?pushed");
      scrollTo(0, 500);
      navigator.locks.request("lock", () => new Promise(() => {}));
      navigator.serviceWorker.register("/worker.js");
      await Promise.all([
        fetch("/set"),
        fetch("${other}/set", { mode: "no-cors", credentials: "include" }),
        new Promise((resolve) => (indexedDB.open("db").onsuccess = resolve)),
        caches.open("cache"),
        new Promise(requestAnimationFrame),
        files.getFileHandle("file", { create: true }),
        navigator.storageBuckets.open("bucket"),
        Notification.requestPermission(),
      ]);
      ${extra}
      link("done:" + self.shared);
    })()`,
    `<script src=/shared.js></script><script src=/personal.js></script><iframe src="${other}/frame"></iframe><p style=height:3000px>`,
  );

withBrowser("a tab that is used again", () => {
  const browsers = [
    ["the preferred browser", undefined],
    ["Chromium", chromiumPath],
  ];
  test.each(browsers)("has nothing left of its earlier pages in %s", async (_name, browser) => {
    const JS = { "content-type": "text/javascript" };
    const [sent, setCookie] = [[], { headers: { "set-cookie": "b=1; HttpOnly; Max-Age=999" } }];
    const other = await serve((_path, { headers }) => sent.push(headers.cookie) && setCookie, { address: "127.0.0.2" });
    const pathOf = ({ headers }) => new URL(headers.referer).pathname;
    const site = await serve({
      "/1": probe(other.origin, 'link("/2")'),
      "/2": probe(other.origin, 'link("/3"); new Worker("/worker.js")'),
      "/3": probe(other.origin, ""),
      "/set": setCookie,
      "/cookie": (_path, { headers }) => headers.cookie ?? "",
      "/data": (_path, request) => ({ headers: { "cache-control": "max-age=999" }, body: pathOf(request) }),
      "/shared.js": { headers: JS, body: "self.shared = 1" },
      "/personal.js": (_path, request) => ({
        headers: { ...JS, "cache-control": "max-age=999", vary: "referer" },
        body: `self.personal = "${pathOf(request)}"`,
      }),
      "/worker.js": { headers: JS, body: "for (let n = 0; ; n++) n % 1e7 || indexedDB.open('late' + n)" },
    });
    // Each page is only found on the one before it, so one tab gets all that it can take.
    const { nodes } = await rendered(`${site.origin}/1`, { browser });
    for (const path of ["/1", "/2", "/3"]) {
      const { links } = nodes[path];
      expect(links).toContain("done:1");
      expect(JSON.parse(decodeURIComponent(links.find((link) => link.startsWith("found:")).slice(6))), path).toEqual({
        ...{ cookie: "", sent: "", storage: [0, 0], databases: [], caches: [], files: [], buckets: [] },
        ...{
          window: ["", null, 0, "", false],
          history: [1, null, 1],
          workers: [0, []],
          permission: "denied",
          fresh: [true, true],
        },
      });
    }
    expect(sent).toEqual([undefined, undefined, undefined]);
    expect(other.log).not.toContain("/frame");
  });
});
