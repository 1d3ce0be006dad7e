import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crawl } from "sitetrie";
import { describe, expect, test, vi } from "vitest";
import { rendered, scripted, withBrowser } from "../support/render.js";
import { anchors, parseLines, ROOT, scratch, serve, sitetrie, start } from "../support/site.js";

const hasProc = existsSync("/proc/self/cmdline");

/** Returns the processes of a command whose TMPDIR was `folder`: those with it in their arguments, and their groups. */
function processesOf(folder) {
  const all = readdirSync("/proc").flatMap((pid) => {
    try {
      const [line, stat] = ["cmdline", "stat"].map((name) => readFileSync(`/proc/${pid}/${name}`, "utf8"));
      return [{ pid: Number(pid), line, group: Number(stat.split(") ").pop().split(" ")[2]) }];
    } catch {
      return [];
    }
  });
  const named = new Set(all.filter(({ line }) => line.includes(folder)).map(({ pid }) => pid));
  return all.filter(({ pid, group }) => named.has(pid) || named.has(group));
}

const leftBehind = (folder) => [...processesOf(folder), ...readdirSync(folder)];
const isMain = ({ line }) => line.includes("--remote-debugging-pipe") && !/supervisor\.js|--type=/.test(line);

describe("without a browser", () => {
  test("a crawl says how to get one, before any request", async () => {
    const site = await serve({ "/": [] });
    const folder = scratch();
    const none = await sitetrie([site.origin, "--render"], { env: { PATH: folder } });
    if (process.platform === "linux")
      expect([none.code, none.stderr]).toEqual([3, expect.stringMatching(/apt.*--browser/)]);
    const wrong = await sitetrie([site.origin, "--render", "--browser", folder]);
    expect([wrong.code, wrong.stderr]).toEqual([2, expect.stringContaining("is not an executable file")]);

    const browser = join(folder, "browser");
    for (const [output, remedy] of [
      ["libnss3.so: cannot open", /libnss3.*--browser/],
      ["FATAL No usable sandbox!", /--no-sandbox/],
    ]) {
      writeFileSync(browser, `#!/bin/sh\necho '${output}' >&2\nexit 1\n`, { mode: 0o755 });
      const failure = { code: "NO_BROWSER", message: expect.stringMatching(remedy) };
      await expect(crawl(site.origin, { render: true, browser })).rejects.toMatchObject(failure);
    }
    expect(site.log).toEqual([]);
  });

  test("render is refused together with a source", async () => {
    await expect(crawl("http://a.test/", { source: {}, render: true })).rejects.toMatchObject({ code: "BAD_OPTION" });
  });

  test("--render is suggested only for a start page that has scripts and no links", async () => {
    const pages = { "/": { status: 302, headers: { location: "/app" } }, "/app": scripted(""), "/empty": "<p>" };
    const site = await serve({ ...pages, "/linked": scripted("", anchors("/app")) });
    const suggests = async (path) => (await sitetrie([site.origin + path])).stderr.includes("--render");
    expect(await Promise.all(["/", "/empty", "/linked"].map(suggests))).toEqual([true, false, false]);
  });
});

