import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scripted, withBrowser } from "../support/render.js";
import { scratch, serve, sitetrie } from "../support/site.js";

const line = (name, { domain = "127.0.0.1", path = "/", secure = "FALSE", expires = 0 } = {}) =>
  `${domain}\tFALSE\t${path}\t${secure}\t${expires}\t${name}\thunter2\n`;
const stateOf = (...cookies) =>
  JSON.stringify({
    cookies: cookies.map((cookie) => ({ value: "hunter2", domain: "127.0.0.1", path: "/", expires: -1, ...cookie })),
    origins: [],
  });

async function run(text, ...flags) {
  const cookies = {};
  const recording = (name, routes) => (path, request) => {
    cookies[name + path] = request.headers.cookie;
    return routes[path];
  };
  const other = await serve(recording("other", { "/": "" }), { address: "127.0.0.2" });
  const { origin } = await serve(recording("", { "/": ["/admin/a", "/logout", other.origin], "/admin/a": "" }));
  const cwd = scratch();
  writeFileSync(join(cwd, "cookies"), text);
  return { cookies, cwd, ...(await sitetrie([origin, "--cookie-file", "cookies", "--external", ...flags], { cwd })) };
}

const NETSCAPE = `# Netscape HTTP Cookie File\n\n#HttpOnly_${line("id")}${line("admin", { path: "/admin" })}${line("old", { expires: 1 })}${line("away", { domain: "127.0.0.2" })}`;
const STATE = stateOf(
  { name: "id" },
  { name: "admin", path: "/admin" },
  { name: "old", expires: 1 },
  { name: "away", domain: "127.0.0.2" },
);

test.each([
  ["a cookies.txt", NETSCAPE],
  ["a cookies.txt from Windows", Buffer.from(`\ufeff${NETSCAPE.replaceAll("\n", "\r\n")}`, "utf16le")],
  ["a storage state", STATE],
])("%s logs in to the site, and to no other", async (_, text) => {
  const { code, cookies, cwd } = await run(text, "--db", "site.db");
  expect(code).toBe(0);
  expect(cookies).toMatchObject({ "/": "id=hunter2", "/admin/a": "admin=hunter2; id=hunter2", "other/": undefined });
  expect(cookies).not.toHaveProperty("/logout");
  expect(readFileSync(join(cwd, "site.db"), "latin1")).not.toContain("hunter2");
});

test.each([
  ["has spaces for tabs", line("id").replaceAll("\t", " "), /line 1.*separated by tabs/],
  ["is cut off", STATE.slice(0, 60), /not valid JSON/],
  ["is other JSON", '{"token":"hunter2"}', /no array named "cookies"/],
  ["is for another site", line("id", { domain: "a.test" }), /no cookie/],
  ["has only expired cookies", line("id", { expires: 1 }), /expired/],
  ["is empty", "", /no cookie|empty/],
])("a file that %s is refused, without showing a value", async (_, text, message) => {
  const { code, stderr, cookies } = await run(text);
  expect({ code, stderr, cookies }).toEqual({ code: 2, stderr: expect.stringMatching(message), cookies: {} });
  expect(stderr).not.toContain("hunter2");
});

withBrowser("with --render", () => {
  test("a script's request gets the cookies of its own path", async () => {
    let sent;
    const { origin } = await serve((path, { headers }) => {
      if (path === "/api/user") sent = headers.cookie;
      return path === "/" ? scripted('fetch("/api/user")') : undefined;
    });
    const file = join(scratch(), "cookies.txt");
    writeFileSync(file, line("id") + line("api", { path: "/api" }) + line("admin", { path: "/admin" }));
    await sitetrie([origin, "--cookie-file", file, "--render", "--settle", "60s"]);
    expect(sent).toBe("api=hunter2; id=hunter2");
  });
});
