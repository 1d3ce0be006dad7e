import { readFileSync } from "node:fs";
import { assetUrl } from "./assets.js";
import { fatalErrorOf, SitetrieError } from "./core/errors.js";
import { messageOf } from "./util/errors.js";

// Neither the ES library nor Node's types declare it.
declare const WebAssembly: {
  Module: new (code: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: unknown };
};

const modules = new Map<string, object>();

/** Makes an instance of a WebAssembly file in dist/, and returns its exports. */
export function instantiate<Exports>(name: string, imports: object = {}): Exports {
  try {
    const module = modules.get(name) ?? new WebAssembly.Module(readFileSync(assetUrl(name)));
    modules.set(name, module);
    return new WebAssembly.Instance(module, imports).exports as Exports;
  } catch (error) {
    // Each instance reserves gigabytes of address space, although it uses little memory.
    const remedy = modules.has(name) ? "Remove any limit on virtual memory (ulimit -v)." : "Install sitetrie again.";
    const message = `Cannot load ${name}: ${messageOf(error)}. ${remedy}`;
    throw fatalErrorOf(error) ?? new SitetrieError("LOCAL_ERROR", message, { cause: error });
  }
}
