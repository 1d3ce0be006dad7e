// npm run fuzz -- [--seed N] [--rounds N] [target...]
// Each target runs in its own process, so that one that hangs can be stopped.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const TIMEOUT_PER_ROUND_MS = 180_000;

const folder = new URL(".", import.meta.url);
const { values, positionals } = parseArgs({
  options: { seed: { type: "string", default: "1" }, rounds: { type: "string", default: "1" } },
  allowPositionals: true,
});
const targets = readdirSync(folder)
  .map((file) => file.replace(/\.js$/, ""))
  .filter((name) => name !== "run" && name !== "harness");

for (const name of positionals.length > 0 ? positionals : targets) {
  const args = [fileURLToPath(new URL(`${name}.js`, folder)), "--seed", values.seed, "--rounds", values.rounds];
  const timeout = TIMEOUT_PER_ROUND_MS * Math.ceil(Number(values.rounds));
  const { status, error } = spawnSync(process.execPath, args, { stdio: "inherit", timeout, killSignal: "SIGKILL" });
  if (error?.code === "ETIMEDOUT") console.error(`${name}: hangs with seed ${values.seed}`);
  if (status !== 0) process.exitCode = 1;
}
