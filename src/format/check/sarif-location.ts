import { isAbsolute } from "node:path";
import { pathToFileURL } from "node:url";
import type { Location } from "../../findings/describe.js";
import { decoded } from "../../url/address.js";
import { wellFormed } from "../text.js";

const encodeSegments = (segments: string[]): string => segments.map(wellFormed).map(encodeURIComponent).join("/");

/** Whether the location is a file under the working directory, which GitHub takes to be the checkout. */
export const isInCheckout = ({ file }: Location): boolean =>
  file !== undefined && !file.startsWith("../") && !isAbsolute(file);

/** GitHub rejects any scheme but `file`, so a page becomes a path such as `example.com/docs/index.html`. */
function pagePath(url: string): string {
  const [, path, query] = /^(?:\w+:\/*)?([^?]*)(.*)$/s.exec(url) as RegExpExecArray;
  const segments = path.split("/").map(decoded);
  const name = segments.pop() || "index.html";
  return encodeSegments([...segments.filter(Boolean), name + query]);
}

function uriOf(location: Location): string {
  const { url, file } = location;
  if (file === undefined) return pagePath(url);
  if (isInCheckout(location)) return encodeSegments(file.split("/"));
  // RFC 3986 allows fewer characters than a browser leaves in a URL.
  return pathToFileURL(file).href.replace(/[[\]^|]/g, encodeURIComponent);
}

/** GitHub requires a line, so a finding about a whole page is put on its first. */
export function physicalLocation(location: Location): object {
  return {
    artifactLocation: { uri: uriOf(location) },
    region: { startLine: location.line ?? 1, startColumn: location.column ?? 1 },
  };
}
