import { parse as parseCsv } from "csv-parse/sync";
import { expect, test } from "vitest";
import { withBrowser } from "../support/render.js";
import { anchors, redirect, serve, sitetrie } from "../support/site.js";

// Items 3, 4 and 13 have the same name and price. The first two share a page.
const ITEMS = Array.from({ length: 18 }, (_, id) => ({
  id,
  name: [3, 4, 13].includes(id) ? "Mug" : `Boat ${id}`,
  price: [3, 4, 13].includes(id) ? "5" : String(10 + ((id * 7) % 18)),
}));
const CARDS = {
  links: ({ id, name, price }) =>
    `<div class=card><h3><a href="/item/${id}">${name}</a></h3><p class=price>${price}</div>`,
  "text alone": ({ name, price }) => `<div class=card><h3>${name}</h3><p class=price>${price}</div>`,
};
const PAGE_SIZE = 6;

/** Each page has a button that adds the next page's items below its own, once. */
function shop(card, path, cookie) {
  const { pathname, searchParams: query } = new URL(path, "http://shop.test");
  if (pathname === "/login") return "<input type=password>";
  if (cookie !== "session=1") return redirect("/login");
  if (pathname !== "/" && pathname !== "/more") return undefined;
  const items = ITEMS.filter(({ id }) => !query.has("color") || id % 2 === 1);
  if (query.has("sort")) items.sort((one, other) => one.price - other.price);
  const page = Number(query.get("page") ?? 1);
  const cards = items.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map(card);
  if (pathname === "/more") return cards.join("");
  query.set("page", page + 1);
  const more = `fetch('/more?${query}').then((r) => r.text()).then((html) => { list.innerHTML += html; this.remove(); })`;
  return `<title>Shop</title>${anchors("/?sort=price", "/?color=red", "/?page=1", "/?page=2")}
    <div id=list>${cards.join("")}</div><button class=more onclick="${more}">Load more</button><script></script>`;
}

withBrowser("a catalogue with pages, filters, a button and a login", () => {
  test.each(Object.keys(CARDS))("gives each item once, from cards with %s", async (kind) => {
    const { origin } = await serve((path, { headers }) => shop(CARDS[kind], path, headers.cookie));
    const flags =
      "--render --no-sandbox --settle 60s --click .more --each .card --extract name=h3 --extract price=.price";
    const run = (concurrency) =>
      sitetrie([origin, "-H", "Cookie: session=1", ...flags.split(" "), "--concurrency", concurrency]);
    const [one, many] = await Promise.all([run("1"), run("8")]);
    const rows = parseCsv(one.stdout, { columns: true }).map(({ name, price }) => ({ name, price }));
    expect(rows).toEqual(ITEMS.map(({ name, price }) => ({ name, price })));
    expect(many.stdout).toBe(one.stdout);
  });

  test("rows reach into the shadow roots that scripts attach", async () => {
    const script = `for (const card of document.querySelectorAll("x-card"))
      card.attachShadow({ mode: "open" }).innerHTML = "<div class=card><h3><slot></slot></h3></div>"`;
    const { origin } = await serve({ "/": `<x-card>Mug</x-card><x-card>Boat</x-card><script>${script}</script>` });
    const { stdout } = await sitetrie([origin, ..."--render --no-sandbox --each .card --extract name=h3".split(" ")]);
    expect(parseCsv(stdout, { columns: true }).map(({ name }) => name)).toEqual(["Mug", "Boat"]);
  });
});
