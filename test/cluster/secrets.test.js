import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { deferred, freePort, jsonl, startBroker, startCollector, startWorker, withBroker } from "../support/cluster.js";
import { anchors, redirect, scratch, serve, until } from "../support/site.js";

const secretOf = (kind) => `s3cret-${kind}-7f1c`;

/** A text as it is, in hex, and in base64 at each of the three offsets that it can have in a longer text. */
function spellings(text) {
  const base64 = [0, 1, 2].map((offset) => btoa(" ".repeat(offset) + text).slice(4, -4));
  const hex = Buffer.from(text).toString("hex");
  return [text, hex, hex.toUpperCase(), ...base64];
}

/** Returns those of `texts` that the broker's log or snapshot holds in any spelling. */
function foundIn({ dir }, texts) {
  const files = readdirSync(dir, { recursive: true }).map((name) => join(dir, name));
  const bytes = Buffer.concat(files.filter((file) => statSync(file).isFile()).map((file) => readFileSync(file)));
  return texts.filter((text) => spellings(text).some((spelling) => bytes.includes(spelling)));
}

/** Compression would hide a text in a snapshot from the search. */
const startLoggingBroker = () => startBroker("--appendfsync", "always", "--rdbcompression", "no");

const FROM_SITE = ["cookie", "cookie-name", "wide-cookie", "link", "redirect", "robots", "title", "body", "etag"];

/** A site that gives away a secret of each kind in `FROM_SITE`. It holds back its last page until `resume` is called. */
async function secretSite() {
  const { promise, resolve } = deferred();
  const requests = [];
  const site = await serve((path, { headers }) => {
    const login = atob(headers.authorization?.replace(/^Basic /, "") ?? "");
    requests.push(JSON.stringify([path, headers, login]));
    if (path === "/robots.txt") return `User-agent: *\nDisallow: /${secretOf("robots")}`;
    if (path.startsWith("/go")) return redirect(`/last?token=${secretOf("redirect")}`);
    if (path.startsWith("/last")) return promise.then(() => "last");
    const cookies = [
      `${secretOf("cookie-name")}=${secretOf("cookie")}`,
      `id=${secretOf("wide-cookie")}; Domain=site.test`,
    ];
    return {
      headers: { "set-cookie": cookies, etag: `"${secretOf("etag")}"` },
      body: `<title>${secretOf("title")}</title>${secretOf("body")}${anchors(`/go?token=${secretOf("link")}`)}`,
    };
  });
  const reachesLastPage = () => until(() => site.log.some((path) => path.startsWith("/last")));
  return { host: `site.test:${site.port}`, requests, reachesLastPage, resume: resolve };
}

withBroker("the broker's files", () => {
  test("hold no credential of the command, no URL and nothing that the site sent", async () => {
    const [broker, site, folder] = [await startLoggingBroker(), await secretSite(), scratch()];
    const given = ["password", "start-url", "header", "host-header", "cookie-file"].map(secretOf);
    const [db, cookieFile] = [join(folder, "site.db"), join(folder, "cookies.txt")];
    writeFileSync(cookieFile, `site.test\tFALSE\t/\tFALSE\t0\tfile\t${secretOf("cookie-file")}\n`);
    await startWorker(broker.url);
    const collector = startCollector(broker, [
      `http://ann:${secretOf("password")}@${site.host}/?key=${secretOf("start-url")}`,
      ...[
        "-H",
        `X-Key: ${secretOf("header")}`,
        "--host-header",
        `http://${site.host}=X-Host: ${secretOf("host-header")}`,
      ],
      ...["--cookie-file", cookieFile, "--resolve", "site.test=127.0.0.1", "--content", "--db", db],
    ]);
    await site.reachesLastPage();
    await broker.call("SAVE");
    site.resume();
    const { code, stdout, stderr } = await collector.done;
    expect(code, stderr).toBe(0);
    const sent = [...given, ...["cookie", "cookie-name", "wide-cookie", "link", "redirect"].map(secretOf)];
    expect(sent.filter((secret) => !site.requests.join().includes(secret))).toEqual([]);
    expect(stdout).toMatch(secretOf("title"));
    // Hostnames are not sealed, so finding one shows that the search works.
    expect(foundIn(broker, ["site.test", ...given, ...FROM_SITE.map(secretOf)])).toEqual(["site.test"]);
  });

  test("hold no result of a header function, and no page that is handed to a program", async () => {
    const [broker, site] = [await startLoggingBroker(), await secretSite()];
    const pages = [];
    await startWorker(broker.url);
    const crawling = jsonl(`http://${site.host}/`, {
      cluster: broker.url,
      resolve: "site.test=127.0.0.1",
      header: () => ({ "x-key": secretOf("function") }),
      onPage: (page) => pages.push(page.html() + page.headers.etag),
    });
    await site.reachesLastPage();
    await broker.call("SAVE");
    site.resume();
    await crawling;
    expect(site.requests.at(-1)).toMatch(secretOf("function"));
    expect(pages[0]).toMatch(new RegExp(`${secretOf("body")}.*${secretOf("etag")}`));
    expect(foundIn(broker, ["site.test", ...["function", ...FROM_SITE].map(secretOf)])).toEqual(["site.test"]);
  });

  test("hold neither a worker's error nor the login of its proxy", async () => {
    const [broker, { origin }] = [await startLoggingBroker(), await serve({})];
    const proxy = `127.0.0.1:${await freePort()}`;
    await startWorker(broker.url, { env: { http_proxy: `http://ann:${secretOf("proxy")}@${proxy}` } });
    const { stderr } = await startCollector(broker, [origin, "--retries", "0", "--outage-wait", "0"]).done;
    expect(stderr).toMatch(proxy);
    expect(foundIn(broker, ["127.0.0.1", proxy, secretOf("proxy")])).toEqual(["127.0.0.1"]);
  });

  test("hold no seed of the key, and neither does the crawl file once the crawl has ended", async () => {
    const [broker, site, db] = [await startLoggingBroker(), await secretSite(), join(scratch(), "site.db")];
    await startWorker(broker.url);
    const collector = startCollector(broker, [`http://${site.host}/`, "--resolve", "site.test=127.0.0.1", "--db", db]);
    await site.reachesLastPage();
    const [, seed] = /cluster-seed([\da-f]{64})/.exec(readFileSync(db, "latin1") + readFileSync(`${db}-wal`, "latin1"));
    site.resume();
    expect((await collector.done).code).toBe(0);
    expect(readFileSync(db).includes(seed)).toBe(false);
    expect(foundIn(broker, [seed])).toEqual([]);
  });
});
