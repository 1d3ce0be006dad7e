// The evidence that a crawl stores about what it could not read.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { startBroker, startWorkers, withBroker } from "../support/cluster.js";
import { obstaclesOf, query } from "../support/obstacles.js";
import { records, scratch, serve, sitetrie } from "../support/site.js";

const LOGIN = { header: ["Cookie: sid=1"] };
const CHALLENGE = { status: 403, headers: { "cf-mitigated": "challenge" } };
const text = (body, type = "text/plain") => ({ headers: { "content-type": type }, body });

describe("an obstacle", () => {
  const revalidated = (body) => (_path, request) =>
    request.headers["if-none-match"] ? { status: 304 } : { headers: { etag: '"1"' }, body };
  const pages = {
    "/robots.txt": text("User-agent: Bingbot\nDisallow: /admin\n\nUser-agent: *\nDisallow: /shop\nDisallow: /admin"),
    "/": ["/app", "/account", "/bot", "/shop", "/admin", "/plain"],
    "/app": revalidated('<script src="/app.js"></script>'),
    "/account": revalidated("<h1>Login required</h1>"),
    "/bot": CHALLENGE,
    "/plain": "<p>Hello",
  };
  const expected = { "/app": "scripts", "/account": "login", "/bot": "challenge", "/shop": "robots" };

  test("is stored, is kept by a resume and by a 304, and is not shown in records", async () => {
    const site = await serve(pages);
    const options = { ...LOGIN, db: join(scratch(), "site.db") };
    await records(site.origin, { ...options, maxPages: 3 });
    expect(await obstaclesOf(site.origin, options)).toEqual(expected);
    expect(await obstaclesOf(site.origin, { ...options, refresh: true })).toEqual(expected);
    expect(JSON.stringify(await records(site.origin, options))).not.toContain("obstacle");
  });

  test("crosses threads", async () => {
    expect(await obstaclesOf((await serve(pages)).origin, { ...LOGIN, threads: 2 })).toEqual(expected);
  });

  withBroker("on a cluster", () => {
    test("is stored by the collector", async () => {
      const [site, broker] = await Promise.all([serve(pages), startBroker()]);
      await startWorkers(1, broker.url);
      expect(await obstaclesOf(site.origin, { ...LOGIN, cluster: broker.url })).toEqual(expected);
    });
  });

  test("is a robots.txt that cannot be read", async () => {
    const other = await serve({ "/robots.txt": { status: 500 } });
    const site = await serve({ "/": [`${other.origin}/page`] });
    expect(await obstaclesOf(site.origin, { retries: 0 })).toEqual({ "/page": "robots" });
  });
});

test("a page asks for a login with a form or a short notice, but only in a crawl that was given one", async () => {
  const prose = "<p>Kayaks are narrow boats that are moved with a paddle.</p>".repeat(12);
  const password = "<input type=password>";
  const asking = [
    `<form><input name=user><INPUT TYPE="Password"></form>${prose}`,
    `<form>${password}</form><form>${password}${password}</form>`,
    "<title>Log In &lsaquo; My site</title><a href=/sso>Continue with Google</a>",
    "<title>Anmeldung erforderlich | Intranet</title>",
    `<nav>${prose}</nav><main><p>Please <a href=/in>sign in</a> to continue.</main>`,
    "<p>Sorry, your session has expired.<script>report()</script>",
    "<p>You must be logged in to view this page.",
    `<a href=# hidden>Log out</a><form>${password}</form>`,
    `<nav><a href=#>Log out</a></nav><h1>Log in</h1><form>${password}</form>`,
  ];
  const others = [
    `<title>Login required</title><h1>Please sign in</h1>${prose}<pre>&lt;input type="password"></pre>`,
    "<h1>How to log in</h1><p>If your session has expired, please sign in again.",
    "<p>A short post. <a href=/in>Log in</a><p>Please log in to comment.",
    "<p>You are logged in as Ada.",
    `<h1>Settings</h1><form>${password}${password}</form><form><input type=password autocomplete=new-password></form>`,
    `<div class=dropdown-menu><a href=#>Sign Out</a></div><h1>Delete your account</h1><form>${password}</form>`,
    // DokuWiki's profile has a form to change the password, and one that asks for it before deleting the account.
    `<h1>Update your account profile</h1><form><input name=login disabled><input type=password name=newpass>
      <input type=password name=passchk><input type=password name=oldpass></form>
      <form><input type=checkbox name=confirm_delete><input type=password name=oldpass></form>`,
    `<h1>Home</h1><dialog>${password}</dialog>`,
    `<h1>Home</h1><template>${password}</template><!-- ${password} -->`,
  ];
  const all = [...asking, ...others];
  const site = await serve((path) => (path === "/" ? all.map((_, at) => `/${at}`) : all[path.slice(1)]));
  expect(await obstaclesOf(site.origin, LOGIN)).toEqual(Object.fromEntries(asking.map((_, at) => [`/${at}`, "login"])));
  expect(Object.values(await obstaclesOf(site.origin))).not.toContain("login");
});

