import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { check, crawl } from "sitetrie";
import { describe, expect, test } from "vitest";
import { startBroker, startWorkers, withBroker } from "../support/cluster.js";
import { certificate, HTML, listen } from "../support/http.js";
import { query } from "../support/obstacles.js";
import { scripted, withBrowser } from "../support/render.js";
import { anchors, joined, records, redirect, scratch, serve, sitetrie } from "../support/site.js";

const SESSION = { header: "Cookie: session=SECRET" };

function cookieFile(host) {
  const path = join(scratch(), "cookies.txt");
  writeFileSync(path, `${host}\tFALSE\t/\tFALSE\t0\tsession\tSECRET\n`);
  return path;
}

describe("an action link", () => {
  const ACTIONS = ["/orders/41/delete", "/post.php?post=41&_wpnonce=5be1c09a77"];
  const serveShop = () => serve((path) => ({ "/": [ACTIONS[0], "/go"], "/go": redirect(ACTIONS[1]) })[path] ?? "");
  const actionsIn = (nodes) => nodes.filter(({ reason }) => reason === "action").length;

  test.each([
    ["a cookie", () => SESSION],
    ["a header of any name", () => ({ header: "X-Bypass: 1" })],
    ["a header function", () => ({ header: () => ({ authorization: "1" }) })],
    ["a cookie file", () => ({ cookieFile: cookieFile("127.0.0.1") })],
    ["a host header", () => ({ hostHeader: "127.0.0.1=X-Token: 1" })],
    ["--follow-logout", () => ({ ...SESSION, followLogout: true })],
  ])("is skipped with %s, also behind a redirect", async (_, options) => {
    const site = await serveShop();
    expect(actionsIn(await records(site.origin, options()))).toBe(2);
    expect(site.log).toEqual(["/", "/go"]);
  });

  test("is requested without a login, and by a resume with --follow-actions", async () => {
    const [site, db] = [await serveShop(), join(scratch(), "site.db")];
    expect(actionsIn(await records(site.origin, { header: "Accept-Language: de" }))).toBe(0);
    await records(site.origin, { ...SESSION, db });
    site.log.length = 0;
    expect(actionsIn(await records(site.origin, { ...SESSION, db, followActions: true }))).toBe(0);
    expect(site.log.sort()).toEqual(["/go", ...ACTIONS]);
  });

  test("on another site is only skipped if that gets a header", async () => {
    const other = await serve(() => "", { address: "127.0.0.2" });
    const { origin } = await serve({ "/": [other.origin + ACTIONS[0]] });
    expect(actionsIn(await records(origin, { external: true, hostHeader: "127.0.0.2=X-Token: 1" }))).toBe(1);
    expect(other.log).toEqual([]);
    expect(actionsIn(await records(origin, { external: true, ...SESSION }))).toBe(0);
  });

  test("gets a note from a crawl and from a check", async () => {
    const { origin } = await serveShop();
    const run = (...args) => sitetrie([...args, origin, "-H", SESSION.header, "-f", "jsonl"]);
    const [crawled, checked] = await Promise.all([run(), run("check")]);
    expect(crawled.stderr).toMatch(/2 URLs were left out .*--follow-actions/);
    expect(checked).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("2 action links (see --follow-actions)"),
    });
  });

  withBroker("on a cluster", () => {
    test("is skipped unless the crawl follows actions", async () => {
      const [site, broker] = await Promise.all([serveShop(), startBroker()]);
      await startWorkers(1, broker.url);
      expect(actionsIn(await records(site.origin, { ...SESSION, cluster: broker.url }))).toBe(2);
      expect(actionsIn(await records(site.origin, { ...SESSION, cluster: broker.url, followActions: true }))).toBe(0);
    });
  });

  withBrowser("with --render", () => {
    test("is not requested by a script, which may still read with a token", async () => {
      const site = await serve({
        "/": scripted(`fetch("/orders/1/delete").catch(() => {}); fetch("/list?sesskey=1")`, anchors("/away")),
        "/away": scripted(`location = "/orders/2/delete"`),
      });
      expect(actionsIn(await records(site.origin, { ...SESSION, render: true }))).toBe(1);
      expect(site.log.sort()).toEqual(["/", "/away", "/list?sesskey=1"]);
    });
  });
});

