import { setImmediate } from "node:timers/promises";
import { lookup } from "mrmime";
import { packLinks } from "../../core/links.js";
import { NO_DETAIL, type PageDetail } from "../../core/page-detail.js";
import { emptyResult, type Visitor, type VisitResult } from "../../core/visitor.js";
import { hasParser } from "../../extract/parsers/index.js";
import { matchesType } from "../../extract/pipeline.js";
import type { ExtractSettings } from "../../extract/types.js";
import { mountOf } from "../../url/mounts.js";
import type { Answer, StaticHost } from "./host.js";

/** Files are read without waiting, which would keep timers, signals and the threads' messages from ever arriving. */
const MAX_MS_WITHOUT_PAUSE = 5;

/** Undefined for a name without an extension, whose content decides. */
export function typeOf(path: string): string | undefined {
  const extension = /\.([^./]+)$/.exec(path)?.[1];
  return extension && (lookup(extension) ?? "application/octet-stream");
}

/** Answers for the URLs of folders, and passes any other on to `elsewhere`. `readFile` is a visitor of `openFiles`. */
export function folderVisitor(
  hosts: readonly StaticHost[],
  settings: ExtractSettings,
  readFile: Visitor,
  elsewhere: Visitor,
): Visitor {
  let pausedAt = performance.now();
  let pause: Promise<void> | undefined;

  function missing(host: StaticHost, { path, escapes }: Answer & { kind: "missing" }): VisitResult {
    const outcome = emptyResult({ state: "broken", reason: "http", status: 404 });
    if (escapes) return noted(outcome, { note: "a symlink that leads out of the folder" });
    const near = settings.detail && path !== undefined ? host.near(path) : undefined;
    return near === undefined ? outcome : noted(outcome, { near });
  }

  /** `more` must not be empty. */
  function noted(outcome: VisitResult, more: Partial<PageDetail>): VisitResult {
    if (!settings.detail) return outcome;
    // Joined as text: a page's detail is long, and would be parsed only to be written again.
    const { facts } = outcome.record;
    facts.detail = `${JSON.stringify(more).slice(0, -1)},${(facts.detail ?? JSON.stringify(NO_DETAIL)).slice(1)}`;
    return outcome;
  }

  return async (url, signal, request) => {
    const host = mountOf(hosts, url);
    if (!host) return elsewhere(url, signal, request);
    if (performance.now() - pausedAt > MAX_MS_WITHOUT_PAUSE) {
      pause ??= setImmediate().then(() => {
        pause = undefined;
        pausedAt = performance.now();
      });
      await pause;
      signal.throwIfAborted();
    }
    const answer = host.answer(url);
    if (answer.kind === "missing") return missing(host, answer);
    if (answer.kind === "moved")
      return { record: { state: "redirect", status: 301, links: packLinks([answer.to]), facts: {} } };
    const type = typeOf(answer.path);
    if (type !== undefined && !hasParser(type) && !matchesType(request?.keepBody, type)) {
      return emptyResult({ state: "ok", status: 200, type });
    }
    const file = { path: host.files.onDisk(answer.path), type };
    const outcome = await readFile(url, signal, { ...request, external: false, file });
    return noted(outcome, { file: answer.path, note: outcome.message });
  };
}
