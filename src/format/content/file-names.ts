import { createHash } from "node:crypto";
import { unescape as decodePercent } from "node:querystring";
import { originOf } from "../../core/origin.js";

const MAX_SEGMENT_BYTES = 80;
/** Windows allows 260 characters for a whole path, which includes the folder that is written to. */
const MAX_PATH_BYTES = 180;
/** `~` is not among the safe characters, so that no URL can claim the name of one that lost a collision. */
const UNSAFE = /[^\p{L}\p{N}\p{M}_.,+=@-]|\p{Default_Ignorable_Code_Point}|^[.-]|\.$/gu;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|(com|lpt)[\d¹²³])(?=\.|$)/i;

function segment(encoded: string, isFolder: boolean): string {
  const decoded = decodePercent(encoded).normalize("NFC");
  const short = Buffer.from(isFolder ? decoded.toLowerCase() : decoded).toString("utf8", 0, MAX_SEGMENT_BYTES);
  const safe = short.replace(UNSAFE, "_").replace(WINDOWS_DEVICE, "$1_") || "_";
  // A folder must not have the name of a file.
  return isFolder ? safe.replace(/\.md$/, "_md") : safe;
}

/** The path of a page's file without `.md`. Folders are in lower case, so that every disk merges the same ones. */
function basePathOf(url: string, rootOrigin: string): string {
  const origin = originOf(url);
  const [, path, query] = /^\/?([^?]*)(.*)/s.exec(url.slice(origin.length).replace(/\/?#!?\/?/, "/")) as string[];
  const folders = path.split("/");
  const name = segment(((folders.pop() as string).replace(/\.(x?html?|md)$/i, "") || "index") + query, false);
  if (origin !== rootOrigin) folders.unshift(origin.replace(/^.*\/\//, ""));
  let stem = "";
  for (const folder of folders) {
    const longer = `${stem}${segment(folder, true)}/`;
    if (Buffer.byteLength(longer + name) > MAX_PATH_BYTES) break;
    stem = longer;
  }
  return stem + name;
}

/** Names with the same key are one file on a disk that ignores case or Unicode normalization. */
const collisionKey = (stem: string): string => stem.normalize("NFKD").toLowerCase().toUpperCase().normalize("NFKD");

/**
 * Gives each URL a relative file name that is valid on Linux, macOS and Windows. Of the URLs whose names would collide,
 * the shortest keeps the name and the others get a hash, so the order of the URLs does not matter. The pages of any
 * origin but `rootOrigin` go into a folder that is named after their host.
 */
export function fileNames(urls: Iterable<string>, rootOrigin: string): ReadonlyMap<string, string> {
  const names = new Map<string, string>();
  const owners = new Map<string, string>();
  for (const url of urls) {
    const stem = basePathOf(url, rootOrigin);
    names.set(url, `${stem}.md`);
    const key = collisionKey(stem);
    const owner = owners.get(key);
    const wins = owner === undefined || url.length < owner.length || (url.length === owner.length && url < owner);
    if (wins) owners.set(key, url);
    const loser = wins ? owner : url;
    if (loser === undefined) continue;
    const hash = createHash("sha256").update(loser).digest("hex").slice(0, 16);
    names.set(loser, `${basePathOf(loser, rootOrigin)}~${hash}.md`);
  }
  return names;
}