describe("what was given for https", () => {
  /** Serves one host over both schemes. The https side leads to the other in every way that a crawl follows. */
  async function serveBoth(script = "") {
    const inClear = {};
    const plain = await serve((path, { headers }) => {
      inClear[path] = JSON.stringify([headers.authorization, headers.cookie, headers["x-key"]]);
      return "";
    });
    const server = createServer(certificate("shop.test"), ({ url }, response) => {
      if (url === "/robots.txt") response.end(`Sitemap: ${plain.origin}/sitemap.xml`);
      else if (url === "/go") response.writeHead(302, { location: `${plain.origin}/moved` }).end();
      else {
        const body = anchors("/go", `${plain.origin}/terms`) + script.replace("PLAIN", plain.origin);
        response.writeHead(200, { ...HTML, "set-cookie": "renewed=SECRET" }).end(body);
      }
    });
    return { inClear, plain, secure: await listen(server, "127.0.0.1", "https") };
  }
  const NONE = "[null,null,null]";
  const NOTHING = { "/robots.txt": NONE, "/sitemap.xml": NONE, "/moved": NONE, "/terms": NONE };
  const OPTIONS = { insecure: true, sitemap: true };

  test.each([
    ["-H", () => ({ header: ["X-Key: SECRET", SESSION.header] })],
    ["a header function", () => ({ header: () => ({ "x-key": "SECRET" }) })],
    ["a cookie file", () => ({ cookieFile: cookieFile("127.0.0.1") })],
    ["a host header", () => ({ hostHeader: "127.0.0.1=X-Key: SECRET" })],
    ["a password", () => ({}), "ann:SECRET@"],
  ])("is not sent over http: %s", async (_, options, login = "") => {
    const { inClear, secure } = await serveBoth();
    await records(secure.url.replace("//", `//${login}`), { ...OPTIONS, ...options() });
    expect(inClear).toEqual(NOTHING);
    expect(JSON.stringify(secure.requests[0].headers)).toMatch(/SECRET|Basic/);
  });

  test("is not sent to an http start URL of the same host, unless a host header says http", async () => {
    const { inClear, plain, secure } = await serveBoth();
    await records([secure.url, plain.origin], { ...OPTIONS, ...SESSION, hostHeader: "http://127.0.0.1=X-Key: k" });
    expect(inClear["/"]).toBe('[null,null,"k"]');
  });

  withBroker("on a cluster", () => {
    test("a header function is not asked for http", async () => {
      const [{ inClear, secure }, broker] = await Promise.all([serveBoth(), startBroker()]);
      await startWorkers(1, broker.url);
      await records(secure.url, { ...OPTIONS, cluster: broker.url, header: () => ({ "x-key": "SECRET" }) });
      expect(inClear).toEqual(NOTHING);
    });
  });

  withBrowser("with --render", () => {
    test("a script does not send it over http", async () => {
      const { inClear, secure } = await serveBoth('<script src="PLAIN/a.js"></script>');
      const login = { cookieFile: cookieFile("127.0.0.1"), header: "X-Key: SECRET" };
      await records(secure.url, { ...OPTIONS, ...login, render: true });
      expect(inClear).toEqual({ ...NOTHING, "/a.js": NONE });
    });
  });

  test.each([[["ann:pw@shop.test"]], [["shop.test", "-H", "X-Key: 1"]]])(
    "%j does not fall back to http",
    async (args) => {
      const proxy = await serve(() => "");
      proxy.server.on("connect", (_, socket) => socket.on("error", () => {}).end("HTTP/1.1 502 Bad Gateway\r\n\r\n"));
      const env = { http_proxy: proxy.origin, https_proxy: proxy.origin };
      const { code, stderr } = await sitetrie([...args, "--retries", "0"], { env });
      expect([code, proxy.log]).toEqual([3, []]);
      expect(stderr).toContain("begin the URL with http://");
      expect((await sitetrie(["shop.test", "--retries", "0"], { env })).code).toBe(0);
    },
  );

  test.each([["ann:SECRET@shop.test:PORT"], ["shop.test:PORT", "-H", "Authorization: SECRET"]])(
    "%j is not guessed to be http because of its port",
    async (...args) => {
      const site = await serve(() => "");
      const run = (given) =>
        sitetrie([...given.map((arg) => arg.replace("PORT", site.port)), "--resolve", "shop.test=127.0.0.1"]);
      const { code, stderr } = await run(args);
      expect([code, site.log]).toEqual([3, []]);
      expect(stderr).toContain("begin the URL with http://");
      expect((await run([`http://${args[0]}`, ...args.slice(1)])).code).toBe(0);
      expect((await run([args[0].replace("shop.test", "127.0.0.1"), ...args.slice(1)])).code).toBe(0);
    },
  );
});

