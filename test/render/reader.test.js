// Routes, scrolling, clicks and saved logins: what a reader sees beyond the first screen of a page.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { rendered, scripted, withBrowser } from "../support/render.js";
import { anchors, parseLines, ROOT, redirect, scratch, serve, sitetrie } from "../support/site.js";

const JS = { "content-type": "text/javascript" };
const items = (prefix, length) => Array.from({ length }, (_, n) => `${prefix}${n}`);

const bundleOf = (history) =>
  buildSync({
    stdin: {
      resolveDir: ROOT,
      contents: `import { createApp, h } from "vue";
        import { ${history}, createRouter, RouterLink, RouterView } from "vue-router";
        const page = (id, ...paths) => ({ render: () => h("main", { id }, paths.map((to) => h(RouterLink, { to }, () => to))) });
        const routes = [
          { path: "/", component: page("home", "/guide#install", "/guide#gone", "/old", "/nowhere", "/logout") },
          { path: "/guide", component: page("install", "/", "/item?id=1") },
          { path: "/item", component: page("item", "/") },
          { path: "/old", redirect: "/guide" },
        ];
        createApp(RouterView).use(createRouter({ history: ${history}(), routes })).mount("#app");`,
    },
    bundle: true,
    define: { "process.env.NODE_ENV": '"production"' },
    write: false,
  }).outputFiles[0].text;
const SHELL = '<title>App</title><div id="app"></div><script src="/app.js"></script>';

withBrowser("routes", () => {
  test("of a vue-router app are pages, and a check judges them and their anchors", async () => {
    const site = await serve({
      "/": anchors("/app#/", "/app#!", "/moved", "/data.json#/a"),
      "/moved": redirect("/app#/guide#install"),
      "/data.json": { headers: { "content-type": "application/json" }, body: "{}" },
      "/app": redirect("/app/"),
      "/app/": SHELL,
      "/app.js": { headers: JS, body: bundleOf("createWebHashHistory") },
    });
    const db = join(scratch(), "site.db");
    const check = await sitetrie(["check", site.origin, "--render", "-H", "Cookie: a=1", "--db", db, "-f", "jsonl"]);
    const short = ({ stdout }) => parseLines(stdout.replaceAll(site.origin, ""));
    expect(short(check).map(({ url, fragment, reason }) => [url, fragment ?? reason])).toEqual([
      ["/app/#/guide", "gone"],
      ["/app/#/nowhere", "route"],
    ]);
    const nodes = short(await sitetrie(["export", db, "-f", "jsonl"])).filter(({ url }) => url.includes("#"));
    expect(
      Object.fromEntries(nodes.map(({ url, state, reason, links }) => [url, [reason ?? state, ...links]])),
    ).toEqual({
      "/app/#/guide": ["ok", "/app/", "/app/#/item?id=1", "/app.js"],
      "/app/#/item?id=1": ["ok", "/app/", "/app.js"],
      "/app#/guide": ["redirect", "/app/#/guide"],
      "/app/#/old": ["redirect", "/app/#/guide"],
      "/app/#/nowhere": ["route"],
      "/app/#/logout": ["logout"],
      "/data.json#/a": ["redirect", "/data.json"],
    });
  });

  test("of an app in a folder are served by its fallback rule", async () => {
    const folder = scratch();
    const files = { "index.html": SHELL, "app.js": bundleOf("createWebHistory"), _redirects: "/* /index.html 200" };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    const { stdout } = await sitetrie([folder, "--render", "--base-url", "https://app.test/", "-f", "jsonl"]);
    const links = Object.fromEntries(
      parseLines(stdout.replaceAll("https://app.test", "")).map((one) => [one.url, one.links]),
    );
    expect(links).toMatchObject({ "/guide": ["/", "/item?id=1"], "/item?id=1": ["/"] });
  });
});

