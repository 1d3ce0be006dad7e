// A command runs much code for a short time, so V8's optimising compiler would take up to half of its CPU.

/** A shorter run ends before the compiler matters. By then it has loaded its bytecode, which other flags would void. */
const COMPILER_DELAY_MS = 100;
/** A large crawl has started its threads by then. Without bytecode, for Node's own modules too, each starts 40 ms later. */
const CRAWL_DELAY_MS = 300;
/** A run that has gone on for this long since is likely to last long enough for well optimised code to pay. */
const LONG_RUN_MS = 1700;

let timer: NodeJS.Timeout | undefined;

const FULL_INLINING = "--max-inlined-bytecode-size-cumulative=920";
/** The walk has many small functions in its loops, and content consists of little else. */
const INLINING = {
  check: "--no-turbo-inlining",
  crawl: "--max-inlined-bytecode-size-cumulative=200",
  content: FULL_INLINING,
};

async function setFlag(flag: string): Promise<void> {
  if (!process.versions.bun) (await import("node:v8")).setFlagsFromString(flag);
}

/** V8 lets a heap grow to four times what is in use, and one long page makes that a lot. */
export const restrainHeap = (): Promise<void> => setFlag("--heap-growing-percent=60");

/** Makes the compiler start later and inline less, on all threads. For content, it also limits the heap's growth. */
export async function restrainCompiler(work: keyof typeof INLINING): Promise<void> {
  clearTimeout(timer);
  if (work !== "check") timer = setTimeout(releaseCompiler, LONG_RUN_MS).unref();
  await setFlag(INLINING[work]);
  if (work === "content") await restrainHeap();
  await setBudget(600_000);
}

/** Goes back to V8's own inlining, and nearly to its own budget. */
async function releaseCompiler(): Promise<void> {
  await setFlag(FULL_INLINING);
  await setBudget(100_000);
}

/** Sets how much of a function's bytecode runs between two looks at it. Later versions of V8 do not have this flag. */
async function setBudget(bytes: number): Promise<void> {
  if (process.versions.v8.startsWith("11.")) await setFlag(`--interrupt-budget=${bytes}`);
}

export function restrainCompilerSoon(work: keyof typeof INLINING): void {
  timer = setTimeout(restrainCompiler, work === "crawl" ? CRAWL_DELAY_MS : COMPILER_DELAY_MS, work).unref();
}
