// Only this module uses `import.meta`. The bundles are in the same folder as this module, so it is also correct in them.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { SitetrieError } from "./core/errors.js";

function missing(name: string): SitetrieError {
  const bundled = "If sitetrie is bundled into your program, mark it as external, as with esbuild --external:sitetrie.";
  return new SitetrieError(
    "LOCAL_ERROR",
    `Cannot find ${name}, a file of sitetrie. ${bundled} Otherwise, install sitetrie again.`,
  );
}

/** Returns the URL of a file that the build puts in dist/. */
export function assetUrl(name: string): URL {
  const url = URL.parse(name, import.meta.url);
  if (url && existsSync(url)) return url;
  throw missing(name);
}

/** Loads a dependency of the package. */
export function requireDependency(name: string): unknown {
  try {
    return createRequire(import.meta.url)(name);
  } catch (error) {
    // A bundled copy has lost its own files too, and that error names the cause.
    assetUrl("scanner.wasm");
    throw error;
  }
}