withBrowser("a page that grows", () => {
  const feed = (length) =>
    scripted(
      `let next = 0;
      new IntersectionObserver(async ([{ isIntersecting }]) => {
        if (!isIntersecting || next >= ${length}) return;
        await fetch("/api");
        for (const last = next + 5; next < last; next++) link("item:" + next, list);
      }).observe(end);`,
      "<style>a { display: block; height: 200px }</style><div id=list></div><p id=end>More<p style=height:3000px>",
    );

  test("is scrolled to its end, also in a pane that drops what is out of view", async () => {
    const site = await serve({
      "/": ["/feed", "/pane", "/lazy"],
      "/lazy": scripted("", `<p style=height:9000px></p><img loading=lazy src=/i.png onload="link('image:loaded')">`),
      "/api": "",
      "/feed": feed(15),
      "/pane": scripted(
        `(pane.onscroll = () => { rows.innerHTML = ""; link("row:" + pane.scrollTop / 200, rows); })();`,
        '<div id=pane style="height:200px;overflow:auto"><div id=rows style=height:1000px></div></div>',
      ),
    });
    const { nodes, notes } = await rendered(site.origin);
    expect(nodes["/feed"].links).toEqual(items("item:", 15));
    expect(nodes["/lazy"].links).toEqual(["image:loaded"]);
    expect(nodes["/pane"].links.sort()).toEqual(items("row:", 5));
    expect(notes).toEqual([]);
  });

  test("keeps the content of each tab, and each item of a list that is written anew once", async () => {
    const site = await serve({
      "/": scripted(
        `let shown = 0;
        const more = () => (list.innerHTML = ["Apple", "Pear", "Plum"].slice(0, ++shown).map((name) => "<p>" + name + ".").join(""));
        more();`,
        `<main><button onclick="panel.innerHTML = '<p>Use yarn.'">B</button><div id=panel><p>Use npm.</div>
        <div id=list></div><button onclick="more()">More</button></main>`,
      ),
    });
    const { stdout } = await sitetrie([site.origin, "--render", "--click", "button", "-f", "pages"]);
    expect(parseLines(stdout)[0].text.match(/Use \w+|Apple|Pear|Plum/g)).toEqual([
      "Use npm",
      "Use yarn",
      "Apple",
      "Pear",
      "Plum",
    ]);
    const bad = await sitetrie([site.origin, "--render", "--click", "a:contains(x)"]);
    expect([bad.code, bad.stderr]).toEqual([2, expect.stringContaining("--click")]);
  });

  test("stays the same page when a click adds to it under a new address, and not when a click replaces it", async () => {
    const code = `let page = 1;
      more.onclick = (event) => {
        event.preventDefault();
        if (page > 3) return;
        link("item:" + page, list);
        history.pushState(0, "", "/page/" + ++page);
        more.href = "/page/" + (page + 1);
      };
      const show = () => (title.innerHTML = location.pathname === "/other" ? "Other<b></b><b></b>" : "List");
      other.onclick = () => (history.pushState(0, "", "/other"), show());
      onpopstate = show;`;
    const html = "<h1 id=title>List</h1><button id=other>Other</button><p id=list></p><a id=more href=/page/2>More</a>";
    const site = await serve({ "/": scripted(code, html) });
    const { nodes } = await rendered(site.origin, { click: "#other, #more", facts: true, depth: 0 });
    expect(nodes["/"].h1).toBe("List");
    expect(nodes["/"].links).toEqual(expect.arrayContaining(["/other", "item:1", "item:2", "item:3"]));
  });

  test("without end is a gap in the coverage", async () => {
    const site = await serve({ "/": feed(Infinity), "/api": "" });
    const { stdout, stderr } = await sitetrie(["check", site.origin, "--render", "--settle", "2s"]);
    expect(stdout + stderr).toMatch(/1 page was still growing.*--settle/);
  });

  test("is clicked only on request, without submitting a form, logging out or deleting", async () => {
    const site = await serve({
      "/": scripted(
        `let tab = "a", shown = 0;
        function more() { link(tab + ":" + shown++, list); next.innerHTML = shown < 3 ? '<button class=more onclick="fetch(\\'/api\\').then(more)">More</button>' : ""; }
        function open(name) { tab = name; shown = 0; list.innerHTML = ""; more(); }
        open("a");`,
        `<button class=tab onclick="window.open('b')">B</button><div id=list></div><p id=next></p>
        <form action=/sent onsubmit="fetch('/sent')"><button class=tab id=go>Go</button><label class=tab for=go>Label</label></form>
        <a class=tab href=/logout onclick="fetch('/bye')">Leave</a><button class=tab onclick="fetch('/bye')">Log out</button>
        <button class=tab onclick="fetch('/users/3/delete'); fetch('/users/3', { method: 'DELETE' })">Tidy</button>
        <button class=tab onclick="location = 'other:x'; location = '/next'">Next</button>`,
      ),
      "/api": "",
    });
    const options = { header: ["Cookie: sid=1"], depth: 0 };
    expect((await rendered(site.origin, options)).nodes["/"].links).toEqual(["a:0", "/logout"]);
    const { nodes } = await rendered(site.origin, { ...options, click: [".tab", ".more"] });
    expect(nodes["/"].links.sort()).toEqual(["/logout", "/next", ...items("a:", 3), ...items("b:", 3), "other:x"]);
    expect(new Set(site.log)).toEqual(new Set(["/", "/api"]));
  });
});

withBrowser("a rendered page", () => {
  test("gets its origin's localStorage, cookies with their path and domain, and a preview's scripts", async () => {
    const cookies = {};
    const site = await serve((path, { headers }) => {
      cookies[headers.host.split(".")[0] + path] = headers.cookie;
      if (path === "/app.js") return { headers: JS, body: 'document.body.innerHTML += "<a href=from:preview></a>"' };
      if (path === "/")
        return {
          status: 302,
          headers: { location: "/a/", "set-cookie": ["a=1; Path=/a", "b=1; Path=/b", "all=1; Domain=site.test"] },
        };
      if (path === "/a/away") return { headers: { "x-robots-tag": "noindex" }, body: scripted('location = "/a/"') };
      const code = `link("token:" + localStorage.token); link("away"); fetch("/b"); fetch("//api.site.test:${site.port}/a", { credentials: "include", mode: "no-cors" })`;
      return path === "/a/" ? scripted(code, '<script type=module src="https://production.test/app.js"></script>') : "";
    });
    const start = `http://www.site.test:${site.port}`;
    const cookieFile = join(scratch(), "state.json");
    const saved = (origin, value) => ({ origin, localStorage: [{ name: "token", value }] });
    writeFileSync(
      cookieFile,
      JSON.stringify({ cookies: [], origins: [saved(start, "own"), saved("http://www.site.test", "other")] }),
    );
    const resolve = { "www.site.test": "127.0.0.1", "api.site.test": "127.0.0.1", "production.test": "127.0.0.1" };
    const { nodes } = await rendered(start, { cookieFile, resolve, baseUrl: "https://production.test/" });
    expect(nodes["/a/"].links).toEqual(["token:own", "/a/away", "from:preview"]);
    expect(cookies).toMatchObject({ "www/b": "b=1; all=1", "api/a": "all=1", "www/app.js": "all=1" });
    expect(nodes["/a/away"]).toMatchObject({ state: "redirect", noindex: true });
  });
});