describe("the password of a start URL", () => {
  test.each(["s3cret", "p@ss/w&rd ü+s3cret"])("%j is in no output, however a page repeats it", async (password) => {
    const escaped = encodeURIComponent(password);
    const basic = Buffer.from(`ann:${password}`).toString("base64");
    const text = password.replace("&", "&amp;");
    const site = await serve((path) => {
      const nested = `/share?u=${encodeURIComponent(login)}`;
      const links = anchors(`${login}/lost`, nested, `/key/${escaped}`, "/go", `/#${escaped}`, `http://[${escaped}`);
      return {
        "/": `<title>${text}</title><link rel=canonical href="${nested}"><h1>${login}</h1><p>Basic ${basic} ${text}</p>${links}`,
        "/go": redirect(`${login}/gone?p=${escaped}#${escaped}`),
        "/sitemap.xml": `<urlset><url><loc>${site.origin}/listed?p=${escaped}</loc></url></urlset>`,
        [`/key/${escaped}`]: "<title>Found</title>",
      }[path];
    });
    const login = site.origin.replace("//", `//ann:${escaped}@`);
    const folder = scratch();
    const outputs = [];
    const onNote = (note) => outputs.push(note);
    const options = { db: join(folder, "site.db"), content: true, facts: true, sitemap: true, onNote };
    const checked = await check(login, options);
    outputs.push(await joined(checked.findings().format("jsonl")), await joined(checked.format("jsonl")));
    expect([...checked.nodes()].find(({ title }) => title === "Found").url).toBe(`${site.origin}/key/HIDDEN-PASSWORD`);
    checked.close();
    const onPage = (page) => outputs.push(page.html());
    (await crawl(login, { onPage })).close();
    expect((await sitetrie(["export", options.db, "-f", "markdown", "-o", folder])).code).toBe(0);
    for (const file of readdirSync(folder, { recursive: true, withFileTypes: true }))
      if (file.isFile()) outputs.push(readFileSync(join(file.parentPath, file.name), "latin1"));
    expect(outputs.join()).toContain("ann:HIDDEN-PASSWORD@");
    for (const secret of ["s3cret", basic]) expect(outputs.filter((output) => output.includes(secret))).toEqual([]);
  });

  test("that is an ordinary word is only hidden where it is a password", async () => {
    const site = await serve({ "/": () => `<title>The admin of ${login}</title>${anchors("/admin")}`, "/admin": "" });
    const login = site.origin.replace("//", "//ann:admin@");
    const [home, admin] = await records(login);
    expect(home.title).toBe(`The admin of ${login.replace("admin", "HIDDEN-PASSWORD")}`);
    expect(admin).toMatchObject({ url: `${site.origin}/admin`, state: "ok" });
  });
});

test.each([
  ["Authorization: Bearer ", "AUTHORIZATION"],
  ["Cookie: theme=dark; sid=", "SID"],
])("the token of %j is in no output, and a link that holds it still works after a new login", async (header, name) => {
  const site = await serve((path, { headers }) => {
    const token = (headers.authorization ?? headers.cookie)?.match(/SECRET.*/)?.[0];
    if (path === "/") return `<title>${token}</title>${anchors(`/a?s=${encodeURIComponent(token)}`)}`;
    return path === `/a?s=${encodeURIComponent(token)}` ? "" : undefined;
  });
  const db = join(scratch(), "site.db");
  await records(site.origin, { header: `${header}SECRET/0123456789+1`, db, maxPages: 1 });
  const nodes = await records(site.origin, { header: `${header}SECRET/0123456789+2`, db });
  expect(nodes[1]).toMatchObject({ url: `${site.origin}/a?s=HIDDEN-${name}-VALUE`, state: "ok" });
  expect(JSON.stringify(nodes) + readFileSync(db, "latin1")).not.toContain("SECRET");
});

test("a session cookie of any name, and the tokens of forms, are in no stored page", async () => {
  const [session, form] = ["01CFBA436D7DC49C20A52CBF", "Zx9QkP3mWv7LtR2a"];
  const site = await serve({
    "/": `<meta name="csrf-token" content="${form}"><h1>Cookies</h1><p>${session}&#47;alice and dark-with-high-contrast
      <form><input type="hidden" name="_csrf" value="${form}">
      <input name="formhash" value="Hash0123456789"><input name="atl_token" value="Atl0123456789"></form>`,
  });
  const db = join(scratch(), "site.db");
  const header = `Cookie: i_like_tea=${session}%2Falice; theme=dark-with-high-contrast`;
  const { stdout } = await sitetrie([site.origin, "-H", header, "--db", db, "-f", "pages"]);
  expect(stdout).toContain("HIDDEN-ILIKETEA-1-VALUE/alice and dark-with-high-contrast");
  const html = gunzipSync(query(db, "SELECT html FROM contents")[0][0]).toString();
  expect(html).not.toContain(session);
  expect(html.match(/(?<=(?:content|value)=")[^"]*/g)).toEqual(Array(4).fill("HIDDEN-TOKEN"));
});

test("--cache and --fix write no redirect target that holds a secret", async () => {
  const moves = {
    "/a": "/in?next=%2Fa%3Ftoken%3DSECRET",
    "/b": "/s;jsessionid=SECRET",
    "/c": "/t#id_token=SECRET",
    "/d": "/new",
  };
  const { origin } = await serve((path) => (moves[path] ? redirect(moves[path], 301) : ""));
  const cwd = scratch();
  const readme = Object.keys(moves)
    .map((path) => `[link](${origin}${path})\n`)
    .join("");
  writeFileSync(join(cwd, "README.md"), readme);
  await sitetrie(["check", "README.md", "--cache", "cache", "--fix"], { cwd });
  expect(readFileSync(join(cwd, "README.md"), "utf8")).toBe(readme.replace("/d)", "/new)"));
  expect(readFileSync(join(cwd, "cache"), "utf8").match(/SECRET|\/new/g)).toEqual(["/new"]);
});
