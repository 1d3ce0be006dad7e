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

function* formatPath({ url, steps, linkedFrom }: ClickPath, show: Show): Generator<string> {
  const last = steps.at(-1);
  if (last)
    yield `${count(last.clicks, "click")} from the start:\n${steps.map((step) => stepLine(step, show)).join("\n")}\n`;
  else yield `No links lead from the start to ${printable(show(url))}\n`;
  yield linkedFrom.length > 0 ? `\nLinked from ${count(linkedFrom.length, "page")}:\n` : "\nNo page links to it.\n";
  for (let at = 0; at < linkedFrom.length; at += LINES_PER_WRITE) {
    const pages = linkedFrom.slice(at, at + LINES_PER_WRITE);
    yield pages.map((page) => `  ${printable(show(page))}\n`).join("");
  }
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
