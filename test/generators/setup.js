import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Makes the folder in which all test files share the generators from npm, unless SITETRIE_GENERATORS names one to keep. */
export default function setup() {
  if (process.env.SITETRIE_GENERATORS) return undefined;
  const folder = mkdtempSync(join(tmpdir(), "sitetrie-generators-"));
  process.env.SITETRIE_GENERATORS = folder;
  return () => rmSync(folder, { recursive: true, force: true });
}
