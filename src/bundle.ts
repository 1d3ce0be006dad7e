import { closeSync, existsSync, fstatSync, openSync, readFileSync, readSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { Script } from "node:vm";
import { assetUrl } from "./assets.js";

/** The commands that have bytecode of their own. The others use that of a crawl. */
export const COMPILED_COMMANDS = ["check", "search"];

/**
 * The packages that a check of Markdown loads, and the exports that are used. The build bundles each, because loading
 * their modules one by one takes several times as long as the check of a README.
 */
export const BUNDLED_PACKAGES: Readonly<Record<string, string>> = {
  "@babel/parser": "{ parse, parseExpression }",
  "@exodus/bytes/encoding.js": "*",
  "entities/decode": "*",
  "github-slugger": "{ default, slug }",
  ignore: "{ default }",
  "js-yaml": "*",
  "smol-toml": "*",
  satteri:
    "{ createMdastHandle, createMdxMdastHandle, dropHandle, hastToHtml, markdownToHast, MdastReader, serializeHandle }",
};

export const packageBundle = (name: string): string => `packages/${name.replace(/\W+/g, "-").replace(/^-/, "")}.cjs`;

/** Bytecode is only valid for one V8 version, platform and architecture. */
export const bytecodeName = (bundle: string, command = ""): string =>
  `${bundle}.${COMPILED_COMMANDS.includes(command) ? `${command}.` : ""}${process.versions.v8}-${process.platform}-${process.arch}.bytecode`;

/** The build makes each bundle one function in pure ASCII, so that it can be read as Latin-1, the fastest to decode. */
export function compileBundle(bundle: string, command?: string): Script {
  const filename = fileURLToPath(assetUrl(bundle));
  const buffer = readFileSync(filename);
  const source = buffer.toString("latin1");
  return new Script(source, { filename, cachedData: readBytecode(bytecodeName(bundle, command), buffer) });
}

/** It reuses `space` if that is large enough, because fresh memory costs more than the reading does. */
function readBytecode(name: string, space: Buffer): Buffer | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(assetUrl(name), "r");
    const { size } = fstatSync(descriptor);
    const buffer = size <= space.length ? space : Buffer.allocUnsafeSlow(size);
    return buffer.subarray(0, readSync(descriptor, buffer, 0, size, 0));
  } catch {
    // The package was built on another version of Node, so V8 compiles the source.
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** These modules of Node take up to a few milliseconds each to load, and most runs use few of them. */
const LAZY_BUILT_INS =
  /^node:(child_process|crypto|dns|fs\/promises|http|net|os|stream|timers\/promises|tls|worker_threads|zlib)$/;

/** Returns the `require` of a bundle, which leaves those modules unloaded until one of their exports is read. */
function requireFor(filename: string): (name: string) => unknown {
  const require = createRequire(filename);
  function lazily(name: string): object {
    // The module takes the proxy's place as the prototype, so only the first read is slow.
    const exports: object = Object.create(
      new Proxy({}, { get: (_, key) => Object.setPrototypeOf(exports, require(name))[key] }),
    );
    return exports;
  }
  /** `require.resolve` would load Node's resolver of ES modules, which takes longer than to load the package. */
  function packageUrl(name: string): URL {
    const manifest = require.resolve
      .paths(name)
      ?.map((folder) => join(folder, name, "package.json"))
      .find(existsSync);
    return pathToFileURL(manifest ? realpathSync.native(manifest) : require.resolve(name));
  }
  const load = (name: string): unknown => (LAZY_BUILT_INS.test(name) ? lazily(name) : require(name));
  return Object.assign(load, require, { packageUrl });
}

/**
 * Runs a bundle, from the bytecode that the build saved if that matches this version of Node. Resolving, reading and
 * compiling a hundred modules would take longer than the whole crawl of a small site.
 */
export function runBundle<Exports>(bundle: string, command?: string): Exports {
  const filename = fileURLToPath(assetUrl(bundle));
  const module = { exports: {} as Exports };
  compileBundle(bundle, command).runInThisContext()(module, requireFor(filename), filename);
  return module.exports;
}