describe("with --sitemap, the file says which sitemap was not read", () => {
  const listing = (path) => text(`<urlset><url><loc>${path}</loc></url></urlset>`, "text/xml");
  async function unread({ origin }, options = {}) {
    const { db = join(scratch(), "site.db") } = options;
    await records(origin, { sitemap: true, retries: 0, ...options, db });
    const [[url]] = query(db, "SELECT value ->> '$.options.startSitemaps.firstUnread' FROM meta WHERE key = 'crawl'");
    return url?.slice(origin.length);
  }

  test.each([
    ["a declared one is missing", { "/robots.txt": text("Sitemap: /a.xml") }, "/a.xml"],
    [
      "a listed one is missing",
      { "/sitemap.xml": text("<sitemapindex><sitemap><loc>/a.xml</loc></sitemap></sitemapindex>") },
      "/a.xml",
    ],
    ["the guessed one fails", { "/sitemap.xml": { status: 500 } }, "/sitemap.xml"],
    ["the guessed one is behind a challenge", { "/sitemap.xml": CHALLENGE }, "/sitemap.xml"],
    ["robots.txt is behind a challenge", { "/robots.txt": CHALLENGE }, "/robots.txt"],
    ["the guessed one is read", { "/sitemap.xml": listing("/") }, undefined],
    ["the guessed one is missing", {}, undefined],
    ["the guessed one is forbidden", { "/sitemap.xml": { status: 403 } }, undefined],
    ["the guessed one is a page", { "/sitemap.xml": "<!doctype html><p>Not found" }, undefined],
  ])("if %s", async (_name, routes, expected) => {
    expect(await unread(await serve({ "/": "", ...routes }))).toBe(expected);
  });

  test("until --retry-broken has read it, or the flag is dropped", async () => {
    const routes = { "/": "", "/a": "", "/sitemap.xml": { status: 500 } };
    const [site, db] = [await serve(routes), join(scratch(), "site.db")];
    expect(await unread(site, { db })).toBe("/sitemap.xml");
    expect(await unread(site, { db, sitemap: false })).toBeUndefined();
    expect(await unread(site, { db })).toBe("/sitemap.xml");
    routes["/sitemap.xml"] = listing("/a");
    expect(await unread(site, { db, retryBroken: true })).toBeUndefined();
    expect((await sitetrie(["export", db, "-f", "list"])).stdout).toContain(`${site.origin}/a`);
  });
});

test("a check of a folder does not need the sitemap that its robots.txt declares elsewhere", async () => {
  const [folder, production] = [scratch(), await serve({})];
  writeFileSync(join(folder, "index.html"), '<a href="/">Home</a>');
  writeFileSync(join(folder, "robots.txt"), `Sitemap: ${production.origin}/sitemap.xml`);
  expect((await sitetrie(["check", folder, "--sitemap"])).code).toBe(0);
});

describe("a start page with a password field", () => {
  const field = "<input name=host><input type=password name=key>";
  async function exitCodeOf(html, isBasic) {
    const { origin } = await serve({ "/": `${html}<a href=/help>Help</a>`, "/help": "<p>Help" });
    const login = isBasic ? [origin.replace("//", "//ada:s3cret@")] : [origin, "-H", LOGIN.header[0]];
    return (await sitetrie(["check", ...login])).code;
  }

  test.each([
    ["is a page behind basic authentication", `<h1>Network</h1><form>${field}<button>Go</button></form>`, true, 0],
    ["is a wall there if its button logs in", `<form>${field}<input type=submit value="Sign in"></form>`, true, 3],
    ["is a wall there if it is sent to a login URL", `<form action="/users/login">${field}</form>`, true, 3],
    ["is a page with a cookie if its form saves", `<form>${field}<button>Save changes</button></form>`, false, 0],
    ["is a wall with a cookie if it does not say what it is", `<form>${field}<button>Go</button></form>`, false, 3],
  ])("%s", async (_, html, isBasic, code) => {
    expect(await exitCodeOf(html, isBasic)).toBe(code);
  });
});
