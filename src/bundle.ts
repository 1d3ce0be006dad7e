import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";
import { assetUrl } from "./assets.js";

/** Bytecode is only valid for one V8 version, platform and architecture. */
export const bytecodeName = (bundle: string): string =>
  `${bundle}.${process.versions.v8}-${process.platform}-${process.arch}.bytecode`;

/** The build makes each bundle pure ASCII, so that it can be read as Latin-1, which is the fastest to decode. */
export function compileBundle(bundle: string, cachedData?: Buffer): Script {
  const filename = fileURLToPath(assetUrl(bundle));
  return new Script(`(function (module, require, __filename) {${readFileSync(filename, "latin1")}\n})`, {
    filename,
    cachedData,
  });
}

/**
 * Runs a bundle, from the bytecode that the build saved if that matches this version of Node. Resolving, reading and
 * compiling a hundred modules would take longer than the whole crawl of a small site.
 */
export function runBundle<Exports>(bundle: string): Exports {
  let bytecode: Buffer | undefined;
  try {
    bytecode = readFileSync(assetUrl(bytecodeName(bundle)));
  } catch {
    // The package was built on another version of Node, so V8 compiles the source.
  }
  const filename = fileURLToPath(assetUrl(bundle));
  const module = { exports: {} as Exports };
  compileBundle(bundle, bytecode).runInThisContext()(module, createRequire(filename), filename);
  return module.exports;
}
