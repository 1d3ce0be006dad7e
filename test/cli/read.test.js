import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { read } from "sitetrie";
import { expect, test } from "vitest";
import { asPdf, column, pdf, typed } from "../support/pdf.js";
import { scripted, withBrowser } from "../support/render.js";
import { redirect, scratch, serve, sitetrie } from "../support/site.js";

const GUIDE = `<nav><a href=/menu>Menu</a></nav><main><h1>Guide</h1><p>Start with <a href=other.html>this page</a>, and go on.
  <h2 id=install>Install</h2><p>Run it.<h3 id=linux>Linux</h3><p>Use apt.<h2>Next steps</h2><p>Rest.</main>
  <footer><h2 id=legal>Legal</h2><p>None.</footer>`;
const INSTALL = "## Install\n\nRun it.\n\n### Linux\n\nUse apt.\n";

test("prints a page's content with one request for it, and leaves no file", async () => {
  const [site, cwd] = [await serve({ "/guide": GUIDE }), scratch()];
  const stdout = `# Guide\n\nStart with [this page](${site.origin}/other.html), and go on.\n\n${INSTALL}\n## Next steps\n\nRest.\n`;
  const result = await sitetrie(["read", `${site.origin}/guide`], { cwd, env: { TMPDIR: cwd } });
  expect(result).toEqual({ code: 0, stdout, stderr: "" });
  expect(site.log).toEqual(["/guide"]);
  expect(readdirSync(cwd).filter((name) => !/cache/.test(name))).toEqual([]);
});

test("a fragment selects a section and its subsections, through redirects and stubs", async () => {
  const stub = '<meta http-equiv=refresh content="0; url=/guide"><a href=/menu></a>';
  const { origin, log } = await serve({ "/old": redirect("/stub"), "/stub": stub, "/guide": GUIDE });
  expect(await read(`${origin}/old#install`)).toBe(INSTALL);
  expect(log).not.toContain("/menu");
  expect(await read(`${origin}/guide#next-steps`)).toBe("## Next steps\n\nRest.\n");
  expect(await read(`${origin}/guide#legal`)).toBe("## Legal\n\nNone.\n");
  const { code, stdout, stderr } = await sitetrie(["read", `${origin}/guide#setup`]);
  expect([code, stdout]).toEqual([2, ""]);
  expect(stderr).toMatch(/has no #setup.*#install #linux/);
});

test("reads files, and a page of a PDF", async () => {
  const folder = scratch();
  const manual = pdf([column(["Bleed the radiators."]), column(["Descale the kettle."])]);
  const files = { "c# guide.html": GUIDE, "a.md": "# A\n\n## B c\n\nText\n", "m.pdf": manual };
  for (const [name, body] of Object.entries(files)) writeFileSync(join(folder, name), body);
  expect(await read(join(folder, "c# guide.html"))).toContain(`(${pathToFileURL(folder)}/other.html)`);
  expect(await read(join(folder, "c# guide.html#install"))).toBe(INSTALL);
  expect(await read(`${pathToFileURL(folder)}/a.md#b-c`)).toBe("## B c\n\nText\n");
  const { origin } = await serve({ "/m": asPdf(manual) });
  for (const target of [join(folder, "m.pdf"), `${origin}/m`])
    expect(await read(`${target}#page=2&zoom=50`)).toBe("# Page 2\n\nDescale the kettle.\n");
  await expect(read(join(folder, "absent.html"))).rejects.toMatchObject({ code: "BAD_FILE" });
});

test("sends a login to the page's host, and not to one that it redirects to", async () => {
  const echo = (_, request) => `<p>Token: ${request.headers.authorization}`;
  const other = await serve({ "/": echo }, { address: "127.0.0.2" });
  const { origin } = await serve({ "/": echo, "/away": redirect(other.origin) });
  const header = "Authorization: abc";
  expect(await read(origin, { header })).toBe("Token: abc\n");
  expect(await read(`${origin}/away`, { header })).toBe("Token: undefined\n");
});

test.each([
  ["/absent", /Cannot read .* 404/],
  ["/members", /login page/],
  ["/app", /no text.*--render/],
  ["/app#/guide", /--render/],
  ["/image", /image\/png/],
  ["/damaged", /damaged/],
  ["/loop", /loop/],
])("%s is an error that names its cause", async (path, message) => {
  const { origin } = await serve({
    "/members": redirect("/login"),
    "/login": "<h1>Log in</h1><form><input name=user><input type=password name=password></form>",
    "/app": "<div id=root></div><script src=app.js></script>",
    "/image": typed("image/png", "PNG"),
    "/damaged": asPdf("%PDF-1.4 and no more"),
    "/loop": redirect("/loop"),
  });
  await expect(read(origin + path)).rejects.toThrow(message);
});

withBrowser("read --render", () => {
  test("reads what scripts write, also for a route in the fragment", async () => {
    const code = `document.body.innerHTML = "<h1>App</h1><h2 id=at>At</h2><p>Route " + location.hash.slice(2, 7)`;
    const { origin } = await serve({ "/": scripted(code) });
    expect(await read(`${origin}/#at`, { render: true })).toBe("## At\n\nRoute\n");
    expect(await read(`${origin}/#/guide?id=at`, { render: true })).toBe("## At\n\nRoute guide\n");
  });
});
