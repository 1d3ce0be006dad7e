import type { Mount } from "../../core/graph.js";
import type { Notify } from "../../core/visitor.js";
import { loadMarkdownParser } from "../../extract/parsers/markdown/tree.js";
import { MARKDOWN_FILE } from "../../options/folders.js";
import { FolderIndex } from "./files.js";
import { HTML_FILE, StaticHost } from "./host.js";
import { Repository } from "./repository.js";
import type { HostName } from "./routing.js";
import type { FolderHost } from "./types.js";

export function openHost(mount: Mount, host: HostName, notify: Notify): FolderHost {
  if (!mount.markdown) return new StaticHost(mount, host, notify);
  // Without the parser, the crawl must fail before it starts, and not once for each file.
  loadMarkdownParser();
  return new Repository(mount, notify);
}

export function holdsOnlyMarkdown(folder: string): boolean {
  const files = new FolderIndex(folder);
  if (files.kind("index.html") === "file") return false;
  return files.matching(HTML_FILE).next().done === true && !files.matching(MARKDOWN_FILE).next().done;
}
