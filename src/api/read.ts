// Reads one page or document. It is a crawl that follows no link, so logins, limits and guards work as in any other.

import { realpathSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { htmlOf } from "../content/page-source.js";
import { parseHtml } from "../content/parse/index.js";
import { joinSections, PageSections } from "../content/sections.js";
import { documentFormat, isUnreadable, UNREADABLE } from "../core/documents.js";
import { SitetrieError } from "../core/errors.js";
import { type Graph, hasContent } from "../core/graph.js";
import { endOfRedirects } from "../core/redirects.js";
import type { CrawlResult } from "../crawl/job.js";
import { asksForLogin } from "../extract/login-page.js";
import { StoredPages, versionOf } from "../model/content.js";
import { modelOf } from "../model/index.js";
import { pickOptions } from "../options/resolve.js";
import { withoutLogin } from "../url/address.js";
import { placeholderOrigin } from "../url/mounts.js";
import { splitRoute } from "../url/routes.js";
import { bestEffort } from "../util/file-errors.js";
import { type ParsedCall, prepareCrawl } from "./prepare.js";
import { runWithFallback } from "./run.js";

const MAX_STUBS = 5;
const MAX_NAMED_ANCHORS = 12;
/** A file is read as the one page of its folder, under this origin and its own path. */
const DISK = placeholderOrigin(0);

/** What is meant as a path, and must not be requested as a host: `./a`, `a.md`, or one whose first name has no dot. */
const PATH = /^(?:file:|\.{0,2}\/|[^/:]+\.(?:html?|pdf|md|txt)$|(?!localhost\b)[^/.:]+(?:\/|$))/i;

const toFileUrl = (url: string): string => url.replaceAll(`${DISK}/`, "file:///");

function fileOf(text: string): string | undefined {
  let file: string | undefined;
  bestEffort(() => {
    const path = /^file:/i.test(text) ? fileURLToPath(text.replaceAll("#", "%23")) : text;
    if (statSync(path).isFile()) file = realpathSync(path);
  });
  return file;
}

/** Follows the redirects of `target` to any host, and no link but those to `wanted`. */
async function fetchPage(
  target: string,
  route: string,
  { input, hooks }: ParsedCall,
  wanted: string[],
): Promise<CrawlResult> {
  const file = fileOf(target);
  const onDisk = (path: string): string => DISK + pathToFileURL(path).pathname;
  const folders = file === undefined ? undefined : [{ path: dirname(file), base: onDisk(`${dirname(file)}/`) }];
  const limits = { content: true, depth: wanted.length, scope: file ? "host" : "any", followTraps: true } as const;
  const follow = wanted.length > 0 ? (url: string) => wanted.includes(url) : undefined;
  // The notes of a crawl about its start URL either do not apply, or become errors here.
  const onNote = (note: string): void => void (/^Cannot read |no links\./.test(note) || hooks.onNote?.(note));
  const call = {
    input: { ...pickOptions(input, (spec) => spec.commands?.includes("read")), ...limits },
    hooks: { signal: hooks.signal, headerFor: hooks.headerFor, onNote, follow },
  };
  const { job, fallbackStart } = await prepareCrawl((file ? onDisk(file) : target) + route, call, "crawl");
  const info = { ...job.info, options: { ...job.info.options, ...(folders && { folders }) } };
  return runWithFallback({ job: { ...job, info, onePage: true }, fallbackStart });
}

function isLoginPage(graph: Graph, node: number): boolean {
  const { url, facts, content } = versionOf(graph, node);
  if (facts.document) return false;
  return asksForLogin(parseHtml(htmlOf({ url, content: content?.(), encoding: facts.encoding })).root, facts.title);
}

/** Says why a response is not the content that was asked for. */
function faultOf(graph: Graph, node: number, isEmpty: boolean): string | undefined {
  const { obstacle } = graph.facts(node);
  const [url, type] = [graph.url(node), graph.type(node)];
  if (node > 0 && isLoginPage(graph, node))
    return `it redirects to the login page ${url} . Give a session with -H or --cookie-file`;
  if (modelOf(graph).pages.next(node) !== undefined) return "it forwards in a loop, or to a page that cannot be read";
  if (graph.state(node) !== "ok")
    return `it forwards to ${url} , which gives ${graph.status(node) ?? graph.reason(node)}`;
  if (!isEmpty) return undefined;
  if (isUnreadable(obstacle)) return UNREADABLE[obstacle];
  if (!hasContent(graph, node) && !documentFormat(type, url))
    return `it is ${type ?? "of no known type"}, and only HTML, PDF, Markdown and plain text can be read`;
  return `it has no text${graph.info.options.render || !hasContent(graph, node) ? "" : ". If scripts write it, add --render"}`;
}

function unknownAnchor(shown: string, anchor: string, { all }: PageSections): SitetrieError {
  const anchors = [...new Set(all.flatMap((section) => section.anchor ?? []))];
  const near = anchors.filter((other) => other.toLowerCase().includes(anchor.toLowerCase()));
  const named = (near.length > 0 ? near : anchors).map((other) => `#${other}`);
  const list = named.slice(0, MAX_NAMED_ANCHORS).join(" ") + (named.length > MAX_NAMED_ANCHORS ? " …" : "");
  const remedy = `Leave the fragment out to read all of it${list ? `, or use one such as ${list}` : "."}`;
  return new SitetrieError("BAD_URL", `${shown} has no #${anchor}. ${remedy}`);
}

function markdownOf(graph: Graph, node: number, shown: string, anchor: string, { hooks }: ParsedCall): string {
  const content = new StoredPages(graph, undefined, []).contentOf(versionOf(graph, node));
  const markdown = content.markdown(toFileUrl);
  const fault = faultOf(graph, node, markdown.trim() === "");
  if (fault) throw new SitetrieError("START_FAILED", `Cannot read ${shown}: ${fault}.`);
  const { obstacle } = graph.facts(node);
  if (isUnreadable(obstacle)) hooks.onNote?.(`Cannot read all of ${shown}: ${UNREADABLE[obstacle]}.`);
  else if (graph.reason(node) === "too-large") hooks.onNote?.(`${shown} was cut off. --max-body raises the limit.`);
  else if (obstacle === "login") hooks.onNote?.(`${shown} asks for a login, so the one that was given may have ended.`);
  else if (obstacle === "scripts" && !graph.info.options.render)
    hooks.onNote?.(`${shown} has scripts and no links. If its scripts write the text, add --render.`);
  if (anchor === "") return markdown;
  const sections = new PageSections(content, toFileUrl);
  // The user knows better than the picker whether the section that they name is content.
  const whole = () => new PageSections(new StoredPages(graph, "body", []).contentOf(versionOf(graph, node)), toFileUrl);
  const picked = sections.at(anchor);
  const found = picked.length > 0 || graph.info.options.contentSelector ? picked : whole().at(anchor);
  if (found.length > 0) return joinSections(found);
  // A browser goes to the top of the page for `#top`. In an app other than docsify, `?id=` selects what is shown.
  if (anchor.toLowerCase() === "top" || /#.*[?&]id=/.test(graph.url(node))) return markdown;
  throw unknownAnchor(shown, anchor, sections);
}

/** Takes the user's text apart. A fragment such as `#/guide?id=install` is a route for the page's scripts, with an anchor. */
function parseTarget(text: string): { target: string; route: string; anchor: string } {
  // The name of a file may have a number sign of its own.
  const ends = [text.length, text.lastIndexOf("#")];
  const end = ends.find((at) => at > 0 && fileOf(text.slice(0, at))) ?? `${text}#`.indexOf("#");
  const [target, fragment] = [text.slice(0, end), text.slice(end + 1)];
  const [{ route }, { anchor = "" }] = [false, true].map((isDocsify) => splitRoute(fragment, [], isDocsify));
  // What follows `:~:` is for the browser, and a PDF viewer takes more parameters after the page.
  return { target, route, anchor: anchor.replace(/:~:.*/s, "").replace(/^(page=\d+)&.*/s, "$1") };
}

/** Implements `read` for options that are already parsed. */
export async function readMarkdown(text: string, call: ParsedCall): Promise<string> {
  const { target, route, anchor } = parseTarget(text);
  const isFile = fileOf(target) !== undefined;
  const shown = isFile ? target : withoutLogin(target);
  if (!isFile && PATH.test(target))
    throw new SitetrieError("BAD_FILE", `There is no file ${shown}. Name one file, or start a URL with https://`);
  if (route !== "" && !call.input.render) {
    const remedy = "Add --render, or leave the fragment out.";
    throw new SitetrieError("BAD_URL", `Only the scripts of ${shown} know what ${route} is. ${remedy}`);
  }
  for (const wanted: string[] = []; ; ) {
    const { graph, close } = await fetchPage(target, route, call, wanted).catch((error) => {
      if (error instanceof SitetrieError)
        error.message = toFileUrl(error.message.replace(/^Cannot crawl/, "Cannot read"));
      throw error;
    });
    try {
      // A stub forwards with a link, which is only known to be one once the page has been read.
      const { pages } = modelOf(graph);
      const end = pages.destination(0);
      const node = end < 0 ? endOfRedirects(graph, 0) : end;
      const isUnread = graph.reason(node) === "depth" && wanted.length < MAX_STUBS;
      if (!isUnread) return markdownOf(graph, node, shown, anchor, call);
      wanted.push(graph.url(node));
    } finally {
      close();
    }
  }
}
