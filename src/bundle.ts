import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";
import { assetUrl } from "./assets.js";

/** Bytecode is good for one V8 on one kind of machine. */
export const bytecodeName = (bundle: string): string =>
  `${bundle}.${process.versions.v8}-${process.platform}-${process.arch}.bytecode`;

/** The build keeps a bundle to ASCII, which reads fastest. */
export function compileBundle(bundle: string, cachedData?: Buffer): Script {
  const filename = fileURLToPath(assetUrl(bundle));
  return new Script(`(function (module, require, __filename) {${readFileSync(filename, "latin1")}\n})`, {
    filename,
    cachedData,
  });
}

/**
 * Runs one of the build's single-file programs, from the bytecode that the build left beside it if that fits this Node.
 * Finding, reading and compiling a hundred modules would take longer than the whole crawl of a small site.
 */
export function runBundle<Exports>(bundle: string): Exports {
  let bytecode: Buffer | undefined;
  try {
    bytecode = readFileSync(assetUrl(bytecodeName(bundle)));
  } catch {
    // Built on another Node: V8 compiles the source.
  }
  const filename = fileURLToPath(assetUrl(bundle));
  const module = { exports: {} as Exports };
  compileBundle(bundle, bytecode).runInThisContext()(module, createRequire(filename), filename);
  return module.exports;
}
