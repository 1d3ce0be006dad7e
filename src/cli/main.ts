#!/usr/bin/env node
import { runBundle } from "../bundle.js";
import { VERSION } from "../version.js";
import type * as Program from "./program.js";

/** The build compiles this file for old releases of Node too, so that they get as far as this check. */
function runtimeError(): string | undefined {
  const { node, bun } = process.versions;
  const [major, minor] = (bun ?? node).split(".").map(Number);
  // Earlier releases of Bun do not fill a socket's `onread` buffer, so every server would look broken.
  if (bun) return major > 1 || minor >= 4 ? undefined : `Bun ${bun} is too old. Install Bun 1.4 or later.`;
  // Some dependencies are ES modules that are loaded with `require`, which these releases were the first to allow.
  if (major > 22 || (major === 22 && minor >= 12) || (major === 20 && minor >= 19)) return undefined;
  return `Node ${node} is too old. Install Node 22.12 or later, or Node 20.19 or a later 20.x.`;
}

const args = process.argv.slice(2);
const error = runtimeError();
if (error) {
  process.stderr.write(`sitetrie: ${error}\n`);
  process.exitCode = 3;
} else if (args.length === 1 && (args[0] === "--version" || args[0] === "-V")) process.stdout.write(`${VERSION}\n`);
else runBundle<typeof Program>("program.bundle.cjs", args[0]).main(args);
