import { crawl } from "sitetrie";
import { expect, test } from "vitest";

const source = { "http://h/": Array.from({ length: 20 }, (_, at) => `http://h/${at}`) };

async function dot(ofCrawl, ofFormat) {
  const site = await crawl("http://h/", { source, ...ofCrawl });
  try {
    return [...site.format("dot", ofFormat)].join("");
  } finally {
    site.close();
  }
}

test.each([
  [{ maxNodes: "5" }, { maxNodes: 5 }],
  [{ title: "" }, {}],
  [{ focus: null }, {}],
])("crawl() and site.format() both take %j as %j", async (loose, plain) => {
  const expected = await dot(plain);
  expect([await dot(loose), await dot({}, loose)]).toEqual([expected, expected]);
});

test("crawl() and site.format() reject a bad value with the same message", async () => {
  const error = { code: "BAD_OPTION", message: 'maxNodes must be a whole number from 0 up, not "few".' };
  await expect(dot({ maxNodes: "few" })).rejects.toMatchObject(error);
  await expect(dot({}, { maxNodes: "few" })).rejects.toMatchObject(error);
});
