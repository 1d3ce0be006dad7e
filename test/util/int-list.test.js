import { expect, test } from "vitest";
import { IntList } from "../../dist/util/int-list.js";
import { seeded } from "../support/site.js";

const EDGES = [0, 1, 255, 256, 32_768, 32_769, 65_535, 65_536, -1, 2 ** 31 - 1, -(2 ** 31)];

test.each([1, 2, 3, 4, 5, 6])("behaves as an array of integers, whatever their range (seed %i)", (seed) => {
  const pick = seeded(seed);
  const list = new IntList();
  let model = [];
  for (let round = 0; round < 40; round++) {
    const [base, spread] = [pick(3) === 0 ? 0 : pick(200_000), [3, 256, 30_000, 70_000][pick(4)]];
    for (let step = 0; step < 300; step++) {
      const value = pick(400) === 0 ? EDGES[pick(EDGES.length)] : base + pick(spread);
      const index = pick(model.length + 500);
      list.set(index, value);
      model[index] = value;
      if (pick(10) === 0) expect(list.pop()).toBe(model.pop() ?? 0);
    }
    expect(list.length).toBe(model.length);
    expect([...model, 0].findIndex((value = 0, at) => list.get(at) !== value)).toBe(-1);
    if (pick(8) > 0) continue;
    list.clear();
    model = [];
  }
});
