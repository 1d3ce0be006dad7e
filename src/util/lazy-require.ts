import { requireDependency } from "../assets.js";
import { BUNDLED_PACKAGES, packageBundle, runBundle } from "../bundle.js";
import { codeOf, isOutOfDescriptors, messageOf } from "./errors.js";

const loaded = new Map<string, unknown>();

/** Returns a function that loads a dependency on first use. It uses `require`, because parsing is synchronous. */
export function lazyRequire<Module>(name: string): () => Module {
  let module: Module | undefined;
  return () => {
    module ??= (loaded.get(name) ?? loaded.set(name, load(name)).get(name)) as Module;
    return module;
  };
}

function load(name: string): unknown {
  try {
    return name in BUNDLED_PACKAGES ? runBundle(packageBundle(name)) : requireDependency(name);
  } catch (cause) {
    // A damaged package gets the code of a missing one, so that neither is blamed on the page that needed it.
    const code = isOutOfDescriptors(cause) ? codeOf(cause) : "MODULE_NOT_FOUND";
    throw Object.assign(new Error(`Cannot load ${name}: ${messageOf(cause)}`, { cause }), { code });
  }
}
