import { createHash } from "node:crypto";
import {
  closeSync,
  existsSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  realpathSync,
  rmdirSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { SitetrieError } from "../core/errors.js";
import type { EarlierExport, Folder } from "../format/content/markdown-files.js";
import { addTo } from "../util/collections.js";
import { bestEffort, explainFileError } from "../util/file-errors.js";
import { printable } from "../util/text.js";
import { findInput, type Input } from "./inputs.js";
import { writeChecked, writeOutput } from "./output.js";

/** No page's file has a name that starts with a dot. */
const MANIFEST = ".sitetrie-manifest.jsonl";
const HEADER = '{"sitetrie":"manifest","version":1}\n';

const CARRIAGE_RETURN = 13;
/** A signal can only arrive when the event loop turns, which it does after this many files. */
const FILES_PER_TURN = 16;

/** A line of the manifest. */
interface ManifestEntry {
  readonly file: string;
  readonly url: string;
  readonly sha256: string;
}

/** The entries of each file. After an interrupted export a file may have several, and its contents match one. */
type Manifest = Map<string, ManifestEntry[]>;

/** Git may check a file out with other line endings, which is no edit. */
function hashOf(bytes: Buffer): string {
  const text = bytes.includes(CARRIAGE_RETURN) ? bytes.toString().replaceAll("\r\n", "\n") : bytes;
  return createHash("sha256").update(text).digest("hex");
}

const lineOf = (entry: ManifestEntry): string => `${JSON.stringify(entry)}\n`;

function refuse(path: string, what: string): never {
  const remedy = "Nothing was written: move it away, or choose another folder.";
  throw new SitetrieError(
    "BAD_FILE",
    printable(`The export needs the name ${path}, which is taken by ${what}. ${remedy}`),
  );
}

/** Returns undefined if there is no such file. */
function readFile(path: string): Buffer | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats && !stats.isFile()) refuse(path, "a folder or a symlink");
  return stats && readFileSync(path);
}

function readManifest(path: string): Manifest {
  const text = readFile(path)?.toString() || HEADER;
  if (!text.startsWith(HEADER.trim())) refuse(path, "a file that no export wrote");
  const manifest: Manifest = new Map();
  for (const line of text.split("\n")) {
    // A kill may have cut the last line short, and then its file was not replaced.
    bestEffort(() => {
      const entry: ManifestEntry = JSON.parse(line);
      if (typeof entry.file === "string") addTo(manifest, entry.file, entry);
    });
  }
  return manifest;
}

/**
 * The site chooses the names, so it must not be able to replace the user's files or to write through a symlink. Afterwards
 * the manifest says what each of these files holds now.
 */
function claimFiles(root: string, { files }: Folder, manifest: Manifest, inputs: readonly Input[]): void {
  const [folders, inputNames] = [new Set(["."]), new Set(inputs.map(({ path }) => basename(path)))];
  function checkFolder(name: string): void {
    if (folders.has(name)) return;
    folders.add(name);
    checkFolder(dirname(name));
    const stats = lstatSync(join(root, name), { throwIfNoEntry: false });
    if (stats && !stats.isDirectory()) refuse(join(root, name), "a file or a symlink");
  }
  for (const { name, url } of files) {
    checkFolder(dirname(name));
    const path = join(root, name);
    const bytes = readFile(path);
    const entries = manifest.get(name);
    manifest.delete(name);
    const input = (bytes || inputNames.has(basename(name))) && findInput(path, inputs);
    if (input) refuse(path, input.role);
    if (!bytes) continue;
    const sha256 = hashOf(bytes);
    if (entries && !entries.some((entry) => entry.sha256 === sha256))
      refuse(path, "a file that was edited after it was exported");
    // An export without a manifest is known by the front matter.
    if (!entries && bytes.toString().split(/\r?\n/, 2).join("\n") !== `---\nurl: ${JSON.stringify(url)}`)
      refuse(path, "a file that no export wrote");
    manifest.set(name, [{ file: name, url, sha256 }]);
  }
}

