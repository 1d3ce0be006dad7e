import { check } from "sitetrie";
import { expect, test } from "vitest";
import { anchors, joined, redirect, serve } from "../support/site.js";

async function checked(routes, links = ["/old"]) {
  const { origin } = await serve({ "/": anchors(...links), ...routes });
  const site = await check(origin);
  const found = [...site.findings()].map(({ problem, url }) => `${problem} ${url.slice(origin.length)}`);
  const [text, sitemap] = [await joined(site.findings().format("text")), await joined(site.format("sitemap"))];
  site.close();
  return { found, text, sitemap };
}

test.each([
  ["/404.html", 301, "Shop"],
  ["/de/page-not-found/", 301, "Page not found | Shop"],
  ["/sorry?from=old", 302, "404 Not Found"],
])("a link that redirects to the error page %s is broken", async (path, status, title) => {
  const { found, sitemap } = await checked({ "/old": redirect(path, status), [path]: `<title>${title}</title>` });
  expect(found).toEqual(["broken /old"]);
  expect(sitemap.match(/<loc>/g)).toHaveLength(1);
});

test.each([
  ["/404", "Shop"],
  ["/status/missing", "404 Not Found - HTTP"],
])("a link that redirects to %s, with one sign of an error page, is not checked", async (path, title) => {
  const { found, text } = await checked({ "/old": redirect(path, 301), [path]: `<title>${title}</title>` });
  expect(found).toEqual([]);
  expect(text).toContain("Not checked: 1 redirect to what may be an error page");
  expect(text).toContain("checked 0 of 1 link");
});

test.each([
  ["an article that pages link to", "/old", "/status/missing", "404 Not Found", ["/status/missing"]],
  ["a product with that number", "/old", "/mugs/404", "Blue mug", []],
  ["the error page that the link names", "/404", "/404/", "Not found", []],
])("a redirect to %s works", async (_, from, to, title, others) => {
  const { found, text } = await checked({ [from]: redirect(to), [to]: `<title>${title}</title>` }, [from, ...others]);
  expect(found).toEqual([]);
  expect(text).not.toContain("Not checked");
});
