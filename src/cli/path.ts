import { openCrawl } from "../api/crawl.js";
import type { ClickPath, PathStep } from "../index.js";
import { count, printable } from "../util/text.js";
import type { Call } from "./call.js";
import { print } from "./terminal.js";

const LINES_PER_WRITE = 1000;

type Show = (url: string) => string;

function stepLine({ url, clicks, state, status, reason, title }: PathStep, show: Show): string {
  const cause = reason === undefined || reason === "http" ? status : reason;
  const detail = state === "ok" ? title : `(${state}${cause === undefined ? "" : `: ${cause}`})`;
  return printable(`  ${clicks}  ${show(url)}${detail ? `  ${detail}` : ""}`);
}

function* formatPath({ url, steps, linkedFrom, unread }: ClickPath, show: Show): Generator<string> {
  const last = steps.at(-1);
  if (last)
    yield `${count(last.clicks, "click")} from the start:\n${steps.map((step) => stepLine(step, show)).join("\n")}\n`;
  else yield `No links${unread ? " that were read" : ""} lead from the start to ${printable(show(url))}\n`;
  if (linkedFrom.length > 0) yield `\nLinked from ${count(linkedFrom.length, "page")}:\n`;
  else yield `\nNo page${unread ? " that was read" : ""} links to it.\n`;
  for (let at = 0; at < linkedFrom.length; at += LINES_PER_WRITE) {
    const pages = linkedFrom.slice(at, at + LINES_PER_WRITE);
    yield pages.map((page) => `  ${printable(show(page))}\n`).join("");
  }
  if (!unread) return;
  const first = `${unread.count > 1 ? "the first is " : ""}${printable(show(unread.url))}`;
  yield `\n${count(unread.count, "URL was", "URLs were")} not read, and may link to it (${first}).\n`;
}

export async function pathCommand({ args: [file, url], status, signal }: Call): Promise<number> {
  const site = await openCrawl(file);
  try {
    if (!site.info.finished) status.note(`${file} is unfinished, so some links are not known yet.`);
    await print(
      formatPath(site.path(url), (one) => site.displayUrl(one)),
      signal,
    );
    return 0;
  } finally {
    site.close();
  }
}
