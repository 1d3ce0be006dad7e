import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { rendered, scripted, withBrowser } from "../support/render.js";
import { anchors, parseLines, ROOT, records, redirect, scratch, serve, sitetrie } from "../support/site.js";

const APP = `
  import { createApp, h } from "vue";
  import { createRouter, createWebHistory, RouterLink, RouterView } from "vue-router";
  const links = (...paths) => h("nav", paths.map((to) => h(RouterLink, { to }, () => to)));
  const Shop = {
    data: () => ({ items: [] }),
    async created() { this.items = await (await fetch("/api/items")).json(); },
    render() { return links(...this.items.map((id) => "/shop/" + id)); },
  };
  const router = createRouter({
    history: createWebHistory(),
    routes: [
      { path: "/", component: { render: () => links("/shop", "/about") } },
      { path: "/shop", component: Shop },
      { path: "/shop/:id", component: { render: () => links("/shop", "/old") } },
      { path: "/old", redirect: "/team/all" },
      { path: "/team/all", component: { render: () => h("a", { href: "ada" }) } },
      { path: "/team/ada", component: { render: () => links("/") } },
      { path: "/about", component: () => import("./about.js") },
    ],
  });
  createApp(RouterView).use(router).mount("#app");`;
const JS = { "content-type": "text/javascript" };

withBrowser("--render", () => {
  test("maps a whole Vue app, where a plain crawl finds one page and suggests --render", async () => {
    const [bundle] = buildSync({
      stdin: { contents: APP, resolveDir: ROOT },
      bundle: true,
      format: "esm",
      external: ["./about.js"],
      define: { "process.env.NODE_ENV": '"production"' },
      write: false,
    }).outputFiles;
    const files = {
      "/robots.txt": { status: 404 },
      "/app.js": { headers: JS, body: bundle.text },
      "/about.js": {
        headers: JS,
        body: 'export default { render() {}, created() { app.outerHTML = "<a href=mailto:a@b>" } }',
      },
      "/api/items": { body: "[1, 2]" },
    };
    const site = await serve(
      (path) => files[path] ?? '<div id="app"></div><script type="module" src="/app.js"></script>',
    );
    const db = join(scratch(), "app.db");

    const plain = await sitetrie([site.origin, "-f", "list"]);
    expect(plain.stdout).toBe(`${site.origin}/\n`);
    expect(plain.stderr).toContain("--render");

    site.log.length = 0;
    const { code, stdout, stderr } = await sitetrie([site.origin, "--render", "--db", db, "-f", "jsonl"]);
    expect(code, stderr).toBe(0);
    expect(stderr).not.toContain("--render");
    const nodes = parseLines(stdout.replaceAll(site.origin, ""));
    expect(nodes.map(({ url, state, links }) => [url, state, ...links])).toEqual([
      ["/", "ok", "/shop", "/about"],
      ["/shop", "ok", "/shop/1", "/shop/2"],
      ["/about", "ok", "mailto:a@b"],
      ["/shop/1", "ok", "/shop", "/old"],
      ["/shop/2", "ok", "/shop", "/old"],
      ["mailto:a@b", "skipped"],
      ["/old", "ok", "/team/ada", "/team/all"],
      ["/team/ada", "ok", "/"],
      ["/team/all", "ok", "/team/ada"],
    ]);
    const pages = nodes.filter(({ state }) => state === "ok").map(({ url }) => url);
    expect(site.log.sort()).toEqual([...pages, "/app.js", "/about.js", "/api/items"].sort());

    const again = await sitetrie([site.origin, "--db", db]);
    expect([again.code, again.stderr]).toEqual([2, expect.stringContaining("made with --render")]);
  });

  test("gives the nodes of a plain crawl when scripts change nothing, or there are none", async () => {
    const siteWith = (script) => ({
      "/": `${script}<link rel="stylesheet" href="a.css"><link rel="preconnect" href="http://hint.invalid/">
        ${anchors("/moved", "/gone", "/secret", "/a.pdf", "/latin", "/frames", "/x.xhtml", "mailto:a@b", "http://[", "#top")}
        <svg><a xlink:href="/svg"></a></svg><template><a href="/inert"></a></template><iframe src="/meta"></iframe>
        <div><template shadowrootmode="open"><a href="/é?é&amp;&quot;"></a><base href="/no/"></template></div>
        <img src="/i.png" srcset="/2.png 2x"><style>p { background: url(/bg.png) }</style>
        <form><input name="attributes"><input name="getAttribute"><a href="in-form"></a></form>`,
      "/a.css": { headers: { "content-type": "text/css" }, body: "a { background: url(b.png) }" },
      "/moved": redirect("/header", 301),
      "/header": { headers: { refresh: "0; url=/by-header" }, body: `${script}<base href="/d/">${anchors("e")}` },
      "/secret": { status: 403, body: `${script}${anchors("/unread")}` },
      "/a.pdf": { headers: { "content-type": "application/pdf" }, body: `${script}${anchors("/unread")}` },
      "/latin": {
        headers: { "content-type": "text/html" },
        body: Buffer.from(script + anchors("/\xe9?\x80"), "latin1"),
      },
      "/frames": `${script}<frameset><frame src="/left"><frame src="/right"></frameset>`,
      "/meta": `${script}<meta http-equiv="refresh" content="0; url=/by-meta">${anchors("/beside")}`,
      "/x.xhtml": {
        headers: { "content-type": "application/xhtml+xml" },
        body: `<html xmlns="http://www.w3.org/1999/xhtml">${script}<textarea/><a href="/from-xhtml"/></html>`,
      },
    });
    for (const script of ["", "<script>0</script>"]) {
      const site = await serve(siteWith(script));
      const plain = await records(site.origin, { assets: true });
      const requested = site.log.splice(0);
      expect(plain.length).toBe(29);
      expect(await records(site.origin, { assets: true, render: true })).toEqual(plain);
      expect(site.log.sort()).toEqual([...requested, ...(script ? ["/a.css"] : [])].sort());
    }
  });

  test("waits for what scripts write late, wherever they put it", async () => {
    const site = await serve({
      "/": scripted(
        `const inner = document.createElement("p");
        link("/shadow", host.attachShadow({ mode: "open" }));
        host.shadowRoot.append(inner);
        link("/nested", inner.attachShadow({ mode: "open" }));
        link("/in-select", document.querySelector("select"));
        removed.remove();
        Element.prototype.getAttribute = Document.prototype.querySelectorAll = JSON.stringify = null;
        (function poll() { setTimeout(poll, 50); })();
        setInterval(() => (clock.textContent = Date.now()), 50);
        new EventSource("/events").onmessage = ({ data, target }) => {
          target.close();
          link(data);
          setTimeout(async () => link(await (await fetch("/slow")).text()), 1200);
        };`,
        '<p id=host></p><select></select><a id=removed href="/removed"></a><i id=clock></i><noscript><a href="/no"></noscript>',
      ),
      "/events": (_path, _request, response) => {
        response.writeHead(200, { "content-type": "text/event-stream" }).write("data: /event\n\n");
        return null;
      },
      "/slow": () => new Promise((resolve) => setTimeout(resolve, 1000, "/late")),
    });
    const { nodes, notes } = await rendered(site.origin);
    expect(nodes["/"].links).toEqual(["/shadow", "/nested", "/in-select", "/event", "/late"]);
    expect(notes).toEqual([]);
  });

  test("waits for a timer that an event sets just after the tick of an interval", async () => {
    const site = await serve({
      "/": scripted(
        `const { port1, port2 } = new MessageChannel();
        port2.onmessage = () => setTimeout(() => link("/late"), 1500);
        let ticks = 0;
        setInterval(() => ++ticks === 8 && port1.postMessage(""), 10);
        (async () => { for (;;) await new Promise((resolve) => setTimeout(resolve, 50)); })();`,
      ),
    });
    const { nodes, notes } = await rendered(site.origin);
    expect(nodes["/"].links).toEqual(["/late"]);
    expect(notes).toEqual([]);
  });

  test("reads a page that is never idle once --settle has passed", async () => {
    const site = await serve({
      "/": `${scripted('link("/early")')}<script src="/never.js"></script>${anchors("/below")}`,
      "/never.js": () => null,
    });
    const { nodes, notes } = await rendered(site.origin, { settle: "500ms" });
    expect(nodes["/"]).toMatchObject({ state: "ok", links: ["/early", "/below"] });
    expect(notes).toEqual([expect.stringContaining("--settle"), expect.stringMatching(/^Incomplete: scripts/)]);
  });
});

