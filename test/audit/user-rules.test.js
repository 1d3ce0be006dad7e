import { readFileSync } from "node:fs";
import { join } from "node:path";
import { audit } from "sitetrie";
import { expect, onTestFinished, test } from "vitest";
import { audited, NOINDEX, page } from "../support/audit.js";
import { folder } from "../support/check.js";
import { parseLines, sitetrie } from "../support/site.js";

const HEAD = `<meta property="og:type" content="product"><meta property="og:type" content="other">
<script type="application/ld+json">{"@graph": [{"@type": ["Product", "Thing"]}, {"@type": "Offer"}]}</script>`;
const SITE = {
  "index.html": page("home", { links: ["tea.html", "cup.html"] }),
  "tea.html": page("tea", { head: HEAD, body: '<b class="price">4</b>', links: ["/"] }),
  "cup.html": page("cup", { head: HEAD + NOINDEX }),
};
const noPrice = {
  name: "no-price",
  severity: "error",
  remedy: "Add the price.",
  check: ({ jsonLdTypes, fields }) =>
    jsonLdTypes?.includes("Product") && !fields.price && "a <product> without a price",
};
const extract = { price: ".price" };
const moduleOf = (rule) => `export default [{ ...${JSON.stringify(rule)}, check: ${rule.check} }];`;

test("a rule gets the record of each page, with its facts, fields and links", async () => {
  const seen = [];
  const { found } = await audited(folder(SITE), {
    extract,
    rules: [noPrice, { ...noPrice, name: "spy", check: (one) => void seen.push(one) }],
  });
  expect(found).toMatchObject([
    { rule: "no-price", severity: "error", note: "a <product> without a price", page: expect.stringMatching(/cup/) },
  ]);
  expect(seen.map(({ title }) => title)).toEqual(["Title home", "Title tea", "Title cup"]);
  expect(seen[1]).toMatchObject({
    openGraph: { type: "product" },
    jsonLdTypes: ["Product", "Thing", "Offer"],
    fields: { price: "4" },
    links: [seen[0].url],
    linkFacts: [{ element: "a", text: "link" }],
  });
});

test("site.audit() takes rules, and its filters know those of the call that made the site", async () => {
  const site = await audit(folder(SITE), { extract, rules: noPrice });
  onTestFinished(() => site.close());
  expect(site.audit().summary()).toMatchObject({ verdict: "failed", rules: { "no-price": 1 } });
  expect(site.audit({ skipRule: "no-price" }).summary().verdict).toBe("clean");
  const rules = { ...noPrice, name: "all", severity: "notice", check: () => "seen" };
  expect(site.audit({ rules }).summary()).toMatchObject({ verdict: "clean", rules: { all: 3 } });
  expect(site.audit({ rules, failOn: "all" }).summary().verdict).toBe("failed");
  for (const format of ["text", "jsonl", "csv", "junit", "sarif", "github"])
    expect([...site.audit().format(format)].join(""), format).toContain("without a price");
});

test("--rules works with a crawl, a crawl file, export and a baseline, and is never overwritten", async () => {
  const cwd = folder({ "rules.mjs": moduleOf(noPrice), "config.json": '{"rules": "rules.mjs"}' });
  const run = (...args) => sitetrie([...args, "--rules", "rules.mjs"], { cwd });
  expect(
    (await run("audit", folder(SITE), "--extract", "price=.price", "--db", "site.db", "-o", "known.jsonl")).code,
  ).toBe(1);
  const known = readFileSync(join(cwd, "known.jsonl"), "utf8");
  expect(parseLines(known).filter(({ rule }) => rule === "no-price")).toHaveLength(1);
  expect((await run("export", "site.db", "-f", "jsonl")).stdout).toBe(known);
  expect(await run("audit", "site.db", "--baseline", "known.jsonl", "-f", "jsonl")).toMatchObject({
    code: 0,
    stdout: "",
  });
  expect((await run("audit", "site.db", "-f", "text", "-o", "rules.mjs")).stderr).toContain("the file of --rules");
  const configured = await sitetrie(["audit", "site.db", "--config", "config.json"], { cwd });
  expect(configured).toMatchObject({ code: 2, stderr: expect.stringContaining("Use --rules FILE") });
});

test.each([
  [{ check: (one) => one.no.such }, /^The rule no-price failed on https:\S+ : Cannot read/],
  [{ check: async () => Promise.reject(new Error("late")) }, /no-price must return .* Remove its async/],
  [{ check: () => true }, /no-price must return a note/],
  [{ check: undefined }, /no-price needs a function/],
  [{ severity: "fatal" }, /no-price needs a severity/],
  [{ remedy: undefined }, /no-price needs a remedy/],
  [{ name: "a, b" }, /with a name of letters/],
  [{ name: "orphan" }, /orphan is taken/],
])("a faulty rule stops the audit: %#", async (change, message) => {
  const error = await audit(folder(SITE), { rules: [{ ...noPrice, ...change }] }).catch((thrown) => thrown);
  expect(error).toMatchObject({ code: "BAD_RULE", message: expect.stringMatching(message) });
});

test("a file that gives no rules is named, with the cause", async () => {
  const root = folder({ "none.mjs": "export const a = 1;", "broken.mjs": "export default [", "late.mjs": "await 0;" });
  const causes = {
    none: /exports no rule/,
    broken: /cannot be loaded/,
    late: /top-level await/,
    absent: /absent.mjs cannot/,
  };
  for (const [name, cause] of Object.entries(causes))
    await expect(audit(folder(SITE), { rules: join(root, `${name}.mjs`) })).rejects.toThrow(cause);
});
