import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { floodDetector } from "../../dist/url/flood.js";
import { records, serve } from "../support/site.js";

const token = (i) => createHash("md5").update(String(i)).digest("hex");
const day = (i, from = Date.now()) => new Date(from + i * 86_400_000).toISOString().slice(0, 10);
const month = (i) => day(i * 31).split("-");
const FILTERS = ["color=red", "color=blue", "size=s", "size=m", "brand=a", "brand=b", "sale=1", "new=1", "fit=x"];
const subset = (list, i) => list.filter((_, bit) => (i >> bit) & 1);

function notesOn(path, amount) {
  const notes = [];
  const watch = floodDetector(
    (note) => notes.push(note),
    () => false,
  );
  for (const page of ["/", "/a", "/b", "/c", "/watch"]) watch(`http://h${page}`);
  for (let i = 0; i < amount; i++) watch(`http://h${path(i)}`);
  return notes;
}

test.each([
  ["--ignore-param PHPSESSID", (i) => `/page${i % 20}?PHPSESSID=${token(i)}`],
  ["--ignore-param sid", (i) => `/topic?t=${i % 20}&sid=${token(i)}`],
  ["--ignore-param utm_source --ignore-param fbclid", (i) => `/a?utm_source=s${i}&fbclid=${token(i)}`],
  ["--ignore-param zx", (i) => `/page${i % 20}?zx=${token(i)}`],
  ["--ignore-param visit", (i) => `/${"abc"[i % 3]}?visit=${i}`],
  ["--ignore-param ref", (i) => `/a?ref=${i}`],
  ["--ignore-param next", (i) => `/login?next=${encodeURIComponent(`/signup?next=${encodeURIComponent(`/p${i}`)}`)}`],
  ["--exclude '**;jsessionid=**'", (i) => `/a;jsessionid=${token(i)}`],
  ["--exclude '/events/*/*/'", (i) => `/events/${month(i)[0]}/${month(i)[1]}/`],
  ["--exclude '/calendar/*-*-*'", (i) => `/calendar/${day(i)}`],
  ["--exclude '/whats-on?*date=*'", (i) => `/whats-on?view=week&date=${day(-i * 70)}`],
  ["--exclude '/e.php?*year=*'", (i) => `/e.php?month=${month(i)[1]}&year=${month(i)[0]}`],
  ["--exclude '/calendar?*'", (i) => `/calendar?m=${i}`],
  ["--exclude '/shop?*&*'", (i) => `/shop?${subset(FILTERS, i + 1).join("&")}`],
  ["--exclude '/c/*?*,*'", (i) => `/c/${"xy"[i % 2]}?f=${subset([..."abcdefghi"], i + 1).join(",")}`],
])("suggests %s, once", (remedy, path) => {
  expect(notesOn(path, 500).map((note) => note.split("add ")[1])).toEqual([remedy]);
});

test.each([
  ["numbered pages", (i) => `/p/${i}`],
  ["a grid of numbers", (i) => `/c/${Math.floor(i / 5)}/${(i % 5) + 1}`],
  ["pages by id", (i) => `/?p=${i}`],
  ["several kinds of page by id", (i) => `/${["item", "user", "story"][i % 3]}?id=${i}`],
  ["stories by sid", (i) => `/article.php?sid=${i}`],
  ["videos by token", (i) => `/video?v=${token(i)}`],
  ["paged lists", (i) => `/list?cat=${i % 50}&page=${Math.floor(i / 50)}`],
  ["translations", (i) => `/doc${Math.floor(i / 4)}${["", "?lang=de", "?lang=fr", "?lang=es"][i % 4]}`],
  ["versioned assets", (i) => `/asset${i}.css?v=20240101abc`],
  ["a login link on each page", (i) => `/login?next=${encodeURIComponent(`/list?page=${i}`)}`],
  ["a CMS", (i) => `/index.php?option=com_content&view=article&id=${i}`],
  ["a daily archive", (i) => `/news/${day(-(i % 9000)).replaceAll("-", "/")}/`],
  ["ids that look like months", (i) => `/item/${200_000 + i}`],
])("reports no flood for %s", (_name, path) => {
  expect(notesOn(path, 20_000)).toEqual([]);
});

test("quotes text from the site so that the user's shell cannot run it", () => {
  const [note] = notesOn((i) => `/x';$(id)'/calendar/${day(i)}`, 200);
  expect(note.split("add ")[1]).toBe("--exclude '/x*;$(id)*/calendar/*-*-*'");
});

async function notesOfCrawl(site, options) {
  const notes = [];
  const nodes = await records(site.origin, { maxPages: 400, ...options, onNote: (note) => notes.push(note) });
  return { notes, ended: !nodes.some(({ reason }) => reason === "limit") };
}

test.each([
  ["a soft 404", () => ["about/", "blog/", "shop/cart/", "team/index.html"], "exclude"],
  [
    "nested in the parameter next",
    (path) => ["/login", "/signup"].map((to) => `${to}?next=${encodeURIComponent(path)}`),
    "ignoreParam",
  ],
])("names the flood of %s, and its remedy ends the crawl", async (cause, linksOf, option) => {
  const site = await serve(linksOf);
  const { notes, ended } = await notesOfCrawl(site);
  expect([notes, ended]).toEqual([[expect.stringContaining(cause)], false]);
  const value = notes[0].split(" ").at(-1).replaceAll("'", "");
  expect(await notesOfCrawl(site, { [option]: value })).toEqual({ notes: [], ended: true });
});

test("reports no flood for many folders that each hold one of the same name", () => {
  const notes = [];
  const watch = floodDetector(
    (note) => notes.push(note),
    (url) => /^http:..h(.p\d+)\1.$/.test(url),
  );
  for (let i = 0; i < 2000; i++) for (const path of [`/p${i}/`, `/p${i}/p${i}/`]) watch(`http://h${path}`);
  expect(notes).toEqual([]);
});
