import { accessSync, constants, existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { SitetrieError } from "../core/errors.js";
import type { FormatOptions } from "../format/options.js";
import { kindOfFile, realPath } from "../store/file.js";
import { type Chunks, isDevice, WriteError, writeAtomically, writeChunks } from "../util/atomic-write.js";
import { explainFileError } from "../util/file-errors.js";
import { isEarlierOutput } from "./earlier-output.js";
import { findInput, type Input } from "./inputs.js";

/** The defaults of a site's formats, and what its command has read. */
export type OutputSettings = FormatOptions & { readonly inputs?: readonly Input[] };

/** Checks that a file can be written and is no input, so that a crawl does not fail at its very end. */
export function checkTarget(file: string, inputs: readonly Input[], format: string): void {
  if (typeof file !== "string" || file === "") {
    throw new SitetrieError("BAD_FILE", "Give the path of the output file as a string.");
  }
  if (isDevice(file)) return;
  const real = realPath(file);
  // This call comes first, because it explains a path that cannot be examined.
  const kind = kindOfFile(file);
  if (statSync(real, { throwIfNoEntry: false })?.isDirectory()) {
    throw new SitetrieError("BAD_FILE", `${file} is a folder. Give the path of a file to write.`);
  }
  const input = kind === "crawl" ? { role: "a crawl file", reads: undefined } : findInput(file, inputs);
  if (input && !(input.reads && isEarlierOutput(real, format))) {
    const remedy = `Choose another file${input.reads ? ", or remove this one first" : ""}.`;
    const update = input.role === "the baseline" ? " To update it, leave out --baseline." : "";
    throw new SitetrieError(
      "BAD_FILE",
      `${file} is ${input.role}, and the output would replace it. ${remedy}${update}`,
    );
  }
  try {
    accessSync(dirname(real), constants.W_OK);
  } catch (error) {
    throw new SitetrieError("BAD_FILE", `Cannot write to the folder of ${file}: ${explainFileError(error)}`);
  }
}

/** Like `checkTarget`, for a folder that need not exist yet. */
export function checkFolderTarget(folder: string): void {
  if (typeof folder !== "string" || folder === "") {
    throw new SitetrieError("BAD_FILE", "Give the path of the output folder as a string.");
  }
  let existing = resolve(folder);
  while (!existsSync(existing)) existing = dirname(existing);
  if (!statSync(existing).isDirectory()) {
    throw new SitetrieError("BAD_FILE", `${existing} is a file. Give the path of a folder for the Markdown files.`);
  }
  try {
    accessSync(existing, constants.W_OK);
  } catch (error) {
    throw new SitetrieError("BAD_FILE", `Cannot write to ${folder}: ${explainFileError(error)}`);
  }
}

/** Writes an output file. It never replaces an input, and replaces any other file only when the new one is complete. */
export async function writeOutput(
  file: string,
  chunks: Chunks,
  inputs: readonly Input[],
  { format, signal }: { format: string; signal?: AbortSignal },
): Promise<void> {
  checkTarget(file, inputs, format);
  const device = isDevice(file);
  await writeChecked(file, chunks, { real: device ? file : realPath(file), device, signal });
}

/** Writes a file that is known to be no input. `real` is its path without a symlink at the end. */
export async function writeChecked(
  file: string,
  chunks: Chunks,
  { real = file, device, signal }: { real?: string; device?: boolean; signal?: AbortSignal } = {},
): Promise<void> {
  try {
    await (device ? writeChunks(real, "a", chunks, signal) : writeAtomically(real, chunks, signal));
  } catch (error) {
    if (!(error instanceof WriteError)) throw error;
    const unchanged = device ? "" : " Any existing file of this name is unchanged.";
    throw new SitetrieError("WRITE_FAILED", `Cannot write ${file}: ${error.message}${unchanged}`, {
      cause: error.cause,
    });
  }
}
