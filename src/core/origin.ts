// Every stage asks for the origin or hostname of every URL, and `new URL` is too slow for that. Consecutive URLs nearly
// always share their origin, so the last answer is checked first.

const ORIGIN = /^[a-z][a-z\d+.-]*:\/\/[^/?#]*/i;
const HTTP_ORIGIN = /^https?:\/\/[^\\]/i;
const SLASH = 0x2f;
const MAX_CACHED_HOSTNAMES = 10_000;

const hostnames = new Map<string, string>();
let lastOrigin = "";
let lastParsed = { origin: "", hostname: "" };

/** The text before the path, as written: "http://h:81" for "http://h:81/a". It is "" for a URL without a host. */
export function originOf(url: string): string {
  if (lastOrigin !== "" && url.charCodeAt(lastOrigin.length) === SLASH && url.startsWith(lastOrigin)) return lastOrigin;
  lastOrigin = ORIGIN.exec(url)?.[0] ?? "";
  return lastOrigin;
}

/** The hostname that `new URL` gives. It is "" for anything but an http or https URL. */
export function hostnameOf(url: string): string {
  const origin = originOf(url);
  if (origin === lastParsed.origin && origin !== "") return lastParsed.hostname;
  // A caller's source may spell a URL in any way that the URL parser accepts, such as "http:host/path".
  if (!HTTP_ORIGIN.test(origin)) return parseHostname(url);
  let hostname = hostnames.get(origin);
  if (hostname === undefined) {
    hostname = parseHostname(origin);
    if (hostnames.size >= MAX_CACHED_HOSTNAMES) hostnames.clear();
    hostnames.set(origin, hostname);
  }
  lastParsed = { origin, hostname };
  return hostname;
}

function parseHostname(text: string): string {
  const url = URL.parse(text);
  return url?.protocol === "http:" || url?.protocol === "https:" ? url.hostname : "";
}

/** A hostname as the network knows it: `[::1]` becomes `::1`. */
export const withoutBrackets = (host: string): string => host.replace(/^\[(.*)\]$/, "$1");