function attempt<Result>(path: string, step: () => Result): Result {
  try {
    return step();
  } catch (cause) {
    if (cause instanceof SitetrieError) throw cause;
    throw new SitetrieError("WRITE_FAILED", `Cannot write ${path}: ${explainFileError(cause)}`, { cause });
  }
}

/** Whether a file is in the folder as an export wrote it. The manifest may have been edited, so its names are not trusted. */
function isExported(root: string, name: string, manifest: Manifest): boolean {
  const [path, entries] = [join(root, name), manifest.get(name)];
  if (!entries || !name.endsWith(".md") || name.split(/[/\\]/).includes("..")) return false;
  let sha256: string | undefined;
  bestEffort(() => {
    if (realpathSync(path) === join(realpathSync(root), name)) sha256 = hashOf(readFile(path) as Buffer);
  });
  return entries.some((entry) => entry.sha256 === sha256);
}

/** Removes the files of pages that are gone or renamed, and the folders that this leaves empty. An edited file stays. */
function removeObsolete(root: string, folder: Folder, manifest: Manifest, inputs: readonly Input[]): void {
  const wanted = new Set(folder.files.map(({ name }) => name));
  for (const [name, entries] of manifest) {
    if (wanted.has(name) || !entries.every(({ url }) => folder.isObsolete(name, String(url)))) continue;
    const path = join(root, name);
    if (isExported(root, name, manifest) && !findInput(path, inputs)) {
      attempt(path, () => unlinkSync(path));
      bestEffort(() => {
        for (let parent = dirname(name); parent !== "."; parent = dirname(parent)) rmdirSync(join(root, parent));
      });
    }
    if (!existsSync(path)) manifest.delete(name);
  }
}

/** Writes files into a folder, and removes those that it no longer needs. Each file is either unchanged or complete. */
export async function writeFolder(
  root: string,
  plan: (earlier: EarlierExport) => Folder,
  read: readonly Input[],
  signal?: AbortSignal,
): Promise<void> {
  // In a folder that is read, the manifest tells the files of an earlier export from the others.
  const inputs = read.filter(({ reads }) => !reads);
  const manifestPath = join(root, MANIFEST);
  const manifest = attempt(manifestPath, () => readManifest(manifestPath));
  const urls = Array.from(manifest.values(), ([{ url }]) => String(url));
  const folder = plan({ urls, has: (name) => isExported(root, name, manifest) });
  attempt(root, () => claimFiles(root, folder, manifest, inputs));
  for (const path of new Set([root, ...folder.files.map(({ name }) => dirname(join(root, name)))]))
    attempt(path, () => mkdirSync(path, { recursive: true }));
  const saveManifest = (): Promise<void> => {
    const lines = [...manifest.keys()].sort().flatMap((name) => manifest.get(name)?.map(lineOf));
    return writeOutput(manifestPath, [HEADER + lines.join("")], inputs, { format: "manifest" });
  };
  await saveManifest();
  const log = attempt(manifestPath, () => openSync(manifestPath, "a"));
  try {
    let count = 0;
    for await (const text of folder.texts) {
      if (++count % FILES_PER_TURN === 0) await new Promise(setImmediate);
      signal?.throwIfAborted();
      if (text === undefined) continue;
      const [{ name, url }, bytes] = text;
      const entry = { file: name, url, sha256: hashOf(bytes) };
      if (manifest.get(name)?.[0].sha256 === entry.sha256) continue;
      // The line comes first, so that the file is known to be ours wherever a kill stops the export.
      attempt(manifestPath, () => writeFileSync(log, lineOf(entry)));
      await writeChecked(join(root, name), [bytes]);
      manifest.set(name, [entry]);
    }
  } finally {
    bestEffort(() => closeSync(log));
  }
  removeObsolete(root, folder, manifest, inputs);
  await saveManifest();
}
