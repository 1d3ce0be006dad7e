import { posix } from "node:path";
import type { Link } from "../../../core/links.js";
import { leavingUrl } from "../../../url/mounts.js";
import { resolveLink } from "../../../url/resolver.js";

/** Resolves a link of the Markdown file at `page` as GitHub does. `base` is the URL of the repository's root. */
export function resolveInRepository(text: string, page: string, base: string, ignoreParams: readonly string[]): Link {
  if (/^([a-z][a-z\d+.-]*:|\/\/)/i.test(text)) return resolveLink(text.split("#", 1)[0], page, ignoreParams);
  // A query, such as `?raw=true`, only changes how the file is shown. A backslash is part of a name.
  const written = text.split(/[?#]/, 1)[0].replaceAll("\\", "%5C");
  if (written === "") return resolveLink(page, page, ignoreParams);
  const folder = written[0] === "/" ? "" : page.slice(base.length, page.lastIndexOf("/") + 1);
  const path = posix.normalize(`./${folder}${written}`);
  return resolveLink(leavingUrl(base, path) ?? `./${path}`, base, ignoreParams);
}
