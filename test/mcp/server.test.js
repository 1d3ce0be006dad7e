import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crawl, openCrawl } from "sitetrie";
import { expect, test } from "vitest";
import { serveChanging } from "../support/changing-site.js";
import { connect } from "../support/mcp.js";
import { BIN, scratch, sitetrie, start } from "../support/site.js";

const PAGES = {
  "/": ["/guide/keys", "/guide/long", "/about"],
  "/guide/keys": `<title>Keys</title><h1 id="top">API keys</h1><p>A key is a secret.
    <h2 id="rotate">Rotate a key</h2><p>Revoke the old one.<h3 id="when">When</h3><p>Each month.<h2 id="share">Share</h2><p>Never.`,
  "/guide/long": `<title>Long</title>${Array.from({ length: 2000 }, (_, at) => `<p>Line ${at} of the list 🙂.`).join("")}`,
  "/about": "<title>About</title><p>We sell kettles.",
};

const serveFiles = (cwd, ...files) => connect(process.execPath, [BIN, "mcp", ...files], { cwd });

async function served(pages = PAGES) {
  const [site, cwd] = [await serveChanging(pages), scratch()];
  const db = join(cwd, "site.db");
  const store = async (options) => (await crawl(site.origin, { content: true, db, ...options })).close();
  await store();
  site.forget();
  return { ...site, db, store, ...(await serveFiles(cwd, "site.db")) };
}

test("an agent finds a section, reads it and looks around, and the site gets no request", async () => {
  const { origin, log, client, call } = await served();
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["search", "read", "outline"]);
  const url = `${origin}/guide/keys#rotate`;
  expect(await call("search", { query: "How do I rotate a key?", limit: 1 })).toBe(
    `1. Keys › Rotate a key\n${url}\nRotate a key Revoke the old one.`,
  );
  expect(await call("read", { url })).toBe(
    `Title: Keys\nURL: ${url}\n\n## Rotate a key\n\nRevoke the old one.\n\n### When\n\nEach month.\n`,
  );
  expect(await call("outline", { url: "/guide/keys" })).toContain(
    "- API keys  #top\n  - Rotate a key  #rotate\n    - When  #when\n  - Share  #share",
  );
  expect(await call("outline")).toContain(`- ${origin}/guide/  (2 pages)\n- ${origin}/about  About`);
  expect(await call("outline", { url: `${origin}/guide/` })).toContain(`- ${origin}/guide/long  Long`);
  expect(await call("search", { query: "unicorns" })).toContain("No page matches");
  expect(log).toEqual([]);
});

test("the parts of a long reply are within the limit, and add up to the page", async () => {
  const { db, call } = await served();
  const parts = [];
  for (let offset = 0; offset >= 0; ) {
    const text = await call("read", { url: "/guide/long", offset });
    expect(text.length).toBeLessThanOrEqual(20_000);
    const [notice = "", next = -1] = /\n\[Cut .*"offset": (\d+)\.\]$/.exec(text) ?? [];
    parts.push(text.slice(0, text.length - notice.length));
    offset = Number(next);
  }
  const site = await openCrawl(db);
  const page = await site.page("/guide/long").finally(() => site.close());
  expect([parts.length, parts.join("")]).toEqual([3, `Title: Long\nURL: ${page.url}\n\n${page.markdown()}`]);
});

test("a wrong argument is a tool error that says what to send", async () => {
  const { origin, db, log, refuse } = await served();
  for (const [tool, given, remedy] of [
    ["search", {}, "Send a question"],
    ["search", { query: " " }, "Send a question"],
    ["search", { query: "key", limit: 0 }, "Send a whole number from 1 to 50"],
    ["search", { query: "key", limit: "few" }, "Send a whole number from 1 to 50"],
    ["search", { query: "key", site: "a" }, "Send only query, limit, offset"],
    ["read", { url: 5 }, "Send a URL"],
    ["read", { url: `${origin}/other` }, "Send a URL that search or outline returned"],
    ["read", { url: `file://${db}` }, "Send a URL that search or outline returned"],
    ["read", { url: "/guide/keys#none" }, "Call outline"],
    ["read", { url: "/about", offset: 999 }, "Send a smaller offset"],
    ["outline", { url: "/other/" }, "Send a URL that search or outline returned"],
  ]) {
    expect(await refuse(tool, given)).toContain(remedy);
  }
  expect(log).toEqual([]);
});

test("the server picks up a refresh, and outlives a file that is away for a while", async () => {
  const pages = { ...PAGES };
  const { db, store, call, refuse } = await served(pages);
  expect(await call("search", { query: "kettles" })).toContain("/about");
  pages["/about"] = "<title>About</title><p>We sell teapots.";
  await store({ refresh: true });
  expect(await call("search", { query: "kettles" })).toContain("No page matches");
  renameSync(db, `${db}.away`);
  expect(await refuse("read", { url: "/about" })).toContain("There is no crawl at site.db");
  renameSync(`${db}.away`, db);
  expect(await call("read", { url: "/about" })).toContain("teapots");
});

test("the pages of two folders with the same file names are told apart", async () => {
  const cwd = scratch();
  for (const name of ["apples", "pears"]) {
    mkdirSync(join(cwd, name));
    writeFileSync(join(cwd, name, "index.html"), `<title>Fruit</title><p>We grow ${name}.`);
    (await crawl(join(cwd, name), { content: true, db: join(cwd, `${name}.db`) })).close();
  }
  const { call } = await serveFiles(cwd, "apples.db", "pears.db");
  for (const name of ["apples", "pears"]) {
    const [, url] = (await call("search", { query: `Who grows ${name}?` })).split("\n");
    expect(await call("read", { url })).toContain(`We grow ${name}.`);
  }
});

test("the command refuses a file that it cannot serve, and ends with its input", async () => {
  const [{ origin }, cwd] = [await serveChanging(PAGES), scratch()];
  const run = (...args) => sitetrie(args, { cwd, input: "" });
  await run(origin, "--db", "links.db");
  await run(origin, "--content", "--db", "site.db");
  expect(await run("mcp", "site.db", "links.db")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/links.db.*--content/),
  });
  expect(await run("mcp", "none.db")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no crawl at none.db"),
  });
  expect(await run("mcp", "site.db")).toEqual({ code: 0, stdout: "", stderr: "" });
});

test("only the server loads the SDK and the stemmer", async () => {
  const [{ origin }, cwd] = [await serveChanging(PAGES), scratch()];
  const spy = `process.on("exit", () => console.error(Object.keys(require.cache).join("\\n")))`;
  writeFileSync(join(cwd, "spy.cjs"), spy);
  async function loaded(...args) {
    const { stderr } = await start(process.execPath, ["-r", "./spy.cjs", BIN, ...args], { cwd, input: "" });
    return ["@modelcontextprotocol", "zod", "porter2"].filter((name) => stderr.includes(name));
  }
  expect(await loaded(origin, "--content", "--db", "site.db")).toEqual([]);
  expect(await loaded("mcp", "site.db")).toHaveLength(3);
});
