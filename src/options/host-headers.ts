import { expected, headers, listOf, type Parser } from "./values.js";

type Headers = Readonly<Record<string, string>>;

/** The headers for each host, which is a hostname that may have a port after it and `http://` before it. */
export type HeadersByHost = Readonly<Record<string, Headers>>;

const HOST = /^(?:(http:\/\/)|https:\/\/)?([^\s:/@*?#\\,]+|\[[\da-f:.]+\])(?::(\d+))?\/?$/i;
const EXPECTATION = "'HOST=Name: value' for one exact host, such as 'github.com=Authorization: Bearer TOKEN'";

function parseHost(text: string): string {
  const [, plain = "", name, port] = HOST.exec(text.trim()) ?? expected(EXPECTATION);
  const { hostname } = URL.parse(`http://${name}:${port ?? ""}/`) ?? expected(EXPECTATION);
  return `${plain.toLowerCase()}${hostname}${port ? `:${Number(port)}` : ""}`;
}

function parseEntry(entry: unknown): [host: string, headers: unknown] {
  if (Array.isArray(entry) && entry.length === 2) return [parseHost(String(entry[0])), entry[1]];
  const [, host, line] = (typeof entry === "string" && /^([^=]*)=(.*:.*)$/s.exec(entry)) || expected(EXPECTATION);
  return [parseHost(host), line];
}

export const hostHeaders: Parser<HeadersByHost> = (value) => {
  const isObject = typeof value === "object" && value !== null;
  const entries = isObject ? (Symbol.iterator in value ? [...(value as unknown[])] : Object.entries(value)) : value;
  const byHost = new Map<string, Headers>();
  for (const [host, given] of listOf(parseEntry)(entries))
    byHost.set(host, headers([byHost.get(host) ?? {}, headers(given)].flatMap(Object.entries)));
  return Object.fromEntries(byHost);
};

/**
 * Returns the headers that were given for the host of a URL, if any. With `plainBy`, only those count whose host was
 * written with `http://`, or also those with the URL's port.
 */
export function headersOfHost(
  byHost: HeadersByHost,
  url: string,
  plainBy?: "scheme" | "scheme-or-port",
): Headers | undefined {
  const parsed = URL.parse(url);
  if (!parsed) return undefined;
  const { hostname, port, protocol } = parsed;
  const withPort = `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
  const names = [`http://${hostname}`, `http://${withPort}`];
  if (!plainBy) names.unshift(hostname);
  // Port 443 stands for https, even in a link that says http.
  if (!plainBy || (plainBy === "scheme-or-port" && port !== "443")) names.push(withPort);
  const found = names.filter((name) => Object.hasOwn(byHost, name)).map((name) => byHost[name]);
  return found.length > 0 ? Object.assign({}, ...found) : undefined;
}
