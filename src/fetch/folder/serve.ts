import { readFile, stat } from "node:fs/promises";
import type { Response } from "../../core/response.js";
import { mountOf } from "../../url/mounts.js";
import type { StaticHost } from "./host.js";
import { typeOf } from "./index.js";

/** Answers a rendered page's own request as a static host would. Undefined for a URL that is no folder's. */
export async function serveFile(
  hosts: readonly StaticHost[],
  url: string,
  most: number,
): Promise<Required<Response> | undefined> {
  const host = mountOf(hosts, url);
  if (!host) return undefined;
  const answer = host.answer(url);
  const body = new Uint8Array(0);
  if (answer.kind === "missing") return { status: 404, headers: [], body };
  if (answer.kind === "moved") return { status: 301, headers: ["location", answer.to], body };
  const path = host.files.onDisk(answer.path);
  if ((await stat(path)).size > most) throw new Error("it is larger than --max-body");
  const type = typeOf(answer.path);
  return { status: 200, headers: type ? ["content-type", type] : [], body: await readFile(path) };
}