withBrowser("the browser", () => {
  test("marks only a page that hangs as broken, and dismisses dialogs", async () => {
    const site = await serve({
      "/": ["/hang", "/dialogs", "/closes"],
      "/hang": scripted("for (;;);"),
      "/dialogs": scripted('alert(1); confirm(2); prompt(3); print(); onbeforeunload = () => "stay"; link("/after")'),
      "/closes": scripted('link("/after"); close()'),
      "/after": scripted('link("/last")'),
    });
    const { nodes, notes } = await rendered(site.origin, { timeout: "5s" });
    expect(nodes["/hang"]).toMatchObject({ state: "broken", reason: "render", status: 200 });
    expect(["/dialogs", "/closes", "/after"].map((path) => nodes[path].links)).toEqual([
      ["/after"],
      ["/after"],
      ["/last"],
    ]);
    expect(notes).toEqual([expect.stringMatching(/\/hang.*--timeout/)]);
    expect(site.log.filter((path) => path === "/hang")).toHaveLength(1);
  });

  test.runIf(hasProc)("marks only a page that crashes its tab or the browser as broken", async () => {
    const folder = scratch();
    const killing = (which) => () => {
      for (const { pid } of processesOf(folder).filter(which)) process.kill(pid, "SIGKILL");
      return null;
    };
    const site = await serve({
      "/": ["/fatal", "/innocent"],
      "/fatal": scripted('fetch("/kill-browser")'),
      "/kill-browser": killing(isMain),
      "/innocent": scripted('setTimeout(link, 1000, "/next")'),
      // This responds only after the browser has crashed for the second time.
      "/next": () =>
        vi
          .waitUntil(() => site.log.filter((path) => path === "/kill-browser").length === 2, 60_000)
          .then(() => ["/tab"]),
      "/tab": scripted('fetch("/kill-tab")'),
      "/kill-tab": killing(({ line }) => line.includes("--type=renderer")),
    });
    const args = [site.origin, "--render", "-f", "jsonl", "--timeout", "90s"];
    const { code, stdout, stderr } = await sitetrie(args, { env: { TMPDIR: folder } });
    expect(code, stderr).toBe(0);
    expect(parseLines(stdout).map(({ state, reason }) => reason ?? state)).toEqual([
      "ok",
      "render",
      "ok",
      "ok",
      "render",
    ]);
    expect(stderr).toMatch(/fatal: the page crashed the browser.*tab: the page crashed its tab/s);
    expect(new Set(site.log).size).toBe(site.log.length - 1);
    await vi.waitFor(() => expect(leftBehind(folder)).toEqual([]), 20_000);
  });

  test("starts with a TMPDIR that is longer than the path of a socket may be", async () => {
    const folder = join(scratch(), "t".repeat(110));
    mkdirSync(folder);
    const site = await serve({ "/": scripted('link("/next")'), "/next": [] });
    const { stdout, stderr } = await sitetrie([site.origin, "--render", "-f", "list"], { env: { TMPDIR: folder } });
    expect(stdout, stderr).toBe(`${site.origin}/\n${site.origin}/next\n`);
    expect(readdirSync(folder)).toEqual([]);
  });

  test("stops when the proxy wants a login for a page's script", async () => {
    const proxy = await serve(() => ({ status: 407 }));
    const site = await serve({ "/": '<script src="http://cdn.test/app.js"></script>' });
    const run = await sitetrie([site.origin, "--render"], { env: { HTTP_PROXY: proxy.origin, NO_PROXY: "127.0.0.1" } });
    expect(run).toMatchObject({ code: 3, stderr: expect.stringContaining("requires a login (407 for cdn.test)") });
  });

  test.runIf(hasProc).each(["SIGINT", "SIGTERM", "SIGKILL"])(
    "leaves no process and no folder after %s",
    async (name) => {
      const folder = scratch();
      const site = await serve({
        "/": scripted('navigator.x = new Worker("/begun"); setTimeout(() => { for (;;); }, 500)'),
      });
      const run = sitetrie([site.origin, "--render"], { env: { TMPDIR: folder }, detached: true });
      await vi.waitUntil(() => site.log.includes("/begun"), 60_000);
      const { line } = processesOf(folder).find(isMain);
      expect(line.includes("--no-sandbox")).toBe(process.getuid() === 0);
      // The signal goes to the whole process group, as it does from a terminal.
      process.kill(-run.child.pid, name);
      expect((await run).code).toBe(name === "SIGKILL" ? name : 130);
      if (name !== "SIGKILL") expect(readdirSync(folder)).toEqual([]);
      await vi.waitFor(() => expect(leftBehind(folder)).toEqual([]), 20_000);
    },
  );

  test("is run by the library without signal handlers or handles left open", async () => {
    const site = await serve({
      "/": scripted('link("/next")'),
      "/next": [],
      "/stuck": scripted('import("/lost.js"); fetch("/never")'),
      "/never": () => null,
    });
    const program = `
      import { crawl } from "sitetrie";
      const handlers = new Set();
      process.on("newListener", (name) => /^SIG/.test(name) && handlers.add(name));
      for (const render of [false, true]) {
        const site = await crawl("${site.origin}", { render });
        console.log(site.size, handlers.size);
        site.close();
      }
      const controller = new AbortController();
      const options = { render: true, signal: controller.signal, onNote: () => controller.abort() };
      console.log(await crawl("${site.origin}/stuck", options).catch((error) => error.name));`;
    const result = await start(process.execPath, ["--input-type=module", "-e", program], {
      cwd: ROOT,
      env: { NO_COLOR: "1" },
    });
    expect(result).toEqual({ code: 0, stdout: "1 0\n2 0\nAbortError\n", stderr: "" });
  });
});
