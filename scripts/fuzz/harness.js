// The fuzzers share this harness, which generates seeded inputs and looks for crashes, hangs and superlinear time.
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";

const GROWTH = 8;
/** Linear work grows 8 times and quadratic work 64 times. The margin allows for caches and garbage collection. */
const MAX_GROWTH = 28;

/**
 * A target has the `pieces` that inputs are built from, the size of its largest input in `bytes`, and `read(input,
 * pick)`, which throws if it finds a bug. `verify(pick)` may compare one generated case with an oracle.
 */
export async function fuzz({ name, pieces, bytes, read, verify }) {
  const { values } = parseArgs({ options: { seed: { type: "string" }, rounds: { type: "string" } } });
  const [seed, rounds] = [Number(values.seed ?? 1), Number(values.rounds ?? 1)];
  const pick = seeded(seed);
  const text = (max) => Array.from({ length: pick(max + 1) }, () => pieces[pick(pieces.length)]).join("");
  let input;
  try {
    for (let i = 0; i < 3000 * rounds; i++) {
      input = Buffer.from(text(40), "latin1");
      for (let flips = pick(3); flips > 0 && input.length > 0; flips--) input[pick(input.length)] = pick(256);
      await read(input, pick);
      await verify?.(pick);
    }
    // This repeats each piece on its own, and then random sequences of them. "{n}" is a counter, so repeats can differ.
    for (let i = 0; i < pieces.length + 30 * rounds; i++) {
      const [head, unit, tail] = [pieces[pick(3)] + text(3), pieces[i] ?? (text(4) || "a"), text(2)];
      const pump = (size) => {
        let body = head;
        for (let n = 0; body.length < size; n++) body += unit.replaceAll("{n}", n);
        return Buffer.from(body + tail, "latin1");
      };
      input = pump(bytes);
      await assertLinear((bytes) => read(bytes, seeded(seed)), pump(bytes / GROWTH), input);
    }
    console.log(`${name}: passed with seed ${seed}`);
  } catch (error) {
    const file = join(mkdtempSync(join(tmpdir(), "sitetrie-fuzz-")), name);
    writeFileSync(file, input);
    console.error(`${name}: failed with seed ${seed}; the last input is in ${file}\n`, error);
    process.exitCode = 1;
  }
}

/** Measures CPU time, and only fails after five slow runs in a row, so that a busy machine raises no false alarm. */
async function assertLinear(read, small, large) {
  const cost = async (input) => {
    const before = process.cpuUsage();
    await read(input);
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000;
  };
  let costs;
  for (let tries = 0; tries < 5; tries++) {
    const largeMs = await cost(large);
    if (largeMs < 60) return;
    costs = [await cost(small), largeMs];
    if (largeMs < MAX_GROWTH * costs[0]) return;
  }
  throw new Error(`Worse than linear: ${costs[0]} ms for ${small.length} bytes, ${costs[1]} ms for ${large.length}.`);
}

function seeded(seed) {
  let state = seed;
  return (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
}
