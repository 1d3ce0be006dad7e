import { posix } from "node:path";
import { FOLLOW, type Link } from "../../../core/links.js";
import { withoutQuery } from "../../../core/origin.js";
import { isPlainUrl } from "../../../url/identity.js";
import { leavingUrl } from "../../../url/mounts.js";
import { resolveLink } from "../../../url/resolver.js";

export const NOT_RELATIVE = /^(?:[a-z][a-z\d+.-]*:|\/\/)/i;
const FROM_HERE = /^\.?\//;

/** Resolves a link of the Markdown file at `page` as GitHub does. `base` is the URL of the repository's root. */
export function resolveInRepository(text: string, page: string, base: string, ignoreParams: readonly string[]): Link {
  if (text[0] === "#") return { url: page, kind: FOLLOW };
  if (NOT_RELATIVE.test(text)) {
    const hash = text.indexOf("#");
    const url = hash < 0 ? text : text.slice(0, hash);
    return isPlainUrl(url) ? { url, kind: FOLLOW } : resolveLink(url, page, ignoreParams);
  }
  // A query, such as `?raw=true`, only changes how the file is shown. A backslash is part of a name.
  const written = withoutQuery(text).replaceAll("\\", "%5C");
  if (written === "") return { url: page, kind: FOLLOW };
  const folder = written[0] === "/" ? "" : page.slice(base.length, page.lastIndexOf("/") + 1);
  const joined = base + folder + written.replace(FROM_HERE, "");
  if (isPlainUrl(joined)) return { url: joined, kind: FOLLOW };
  const path = posix.normalize(`./${folder}${written}`);
  return resolveLink(leavingUrl(base, path) ?? `./${path}`, base, ignoreParams);
}
