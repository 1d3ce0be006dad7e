import { setImmediate } from "node:timers/promises";
import { lookup } from "mrmime";
import { packLinks } from "../../core/links.js";
import { matchesType } from "../../core/media-types.js";
import { NO_DETAIL, type PageDetail } from "../../core/page-detail.js";
import { emptyResult, type Visitor, type VisitResult } from "../../core/visitor.js";
import { Extractors } from "../../extract/extractors/index.js";
import { parsedTypes } from "../../extract/parsers/index.js";
import type { ExtractSettings } from "../../extract/types.js";
import { mountOf } from "../../url/mounts.js";
import type { FileLookup, StaticHost } from "./host.js";

/** Files are read synchronously. Without a regular yield, timers, signals and thread messages would be starved. */
const YIELD_INTERVAL_MS = 5;

/** Returns the media type of a file. It is undefined without an extension, and the content is then sniffed. */
export function typeOf(path: string): string | undefined {
  const extension = /\.([^./]+)$/.exec(path)?.[1];
  return extension && (lookup(extension) ?? "application/octet-stream");
}

/** Serves the URLs of folders, and passes any other URL to `fallback`. `readFile` is the visitor of `openFiles`. */
export function folderVisitor(
  hosts: readonly StaticHost[],
  settings: ExtractSettings,
  readFile: Visitor,
  fallback: Visitor,
): Visitor {
  const readTypes = [...parsedTypes(settings), ...new Extractors(settings).bodyTypes, ...(settings.pageTypes ?? [])];
  let yieldedAt = performance.now();
  let yielding: Promise<void> | undefined;

  function missing(host: StaticHost, { path, escapes }: FileLookup & { kind: "missing" }): VisitResult {
    const result = emptyResult({ state: "broken", reason: "http", status: 404 });
    if (escapes) return withDetail(result, { note: "a symlink that leads out of the folder" });
    const near = settings.detail && path !== undefined ? host.near(path) : undefined;
    return near === undefined ? result : withDetail(result, { near });
  }

  /** Adds fields to the result's `detail` fact. `extra` must not be empty. */
  function withDetail(result: VisitResult, extra: Partial<PageDetail>): VisitResult {
    if (!settings.detail) return result;
    // The JSON is joined as text, because a page's detail is long and would be parsed only to be serialised again.
    const { facts } = result.record;
    facts.detail = `${JSON.stringify(extra).slice(0, -1)},${(facts.detail ?? JSON.stringify(NO_DETAIL)).slice(1)}`;
    return result;
  }

  return async (url, signal, request) => {
    const host = mountOf(hosts, url);
    if (!host) return fallback(url, signal, request);
    if (performance.now() - yieldedAt > YIELD_INTERVAL_MS) {
      yielding ??= setImmediate().then(() => {
        yielding = undefined;
        yieldedAt = performance.now();
      });
      await yielding;
      signal.throwIfAborted();
    }
    const found = host.lookup(url);
    if (found.kind === "missing") return missing(host, found);
    if (found.kind === "moved")
      return { record: { state: "redirect", status: 301, links: packLinks([found.to]), facts: {} } };
    const type = typeOf(found.path);
    if (type !== undefined && !matchesType(readTypes, type) && !matchesType(request?.keepBody, type)) {
      return emptyResult({ state: "ok", status: 200, type });
    }
    const file = { path: host.files.onDisk(found.path), type };
    const result = await readFile(url, signal, { ...request, external: false, file });
    return withDetail(result, { file: found.path, note: result.message });
  };
}
