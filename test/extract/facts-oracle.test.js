// These tests compare the facts that the scanner finds with those in the tree of parse5.
import { expect, test } from "vitest";
import { hashesOf, SKETCH_SIZE } from "../../dist/model/sketch.js";
import { factsByParse5, pageWithText } from "../support/facts.js";
import { seeded, tokenSoup, treeSoup } from "../support/html.js";
import { read } from "../support/scanner.js";

const chunking = (random) => ({
  sizes: [1 + random(9), 1 + random(60)],
  window: random(3) ? 3 + random(60) : undefined,
});
const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

test("finds the facts that parse5 finds, wherever chunks and windows end", () => {
  for (let seed = 0; seed < 1500; seed++) {
    const random = seeded(seed);
    const html = pageWithText(random);
    const { blocks, unnamed, ...expected } = factsByParse5(html);
    // The same words in the plainest markup must give the same hashes.
    const plain = blocks.map((block) => `<p>${escaped(block.join(" "))}`).join("");
    const { contentHash, sketch } = read(plain, { facts: true });
    const { detail, ...found } = read(html, { facts: true, ...chunking(random) });
    expect(found, html).toMatchObject({ ...expected, contentHash, sketch });
    expect(detail.unnamed?.map((at) => detail.texts[detail.wording[2 * at]]) ?? [], html).toEqual(unnamed);
  }
});

test("finds the same links with facts as without, and the same facts in any windows", () => {
  for (let seed = 0; seed < 2000; seed++) {
    const random = seeded(seed);
    const html = seed % 2 ? tokenSoup(random) : treeSoup(random);
    const whole = read(html, { facts: true });
    expect(whole.links, html).toEqual(read(html).links);
    expect(JSON.parse(whole.linkFacts ?? "[]"), html).toHaveLength(whole.links.length);
    expect(read(html, { facts: true, ...chunking(random) }), html).toEqual(whole);
  }
});

test("the sketch of a long text is the smallest hashes of its runs of three words", () => {
  const random = seeded(1);
  const words = Array.from({ length: 6000 }, () => `w${random(25)}`);
  const sketchOf = (some) => [...hashesOf(read(some.join(" "), { facts: true }).sketch)];
  const runs = new Set(words.slice(2).flatMap((_, at) => sketchOf(words.slice(at, at + 3))));
  expect(runs.size).toBe(new Set(words.slice(2).map((_, at) => words.slice(at, at + 3).join())).size);
  expect(sketchOf(words)).toEqual([...runs].sort((a, b) => a - b).slice(0, SKETCH_SIZE));
});
