import { createRequire } from "node:module";
import { assetUrl } from "../assets.js";

/** Returns a function that loads a dependency on first use. It uses `require`, because parsing is synchronous. */
export function lazyRequire<Module>(name: string): () => Module {
  let loaded: Module | undefined;
  return () => {
    loaded ??= createRequire(assetUrl("index.js"))(name) as Module;
    return loaded;
  };
}
