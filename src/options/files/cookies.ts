import { hostnameOf } from "../../core/origin.js";
import { badFile, readText } from "./text.js";

const MAX_FILE_BYTES = 16 << 20;
const FORMATS = "Give a Netscape cookies.txt, as curl -c writes it, or the JSON of Playwright's storageState().";

/** One cookie of a file. No message may show its value. */
export interface FileCookie {
  readonly name: string;
  readonly value: string;
  readonly host: string;
  readonly includeSubdomains: boolean;
  readonly path: string;
  readonly secure: boolean;
  /** In milliseconds since 1970. It is infinite for a session cookie. */
  readonly expiresAt: number;
}

/** The entries of each origin. No message may show them. */
export type LocalStorage = Readonly<Record<string, readonly (readonly [name: string, value: string])[]>>;

interface CookieFile {
  readonly cookies: FileCookie[];
  readonly storage: LocalStorage;
}

/** Reads a Netscape cookies.txt, a Playwright storage state, or the array of cookies that such a state holds. */
export async function readCookieFile(path: string, signal?: AbortSignal): Promise<CookieFile> {
  const text = await readText(path, MAX_FILE_BYTES, signal);
  return /^\s*[{[]/.test(text) ? parseStorageState(path, text) : { cookies: parseNetscape(path, text), storage: {} };
}

/** wget writes the port after the domain, although a cookie applies to every port. */
const hostOf = (domain: string): string => hostnameOf(URL.parse(`http://${domain.replace(/^\./, "")}/`)?.href ?? "");

/** A session cookie has the time 0 in a cookies.txt, and -1 in a storage state. */
const expiryOf = (seconds: number): number => (seconds > 0 ? 1000 * seconds : Infinity);

const NETSCAPE_LINE = /^(\S+)\t(true|false)\t([^\t]*)\t(true|false)\t(-?[\d.]*)\t([^\t]*)(?:\t([^\t]*))?$/i;

function parseNetscape(path: string, text: string): FileCookie[] {
  return text.split("\n").flatMap((raw, index): FileCookie[] => {
    const line = raw.trimStart().replace(/^#HttpOnly_/, "");
    if (line === "" || line.startsWith("#")) return [];
    const [, domain = "", subdomains, cookiePath, secure, expires, name, value = ""] = NETSCAPE_LINE.exec(line) ?? [];
    const host = hostOf(domain);
    if (host === "") {
      const fields = "domain, TRUE or FALSE, path, TRUE or FALSE, expiry, name and value";
      throw badFile(path, index + 1, `is not a cookie, which has ${fields}, separated by tabs. ${FORMATS}`);
    }
    const flags = { includeSubdomains: /true/i.test(subdomains), secure: /true/i.test(secure) };
    return [{ name, value: value.trim(), host, path: cookiePath, expiresAt: expiryOf(Number(expires)), ...flags }];
  });
}

function parseStorageState(path: string, text: string): CookieFile {
  let state: unknown;
  try {
    state = JSON.parse(text);
  } catch {
    // The parser's message quotes the file, which holds secrets.
    throw badFile(path, undefined, `is not valid JSON. ${FORMATS}`);
  }
  const cookies = Array.isArray(state) ? state : (state as { cookies?: unknown }).cookies;
  if (!Array.isArray(cookies)) throw badFile(path, undefined, `has no array named "cookies". ${FORMATS}`);
  return {
    cookies: cookiesOf(path, cookies),
    storage: storageOf(path, (state as { origins?: unknown }).origins ?? []),
  };
}

function storageOf(path: string, origins: unknown): LocalStorage {
  const malformed = () => badFile(path, undefined, `has "origins" that are not those of a storage state. ${FORMATS}`);
  if (!Array.isArray(origins)) throw malformed();
  const entries = origins.map((one) => {
    const [origin, items] = [URL.parse(one?.origin)?.origin, one?.localStorage ?? []];
    const isItem = (item?: Record<string, unknown>) => typeof item?.name === "string" && typeof item.value === "string";
    if (!origin || !Array.isArray(items) || !items.every(isItem)) throw malformed();
    return [origin, items.map(({ name, value }) => [name, value] as const)] as const;
  });
  return Object.fromEntries(entries.filter(([, items]) => items.length > 0));
}

function cookiesOf(path: string, cookies: (Record<string, unknown> | null)[]): FileCookie[] {
  return cookies.map((cookie, index) => {
    const { name, value, domain, path: cookiePath = "/", secure, expires } = cookie ?? {};
    if (typeof name !== "string" || typeof value !== "string" || typeof domain !== "string" || hostOf(domain) === "") {
      throw badFile(path, undefined, `cookie ${index + 1} lacks a name, a value or a domain. ${FORMATS}`);
    }
    const flags = { includeSubdomains: domain.startsWith("."), secure: secure === true };
    return {
      name,
      value,
      host: hostOf(domain),
      path: String(cookiePath),
      expiresAt: expiryOf(Number(expires)),
      ...flags,
    };
  });
}
