import type { Mount } from "../../core/graph.js";
import type { Notify } from "../../core/visitor.js";
import { loadMarkdownParser } from "../../extract/parsers/markdown/tree.js";
import type { FolderIndex } from "./files.js";
import { StaticHost } from "./host.js";
import { Repository } from "./repository.js";
import type { HostName } from "./routing.js";
import type { FolderHost } from "./types.js";

export function openHost(mount: Mount, files: FolderIndex, host: HostName, notify: Notify): FolderHost {
  if (!mount.markdown) return new StaticHost(mount, files, host, notify);
  // Without the parser, the crawl must fail before it starts, and not once for each file.
  loadMarkdownParser();
  return new Repository(mount, files, notify);
}