withBrowser("a page that navigates", () => {
  test("is a redirect when a script navigates, and nothing that robots.txt disallows is requested", async () => {
    const outside = await serve({}, { address: "127.0.0.2" });
    const pages = {
      "/assign": scripted('location.href = "/first"; location.href = "/target#part"'),
      "/away": scripted(`setTimeout(() => location.replace("${outside.origin}/"), 300)`),
      "/to-disallowed": scripted('link("/disallowed/1"); document.links[0].click()'),
      "/post": scripted("document.forms[0].submit()", `${anchors("/target")}<form method=post action=/posted></form>`),
      "/history": scripted(
        'history.back(); history.replaceState(0, "", "?t=" + Math.random()); link("#a"); link("target")',
      ),
      "/reload": scripted("location.reload()") + anchors("/target"),
      "/blank": scripted('location = "about:blank"', anchors("/target")),
      "/cookie": (_path, { headers }) =>
        headers.cookie === "pass=1" ? ["/behind"] : scripted('document.cookie = "pass=1"; location.reload()'),
      "/windows": scripted(
        `open("${outside.origin}/popup"); open("/disallowed/2"); frames[2].location = "/disallowed/4"`,
        `<iframe src="${outside.origin}/frame"></iframe><iframe src="/disallowed/3"></iframe><iframe></iframe>
        <object data="/disallowed/5"></object><link rel="prefetch" href="/disallowed/6">
        <script type="speculationrules">{"prefetch":[{"urls":["/disallowed/7"]}],"prerender":[{"urls":["/disallowed/8"]}]}</script>`,
      ),
    };
    const robots = { "/robots.txt": "User-agent: *\nDisallow: /disallowed" };
    const site = await serve({ "/": Object.keys(pages), ...pages, "/target": [], ...robots });
    const { nodes } = await rendered(site.origin);
    const summaries = Object.keys(pages).map((path) => [path, nodes[path].state, ...nodes[path].links]);
    expect(summaries).toEqual([
      ["/assign", "redirect", "/target"],
      ["/away", "redirect", `${outside.origin}/`],
      ["/to-disallowed", "redirect", "/disallowed/1"],
      ["/post", "ok", "/target"],
      ["/history", "ok", "/target"],
      ["/reload", "ok", "/target"],
      ["/blank", "ok", "/target"],
      ["/cookie", "ok", "/behind"],
      [
        "/windows",
        "ok",
        `${outside.origin}/frame`,
        "/disallowed/3",
        "/disallowed/6",
        `${outside.origin}/popup`,
        "/disallowed/2",
      ],
    ]);
    expect(nodes["/target"]).toMatchObject({ parent: `${site.origin}/assign`, depth: 1 });
    expect(nodes["/disallowed/1"].reason).toBe("robots");
    expect(site.log.sort()).toEqual(["/", ...Object.keys(pages), "/cookie", "/behind", "/target"].sort());
    expect(outside.log).toEqual([]);
  });
});
