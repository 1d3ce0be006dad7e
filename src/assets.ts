/**
 * Returns the URL of a file that the build puts in dist/. Only this module uses `import.meta`. The bundles are in the
 * same folder as this module, so the result is also correct inside them.
 */
export function assetUrl(name: string): URL {
  return new URL(name, import.meta.url);
}
