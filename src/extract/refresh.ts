import type { Link } from "../core/links.js";
import { firstHeader, type Response } from "../core/response.js";
import { escapeHeader } from "../url/identity.js";
import { resolveLink } from "../url/resolver.js";

const DELAY = /^[\t\n\f\r ]*[\d.]+(?=[\t\n\f\r ;,])[\t\n\f\r ]*[;,]?[\t\n\f\r ]*/;
const URL_KEYWORD = /^url[\t\n\f\r ]*=[\t\n\f\r ]*/i;

/** The URL that a refresh leads to, by the HTML standard's "shared declarative refresh steps". */
export function refreshTarget(content: string): string | undefined {
  const delay = DELAY.exec(content);
  if (!delay || delay[0].length === content.length) return undefined;
  const target = content.slice(delay[0].length).replace(URL_KEYWORD, "");
  return target[0] === '"' || target[0] === "'" ? target.slice(1).split(target[0], 1)[0] : target;
}

/** The link in a response's `Refresh` header, if there is one. */
export function refreshHeaderLink(
  { headers }: Response,
  url: string,
  ignoreParams: readonly string[],
): Link | undefined {
  const content = firstHeader(headers, "refresh");
  const target = content && refreshTarget(content);
  const link = target ? resolveLink(escapeHeader(target), url, ignoreParams) : undefined;
  return link?.url ? link : undefined;
}
