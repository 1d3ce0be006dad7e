// Which failed requests of a rendered page mean that it was not read.
import { expect, test } from "vitest";
import { obstaclesOf } from "../support/obstacles.js";
import { scripted, withBrowser } from "../support/render.js";
import { anchors, serve } from "../support/site.js";

const HOME = anchors("/");
const loads = (url, html) => scripted(`fetch("${url}").catch(() => {})`, html);

async function obstaclesAmong(pages, options) {
  let flaky = 0;
  const site = await serve({
    "/": Object.keys(pages),
    ...pages,
    "/api/down": { status: 500 },
    "/api/events": { status: 500 },
    "/api/me": { status: 401 },
    "/api/flaky": () => (flaky++ === 0 ? { status: 502 } : ""),
    "/api/bot": { status: 202, headers: { "x-amzn-waf-action": "challenge" } },
    "/api/reset": (_path, request) => void request.socket.destroy() ?? null,
    "/api/open": () => null,
  });
  return obstaclesOf(site.origin, { render: true, settle: "60s", retries: 1, depth: 1, ...options });
}

const allData = (pages) => Object.fromEntries(Object.keys(pages).map((path) => [path, "data"]));

withBrowser("a rendered page", () => {
  test("lacks data if its own site fails, or if anything fails and it has no link", async () => {
    const other = `http://localhost:${(await serve(() => ({ status: 500 }))).port}`;
    const lacking = {
      "/5xx": loads("/api/down", HOME),
      "/challenge": loads("/api/bot", HOME),
      "/reset": loads("/api/reset", HOME),
      "/module": `${HOME}<script type=module src=/api/down></script>`,
      "/4xx-no-link": loads("/api/me", anchors("#top")),
      "/elsewhere-no-link": loads(`${other}/menu`),
    };
    const whole = {
      "/401": loads("/api/me", HOME),
      "/elsewhere": loads(`${other}/menu`, HOME),
      "/retried": loads("/api/flaky"),
      "/beacons": scripted(`fetch("/api/events", { method: "POST" }); fetch("${other}/g/collect").catch(() => {})`),
    };
    expect(await obstaclesAmong({ ...lacking, ...whole })).toEqual(allData(lacking));
  });

  test("lacks data if it shows only its menus after a 404, and a note names the request", async () => {
    const app = (main) => loads("/part.md", `<main><aside>${HOME}</aside><article>${main}</article></main>`);
    const lacking = { "/empty": app(""), "/loading": app("Loading…<p hidden>Done") };
    const whole = { "/text": app("Text"), "/index": app('<a href="/">Home</a>'), "/map": app("<canvas></canvas>") };
    const notes = [];
    const options = { onNote: (note) => notes.push(note) };
    expect(await obstaclesAmong({ ...lacking, ...whole }, options)).toEqual(allData(lacking));
    expect(notes.filter((note) => /shows no content.*\/part\.md/.test(note))).toHaveLength(2);
  });

  test("does not lack a request that stays open, unless it has no link and still wants it", async () => {
    const pages = {
      "/long-poll": loads("/api/open", HOME),
      "/aborted": scripted('fetch("/api/open", { signal: AbortSignal.timeout(300) }).catch(() => {})'),
      "/waiting": loads("/api/open"),
    };
    expect(await obstaclesAmong(pages, { settle: "3s" })).toEqual({ "/waiting": "data" });
  });

  test("asks for a login by what its scripts write", async () => {
    const pages = {
      "/app": scripted('fetch("/api/me").then(() => document.body.append("Please sign in."))'),
      "/article": scripted("", `<title>Login required</title>${"<p>How to get a login for the boat club.".repeat(20)}`),
    };
    expect(await obstaclesAmong(pages, { header: ["Cookie: sid=1"] })).toEqual({ "/app": "login" });
  });
});
