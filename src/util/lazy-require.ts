import { createRequire } from "node:module";
import { assetUrl } from "../assets.js";

/** A dependency that is loaded when a page first needs it. By `require`, since a body is read without waiting. */
export function lazyRequire<Module>(name: string): () => Module {
  let loaded: Module | undefined;
  return () => {
    loaded ??= createRequire(assetUrl("index.js"))(name) as Module;
    return loaded;
  };
}
