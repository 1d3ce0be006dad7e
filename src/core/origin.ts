// Every stage needs the origin or hostname of every URL, and `new URL` is too slow for that. Consecutive URLs nearly
// always share their origin, so the last result is checked first.

const ORIGIN = /^[a-z][a-z\d+.-]*:\/\/[^/?#]*/i;
const HTTP_ORIGIN = /^https?:\/\/[^\\]/i;
const MAX_CACHED_HOSTNAMES = 10_000;

const hostnames = new Map<string, string>();
/** `prefix` is the origin with the slash that follows it. A hostname is only parsed when it is needed. */
let last: { readonly prefix: string; readonly origin: string; hostname?: string } = { prefix: "/", origin: "" };
let lastUrl = "/";

/** The text before the path, as written: "http://h:81" for "http://h:81/a". It is "" for a URL without a host. */
export function originOf(url: string): string {
  if (url === lastUrl) return last.origin;
  lastUrl = url;
  // Unlike `startsWith`, this is not expanded into a loop in every caller that V8 optimises.
  if (url.lastIndexOf(last.prefix, 0) !== 0) {
    const origin = ORIGIN.exec(url)?.[0] ?? "";
    last = { prefix: `${origin}/`, origin, hostname: undefined };
  }
  return last.origin;
}

/** The text after the origin: the path, the query and the fragment. */
export const withoutOrigin = (url: string): string => url.slice(originOf(url).length);

/** The text before the query or the fragment. */
export function withoutQuery(url: string): string {
  const at = url.search(/[?#]/);
  return at < 0 ? url : url.slice(0, at);
}

/** The hostname that `new URL` gives. It is "" for anything but an http or https URL. */
export function hostnameOf(url: string): string {
  const origin = originOf(url);
  if (last.hostname !== undefined) return last.hostname;
  // A caller's source may spell a URL in any way that the URL parser accepts, such as "http:host/path".
  if (!HTTP_ORIGIN.test(origin)) return parseHostname(url);
  last.hostname = hostnames.get(origin) ?? parseHostname(origin);
  if (hostnames.size >= MAX_CACHED_HOSTNAMES) hostnames.clear();
  hostnames.set(origin, last.hostname);
  return last.hostname;
}

/** The hostname without `www.`, which is the same for a host and its alias. */
export const bareHostnameOf = (url: string): string => hostnameOf(url).replace(/^www\./, "");

function parseHostname(text: string): string {
  const url = URL.parse(text);
  return url?.protocol === "http:" || url?.protocol === "https:" ? url.hostname : "";
}

/** A hostname as the network knows it: `[::1]` becomes `::1`. */
export const withoutBrackets = (host: string): string => host.replace(/^\[(.*)\]$/, "$1");
