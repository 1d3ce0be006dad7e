import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Uses the lychee on the PATH, or else installs conda-forge's and keeps it for the next run. */
export function findLychee() {
  if (spawnSync("lychee", ["--version"]).status === 0) return "lychee";
  const prefix = join(tmpdir(), `sitetrie-lychee-${process.getuid?.()}`);
  const program = join(prefix, "bin", "lychee");
  const install = ["create", "-y", "-q", "-p", prefix, "--override-channels", "-c", "conda-forge", "lychee"];
  if (!existsSync(program)) spawnSync("micromamba", install, { stdio: ["ignore", 2, 2] });
  if (existsSync(program)) return program;
  throw new Error("This benchmark needs lychee on the PATH, or micromamba to install it from conda-forge.");
}
