import { requireDependency } from "../assets.js";
import { codeOf, isOutOfDescriptors, messageOf } from "./errors.js";

/** Returns a function that loads a dependency on first use. It uses `require`, because parsing is synchronous. */
export function lazyRequire<Module>(name: string): () => Module {
  let loaded: Module | undefined;
  return () => {
    try {
      loaded ??= requireDependency(name) as Module;
      return loaded;
    } catch (cause) {
      // A damaged package gets the code of a missing one, so that neither is blamed on the page that needed it.
      const code = isOutOfDescriptors(cause) ? codeOf(cause) : "MODULE_NOT_FOUND";
      throw Object.assign(new Error(`Cannot load ${name}: ${messageOf(cause)}`, { cause }), { code });
    }
  };
}
