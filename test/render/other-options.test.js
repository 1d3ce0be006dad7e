import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startBroker, startCollector, startWorker, stopWorker, withBroker } from "../support/cluster.js";
import { rendered, scripted, withBrowser } from "../support/render.js";
import { parseLines, scratch, serve, sitetrie } from "../support/site.js";

withBrowser("--render with", () => {
  const files = {
    "index.html": `<!doctype html><script type="module" src="app.js"></script>
<a href="b.html#late"></a><a href="b.html#shadow"></a><a href="old.html"></a><a href="dropped.html"></a>
  <a href="b.html#nowhere"></a> <a href="gone.html"></a>`,
    "app.js": `document.links[3].remove();
      document.body.insertAdjacentHTML("afterbegin", (await (await fetch("data.json")).json()).repeat(2));`,
    "data.json": JSON.stringify('<a href="written.html"></a>'),
    "old.html": scripted('location = "b.html#lost"'),
    "b.html": scripted(
      'document.body.id = "late"; host.attachShadow({ mode: "open" }).innerHTML = "<p id=shadow>"',
      "<p id=host>",
    ),
  };

  test.each(["a site", "a folder"])("check of %s uses the live DOM, and source positions", async (kind) => {
    const folder = scratch();
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    const site = await serve((path) =>
      path === "/app.js"
        ? { headers: { "content-type": "text/javascript" }, body: files["app.js"] }
        : files[path.slice(1) || "index.html"],
    );
    const where = kind === "a site" ? site.origin : folder;
    const { code, stdout, stderr } = await sitetrie(["check", where, "--render", "-f", "jsonl"]);
    expect(code, stderr).toBe(1);
    const findings = parseLines(stdout);
    expect(findings.map(({ url, fragment, line, column }) => [fragment ?? url.split("/").pop(), line, column])).toEqual(
      [
        ["written.html", 1, 1],
        ["lost", 2, 55],
        ["nowhere", 3, 3],
        ["gone.html", 3, 33],
      ],
    );
    if (kind === "a folder") expect(findings[0].file).toMatch(/index\.html$/);
  });

  test("--refresh sees what changed behind a page that did not", async () => {
    const db = join(scratch(), "site.db");
    const page = {
      headers: { etag: '"1"' },
      body: scripted('fetch("/data").then((response) => response.text()).then(link)'),
    };
    const routes = { "/": (_path, { headers }) => (headers["if-none-match"] ? { status: 304 } : page) };
    const site = await serve(routes);
    for (const target of ["/before", "/after"]) {
      routes["/data"] = target;
      expect((await rendered(site.origin, { db, refresh: true })).nodes["/"].links).toEqual([target]);
    }
  });

  withBroker("--cluster", () => {
    test("renders on the worker", async () => {
      const site = await serve({ "/": scripted('link("/a")'), "/a": scripted('location = "/b"'), "/b": [] });
      const broker = await startBroker();
      const worker = await startWorker(broker.url);
      const { stdout, stderr } = await startCollector(broker, [site.origin, "--render"]).done;
      expect(
        parseLines(stdout).map(({ state }) => state),
        stderr,
      ).toEqual(["ok", "redirect", "ok"]);
      expect(await stopWorker(worker)).toBe(3);
    });
  });
});
