import { statSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { lookup } from "mrmime";
import { NO_LINKS } from "../../core/links.js";
import { isHtml, isMarkdown, MARKDOWN, MDX, matchesType } from "../../core/media-types.js";
import { extendDetail, NO_DETAIL, type PageDetail, parseAnchors, withAnchors } from "../../core/page-detail.js";
import { firstHeader } from "../../core/response.js";
import { broken, emptyResult, type Notify, skipped, type Visitor, type VisitResult } from "../../core/visitor.js";
import { Extractors } from "../../extract/extractors/index.js";
import { parsedTypes } from "../../extract/parsers/index.js";
import type { ExtractSettings } from "../../extract/types.js";
import { MARKDOWN_FILE } from "../../options/folders.js";
import { redirectLinks } from "../../url/identity.js";
import { mountOf } from "../../url/mounts.js";
import { uptimeMs } from "../../util/clock.js";
import { printable } from "../../util/text.js";
import { repositoryAnchors } from "./repository-file.js";
import type { FileLookup, FolderHost } from "./types.js";

/** Files are read synchronously. Without a regular yield, timers, signals and thread messages would be starved. */
const YIELD_INTERVAL_MS = 5;

type Read = (path: string, type: string | undefined) => Promise<VisitResult>;

/** Returns the media type of a file. It is undefined without an extension, and the content is then sniffed. */
export function typeOf(path: string): string | undefined {
  const extension = /\.([^./]+)$/.exec(path)?.[1];
  return extension && (lookup(extension) ?? "application/octet-stream");
}

/** Serves the URLs of folders, and passes any other URL to `fallback`. `readFile` is the visitor of `openFiles`. */
export function folderVisitor(
  hosts: readonly FolderHost[],
  settings: ExtractSettings,
  readFile: Visitor,
  fallback: Visitor,
  notify: Notify,
): Visitor {
  const readTypes = [...parsedTypes(settings), ...new Extractors(settings).bodyTypes, ...(settings.pageTypes ?? [])];
  let yieldedAt = uptimeMs();
  let yielding: Promise<void> | undefined;

  function missing(host: FolderHost, { status = 404, path, note }: FileLookup & { kind: "missing" }): VisitResult {
    const result = emptyResult({ state: "broken", reason: "http", status });
    if (note !== undefined) return withDetail(result, { note });
    const near = settings.detail && path !== undefined ? host.near(path) : undefined;
    return near === undefined ? result : withDetail(result, { near });
  }

  function listing(): VisitResult {
    const result = emptyResult({ state: "ok", status: 200, type: "inode/directory" });
    if (settings.detail) result.record.facts.detail = JSON.stringify({ ...NO_DETAIL, anchors: [] });
    return result;
  }

  function moved(url: string, { to, status, fragment }: FileLookup & { kind: "moved" }): VisitResult {
    const hasFragment = settings.detail && fragment !== undefined;
    const facts = hasFragment ? { detail: JSON.stringify({ ...NO_DETAIL, fragments: [fragment] }) } : {};
    return { record: { state: "redirect", status, links: redirectLinks(to, url, settings.ignoreParam), facts } };
  }

  /** Adds fields to the result's `detail` fact. `extra` must not be empty. */
  function withDetail(result: VisitResult, extra: Partial<PageDetail>): VisitResult {
    if (!settings.detail) return result;
    result.record.facts.detail = extendDetail(result.record.facts.detail, extra);
    return result;
  }

  function withAliases(result: VisitResult, host: FolderHost, url: string): VisitResult {
    const aliases = (settings.detail && host.aliasesOf?.(url)) || [];
    return aliases.length > 0 ? withDetail(result, { aliases }) : result;
  }

  /** Reads a file of a repository. One that was not given is only read for its anchors, and so only in a check. */
  async function inRepository(host: FolderHost, path: string, isPage: boolean, read: Read): Promise<VisitResult> {
    const type = MARKDOWN_FILE.test(path) ? (/\.mdx$/i.test(path) ? MDX : MARKDOWN) : (typeOf(path) ?? "text/plain");
    const parses = isPage || (settings.detail && (isMarkdown(type) || isHtml(type)));
    const result =
      parses || (settings.content && /\.(pdf|txt)$/i.test(path))
        ? await read(path, type)
        : emptyResult({ state: "ok", status: 200, type });
    const { record } = result;
    if (record.state !== "ok") return withDetail(result, { file: path, note: result.message });
    if (record.facts.obstacle) {
      if (isPage && result.message) notify(result.message);
      return withDetail({ record: isPage ? record : { ...record, facts: {} } }, { file: path });
    }
    const { note, ...found } = parseAnchors(record.facts.detail);
    if (isPage) record.links = host.onGitHub?.(record.links, path) ?? record.links;
    if (!settings.detail) return result;
    if (note) notify(printable(`${path} is not valid MDX (${note}).`));
    if (note && isPage) record.facts.obstacle = "syntax";
    const { anchors, published, partial, lines } = found;
    const parsed = isPage ? found : { anchors, published, partial, lines };
    record.facts.detail = withAnchors(
      (isPage && record.facts.detail) || JSON.stringify(NO_DETAIL),
      repositoryAnchors(path, host.files.onDisk(path), parses ? parsed : undefined),
    );
    return isPage
      ? result
      : { record: { ...record, links: NO_LINKS, facts: { ...record.facts, linkFacts: undefined } } };
  }

  return async (url, signal, request) => {
    const host = mountOf(hosts, url);
    if (!host) return fallback(url, signal, request);
    if (uptimeMs() - yieldedAt > YIELD_INTERVAL_MS) {
      yielding ??= setImmediate().then(() => {
        yielding = undefined;
        yieldedAt = uptimeMs();
      });
      await yielding;
      signal.throwIfAborted();
    }
    const found = host.lookup(url);
    if (found.kind === "missing") return withAliases(missing(host, found), host, url);
    if (found.kind === "outside") return skipped("excluded", "only the host has this page");
    if (found.kind === "loop") return broken("redirect-loop", "its redirects never end");
    if (found.kind === "listing") return listing();
    if (found.kind === "moved") return moved(url, found);
    const readAs = (found.kind === "file" && found.readAs) || url;
    const headers = (found.kind === "file" && found.headers) || [];
    const isTarget = found.kind === "target";
    const read: Read = (path, type) =>
      readFile(readAs, signal, {
        ...request,
        external: false,
        file: { path: host.files.onDisk(path), type, headers, isTarget },
      });
    if (host.markdown) return withAliases(await inRepository(host, found.path, !isTarget, read), host, url);
    const type = firstHeader(headers, "content-type")?.split(";")[0].trim().toLowerCase() ?? typeOf(found.path);
    if (type !== undefined && !matchesType(readTypes, type) && !matchesType(request?.keepBody, type)) {
      const unread = emptyResult({ state: "ok", status: 200, type });
      const stats = settings.facts && statSync(host.files.onDisk(found.path), { throwIfNoEntry: false });
      if (stats) unread.record.facts.contentLength = stats.size;
      return unread;
    }
    const result = await read(found.path, type);
    return withDetail(result, { file: found.path, note: result.message });
  };
}
