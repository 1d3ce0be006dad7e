#!/usr/bin/env node
import { runBundle } from "../bundle.js";
import { VERSION } from "../version.js";
import type * as Program from "./program.js";

const args = process.argv.slice(2);
if (args.length === 1 && (args[0] === "--version" || args[0] === "-V")) process.stdout.write(`${VERSION}\n`);
else runBundle<typeof Program>("program.bundle.cjs").main(args);
