import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { parseLines, ROOT, scratch, serve, sitetrie, start } from "../support/site.js";

const DOCS = "/usr/share/doc/python3.11/html";
const NGINX = "/usr/sbin/nginx";
const skip = !(existsSync(DOCS) && existsSync(NGINX)) && process.env.CI !== "true";

/** Serves `home`/html until the test ends. `downloads()` returns the paths that got a 200 since its last call. */
async function nginx(home) {
  const { origin, port, close } = await serve({});
  close();
  const [conf, log] = [join(home, "nginx.conf"), join(home, "access.log")];
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${home};`);
  writeFileSync(
    conf,
    `daemon off; master_process off; pid ${home}/pid; events {}
    http {
      include /etc/nginx/mime.types; gzip on; ${temporary.join(" ")}
      log_format brief '$status $uri'; access_log ${log} brief;
      server { listen 127.0.0.1:${port}; root ${home}/html; }
    }`,
  );
  start(NGINX, ["-e", join(home, "error.log"), "-c", conf]);
  await vi.waitFor(() => fetch(origin, { method: "HEAD" }), { timeout: 20_000 });
  function downloads() {
    const paths = readFileSync(log, "utf8").match(/(?<=^200 ).*/gm);
    writeFileSync(log, "");
    return paths.sort();
  }
  return { origin, downloads };
}

test("the Python docs behind nginx are refreshed and compared", async (context) => {
  context.skip(skip, "It needs Debian's nginx-light and python3.11-doc.");
  const folder = scratch();
  const [root, old, db] = ["html", "old.db", "site.db"].map((name) => join(folder, name));
  execFileSync("cp", ["-rL", DOCS, root]);
  const edit = (path, change) => writeFileSync(join(root, path), change(readFileSync(join(root, path), "utf8")));
  const link = (href) => (html) => html.replace("</body>", `<a href="${href}">more</a></body>`);
  // Every page of the docs is linked from several indexes, so the page that will be removed is added first.
  writeFileSync(join(root, "leaving.html"), "<title>Leaving</title>");
  edit("faq/gui.html", link("../leaving.html"));

  const { origin, downloads } = await nginx(folder);
  const run = (...flags) => sitetrie([`${origin}/index.html`, "-f", "jsonl", ...flags]);
  const earlier = parseLines((await run("--db", db)).stdout);
  execFileSync("cp", [db, old]);
  edit("faq/gui.html", (html) => html.replace('<a href="../leaving.html">more</a>', ""));
  edit("library/os.html", link("new.html"));
  edit("glossary.html", (html) => `${html}<!-- a word -->`);
  writeFileSync(join(root, "library/new.html"), '<a href="newer.html">on</a>');
  writeFileSync(join(root, "library/newer.html"), "<title>Newer</title>");
  for (const path of ["leaving.html", "library/turtle.html"]) rmSync(join(root, path));
  downloads();

  const refreshed = await run("--db", db, "--refresh");
  expect(downloads()).toEqual([
    ...["/faq/gui.html", "/glossary.html"],
    ...["/library/new.html", "/library/newer.html", "/library/os.html"],
  ]);
  expect(refreshed.stderr).toMatch(/\(5\d\d unchanged, 4 changed, 2 new, 1 gone\)/);
  expect(refreshed.stdout === (await run()).stdout).toBe(true);

  const diff = await sitetrie(["diff", old, db, "-f", "jsonl"]);
  const changes = parseLines(diff.stdout);
  expect(diff.code).toBe(1);
  expect(changes.map(({ change, url }) => `${change} ${url.slice(origin.length)}`)).toEqual([
    "broken /library/turtle.html",
    "removed /leaving.html",
    "added /library/new.html",
    "added /library/newer.html",
  ]);
  const linkers = earlier.filter(({ links }) => links.includes(changes[0].url)).map(({ url }) => url);
  expect(changes[0].linkedFrom.sort()).toEqual(linkers.sort());
});

test("check finds the faults planted in the Python docs and nothing else, as a folder and behind nginx", async (context) => {
  context.skip(skip, "It needs Debian's nginx-light and python3.11-doc.");
  const cwd = scratch();
  execFileSync("cp", ["-rL", DOCS, join(cwd, "html")]);
  const check = async (...args) => parseLines((await sitetrie(["check", ...args, "-f", "jsonl"], { cwd })).stdout);
  const pathOf = (url) => decodeURI(new URL(url).pathname).replace(/\/$/, "/index.html").slice(1);
  const keys = (faults) =>
    faults.map(({ file, page, line, column, path, url, fragment }) => {
      const position = `${file?.replace(/^html\//, "") ?? pathOf(page)}:${line}:${column}`;
      return `${position} ${path ?? pathOf(url)}#${fragment ?? ""}`;
    });

  const before = new Set(keys(await check("html")));
  const planting = [join(ROOT, "scripts/plant-faults.js"), "html", process.env.SITETRIE_SEED ?? "1"];
  const planted = parseLines((await start(process.execPath, planting, { cwd })).stdout);
  const kinds = planted.map(({ problem, path }) => `${problem} ${path.endsWith(".html") ? "page" : "image"}`);
  expect(new Set(kinds)).toEqual(new Set(["broken page", "broken image", "fragment page"]));

  const after = await check("html");
  // A page whose name changed case has its old faults under a new name.
  const known = new Set([...before].map((key) => key.toLowerCase()));
  const fresh = keys(after).filter((key) => !known.has(key.toLowerCase()));
  expect(fresh.sort()).toEqual(keys(planted).sort());

  const { origin } = await nginx(cwd);
  expect(keys(await check(`${origin}/`))).toEqual(keys(after.filter(({ orphan }) => !orphan)));
}, 180_000);
