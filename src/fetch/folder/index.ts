import { setImmediate } from "node:timers/promises";
import { lookup } from "mrmime";
import { NO_LINKS, packLinks } from "../../core/links.js";
import { NO_DETAIL, type Outcome, type PageDetail, type Visitor } from "../../core/visitor.js";
import type { ReadSettings } from "../../extract/types.js";
import { mountOf } from "../../url/mounts.js";
import type { Answer, StaticHost } from "./host.js";

/** Files are read without waiting, which would keep timers, signals and the threads' messages from ever arriving. */
const MOST_MS_WITHOUT_PAUSE = 5;
const HAS_LINKS = /^(text\/html|application\/xhtml\+xml|text\/css)$/;

/** Undefined for a name without an extension, whose content decides. */
export function typeOf(path: string): string | undefined {
  const extension = /\.([^./]+)$/.exec(path)?.[1];
  return extension && (lookup(extension) ?? "application/octet-stream");
}

/** Answers for the URLs of folders, and passes any other on to `elsewhere`. `readFile` is a visitor of `openFiles`. */
export function folderVisitor(
  hosts: readonly StaticHost[],
  settings: ReadSettings,
  readFile: Visitor,
  elsewhere: Visitor,
): Visitor {
  let pausedAt = performance.now();
  let pause: Promise<void> | undefined;

  function missing(host: StaticHost, { path, escapes }: Answer & { kind: "missing" }): Outcome {
    const outcome: Outcome = { state: "broken", reason: "http", status: 404, links: NO_LINKS };
    if (escapes) return noted(outcome, { note: "a symlink that leads out of the folder" });
    const near = settings.detail && path !== undefined ? host.near(path) : undefined;
    return near === undefined ? outcome : noted(outcome, { near });
  }

  /** `more` must not be empty. */
  function noted(outcome: Outcome, more: Partial<PageDetail>): Outcome {
    if (!settings.detail) return outcome;
    // Joined as text: a page's detail is long, and would be parsed only to be written again.
    outcome.detail = `${JSON.stringify(more).slice(0, -1)},${(outcome.detail ?? JSON.stringify(NO_DETAIL)).slice(1)}`;
    return outcome;
  }

  return async (url, signal, request) => {
    const host = mountOf(hosts, url);
    if (!host) return elsewhere(url, signal, request);
    if (performance.now() - pausedAt > MOST_MS_WITHOUT_PAUSE) {
      pause ??= setImmediate().then(() => {
        pause = undefined;
        pausedAt = performance.now();
      });
      await pause;
      signal.throwIfAborted();
    }
    const answer = host.answer(url);
    if (answer.kind === "missing") return missing(host, answer);
    if (answer.kind === "moved") return { state: "redirect", status: 301, links: packLinks([answer.to]) };
    const type = typeOf(answer.path);
    if (type !== undefined && !HAS_LINKS.test(type) && request?.readBytes === undefined) {
      return { state: "ok", status: 200, type, links: NO_LINKS };
    }
    const file = { path: host.files.onDisk(answer.path), type };
    const outcome = await readFile(url, signal, { readBytes: request?.readBytes, keepPage: request?.keepPage, file });
    return noted(outcome, { file: answer.path, note: outcome.message });
  };
}
