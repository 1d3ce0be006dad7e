import { readFile, stat } from "node:fs/promises";
import type { Response } from "../../core/response.js";
import { mountOf } from "../../url/mounts.js";
import { typeOf } from "./index.js";
import { fileHeaders } from "./read.js";
import type { FolderHost } from "./types.js";

/** Serves a rendered page's request as a static host would. It returns undefined for a URL that is in no folder. */
export async function serveFile(
  hosts: readonly FolderHost[],
  url: string,
  maxBytes: number,
): Promise<Required<Response> | undefined> {
  const host = mountOf(hosts, url);
  if (!host) return undefined;
  const found = host.lookup(url);
  const body = new Uint8Array(0);
  if (found.kind === "moved") return { status: found.status, headers: ["location", found.to], body };
  if (found.kind !== "file") return { status: (found.kind === "missing" && found.status) || 404, headers: [], body };
  const path = host.files.onDisk(found.path);
  if ((await stat(path)).size > maxBytes) throw new Error("it is larger than --max-body");
  return { status: 200, headers: fileHeaders(typeOf(found.path), found.headers), body: await readFile(path) };
}
