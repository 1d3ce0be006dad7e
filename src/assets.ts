/**
 * A file that the build puts in dist/. Only this module asks where it is itself, so that the answer also holds inside
 * the bundles, which lie beside it.
 */
export function assetUrl(name: string): URL {
  return new URL(name, import.meta.url);
}
