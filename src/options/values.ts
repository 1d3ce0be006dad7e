import { isIP } from "node:net";
import { hostnameOf, withoutBrackets } from "../core/origin.js";
import { FAILURES, type Reason } from "../core/records.js";
import { parseUrl } from "../url/identity.js";

/** A parser throws this with a description of what it expected. The caller adds the name of the option. */
export class InvalidValue extends Error {}

/** A parser accepts text from the command line, a value from a program, or its own result. */
export interface Parser<Value> {
  (value: unknown): Value;
  /** What it accepts, for the JSON schema. */
  readonly choices?: readonly string[];
  readonly range?: readonly number[];
}

const NUMBER = /^(\d+(?:\.\d+)?|\.\d+) ?([a-z]*)$/i;
/** The longest time that a timer can wait, which is about 25 days. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

export function expected(expectation: string): never {
  throw new InvalidValue(expectation);
}

export const boolean: Parser<boolean> = (value) => (typeof value === "boolean" ? value : expected("true or false"));

export const text: Parser<string> = (value) =>
  typeof value === "string" && value !== "" ? value : expected("a non-empty string");

export const anyText: Parser<string> = (value) => (typeof value === "string" ? value : expected("text"));

export const textOrList: Parser<string | string[]> = (value) => (Array.isArray(value) ? value.map(text) : text(value));

export function oneOf<const Choice extends string>(choices: readonly Choice[]): Parser<Choice> {
  const parse: Parser<Choice> = (value) =>
    choices.find((choice) => choice === value) ?? expected(`one of ${choices.join(", ")}`);
  return Object.assign(parse, { choices });
}

export function integer(min: number, max = Infinity): Parser<number> {
  const parse: Parser<number> = (value) => {
    const number = typeof value === "string" && /^\d+$/.test(value) ? Number(value) : value;
    const valid = typeof number === "number" && Math.floor(number) === number && number >= min && number <= max;
    return valid ? number : expected(`a whole number from ${min}${max === Infinity ? " up" : ` to ${max}`}`);
  };
  return Object.assign(parse, { range: [min, max] });
}

/** Parses a positive number. As text, it may be followed by one of `units`. */
function measure(units: Readonly<Record<string, number>>, max: number, expectation: string): Parser<number> {
  return (value) => {
    const [, digits, unit = ""] = (typeof value === "string" && NUMBER.exec(value.trim())) || [];
    const number = typeof value === "number" ? value : Number(digits) * units[unit.toLowerCase()];
    return number > 0 && number <= max ? number : expected(expectation);
  };
}

export const rate = measure({ "": 1 }, Infinity, "a number above 0, such as 5 or 0.5");

/** Returns milliseconds. Text without a unit is in seconds, as with curl and wget. */
export const duration = measure(
  { "": 1000, ms: 1, s: 1000, m: 60_000, min: 60_000, h: 3_600_000 },
  MAX_TIMER_MS,
  "a time such as 30s, 500ms or 2m",
);

export const durationOrZero: Parser<number> = (value) =>
  /^0+ ?(ms|s|m|min|h)?$/.test(String(value)) ? 0 : duration(value);

const [HOUR, DAY] = [3_600_000, 86_400_000];
const AGE = "a time with its unit, such as 7d, 12h or 2w";
const anyAge = measure({ s: 1000, m: 60_000, min: 60_000, h: HOUR, d: DAY, w: 7 * DAY }, Infinity, AGE);

/** Returns milliseconds. A number below 1000 is refused, because it was meant as days or seconds. */
export const age: Parser<number> = (value) => {
  if (/^0+ ?(s|m|min|h|d|w)?$/.test(String(value))) return 0;
  return anyAge(value) >= 1000 ? anyAge(value) : expected(AGE);
};

const [KB, MB, GB] = [2 ** 10, 2 ** 20, 2 ** 30];
const bytes = measure(
  { "": 1, b: 1, k: KB, kb: KB, kib: KB, m: MB, mb: MB, mib: MB, g: GB, gb: GB, gib: GB },
  GB,
  "a size such as 64MB or 500KB, up to 1GB",
);

/** Returns a whole number of bytes. */
export const size: Parser<number> = (value) => Math.ceil(bytes(value));

export function listOf<Item>(read: Parser<Item>): Parser<Item[]> {
  return (value) => (Array.isArray(value) ? value : [value]).map(read);
}

/** A list whose items may also be joined by commas. */
export function commaList<Item>(parse: Parser<Item>): Parser<Item[]> {
  return (value) => listOf(text)(value).flatMap((item) => item.split(/, ?/).map(parse));
}

export const glob: Parser<string> = (value) => {
  const input = text(value);
  const rooted = /^([/*{]|https?(:|\*|\{))/i.test(input);
  return rooted ? input : expected('a glob that starts with "/", "*" or a scheme, such as "/docs/**" or "*.pdf"');
};

export const mediaRange: Parser<string> = (value) =>
  /^([\w.+-]+\/([\w.+-]+|\*)|\*\/\*)$/.test(text(value))
    ? text(value).toLowerCase()
    : expected('a media type such as "application/pdf", or a range such as "image/*"');

/** HTTP statuses and the reasons of failures, as numbers or as text: "404", "401,403", "500-504", "5xx", "timeout". */
export const statusesOrReasons: Parser<(number | Reason)[]> = (value) => {
  const parts = [value].flat().flatMap((one) =>
    String(one)
      .trim()
      .split(/\s*,\s*/),
  );
  return parts.flatMap((part): (number | Reason)[] => {
    const reason = FAILURES.find((failure) => failure === part);
    if (reason) return [reason];
    const span = /^\dxx$/i.test(part) ? `${part[0]}00-${part[0]}99` : part;
    const [, from, to = from] = /^([1-9]\d\d)(?:-(\d{3}))?$/.exec(span) ?? [];
    if (!(Number(from) <= Number(to)))
      expected(`a status, a list or a range, such as 404, 401,403, 500-504 or 5xx, or one of ${FAILURES.join(", ")}`);
    return Array.from({ length: Number(to) - Number(from) + 1 }, (_, at) => Number(from) + at);
  });
};

export const baseUrl: Parser<string> = (value) => {
  const input = text(value);
  const valid = /^(https?:\/\/[^/]|\/(?!\/))[^?#]*$/i.test(input) && parseUrl(input, "http://h/");
  return valid ? input : expected("a URL such as https://example.com/docs/, or a path such as /docs/");
};

/** Turns an object, or an iterable of pairs such as a Map or a `Headers`, into lines. Any other value is returned as it is. */
export function pairLines(value: unknown, separator: string): unknown {
  if (typeof value !== "object" || value === null || value instanceof Promise) return value;
  const entries = Symbol.iterator in value ? [...(value as Iterable<unknown>)] : Object.entries(value);
  return entries.map((entry) => (Array.isArray(entry) && entry.length === 2 ? entry.join(separator) : entry));
}

/** Parses lines that hold a name, a separator and a value. */
function pairs(
  separator: string,
  expectation: string,
  valid: (name: string, value: string) => boolean,
): Parser<[name: string, value: string][]> {
  return (value) =>
    listOf((line): [string, string] => {
      const [name, rest] = typeof line === "string" ? splitPair(line, separator) : ["", ""];
      return valid(name, rest) ? [name, rest] : expected(expectation);
    })(pairLines(value, separator));
}

function splitPair(line: string, separator: string): [name: string, value: string] {
  const at = line.indexOf(separator);
  return at < 0 ? ["", ""] : [line.slice(0, at).trim().toLowerCase(), line.slice(at + 1).trim()];
}

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t -~\x80-\xff]*$/;
const CONNECTION_HEADERS = ["connection", "content-length", "expect", "keep-alive", "transfer-encoding", "upgrade"];

const headerPairs = pairs(
  ":",
  `"Name: value" in Latin-1 on one line, and none of ${CONNECTION_HEADERS.join(", ")}`,
  (name, value) => HEADER_NAME.test(name) && HEADER_VALUE.test(value) && !CONNECTION_HEADERS.includes(name),
);

/** Header names in lower case, each with its values combined. */
export const headers: Parser<Readonly<Record<string, string>>> = (value) => {
  const combined = new Map<string, string>();
  for (const [name, text] of headerPairs(value)) {
    const earlier = combined.get(name);
    combined.set(name, earlier === undefined ? text : `${earlier}${name === "cookie" ? ";" : ","} ${text}`);
  }
  return Object.fromEntries(combined);
};

export const headerValue: Parser<string> = (value) =>
  HEADER_VALUE.test(text(value)) ? text(value) : expected("Latin-1 text on one line");

export const hostname: Parser<string> = (value) =>
  (/^([^\s:/]+|\[.*\])$/.test(text(value)) && hostnameOf(`http://${value}/`)) ||
  expected("a hostname such as old.example.com");

const addressPairs = pairs(
  "=",
  "HOST=ADDRESS, such as example.com=127.0.0.1",
  (host, address) => /^[^\s:/]+$/.test(host) && URL.canParse(`http://${host}/`) && isIP(withoutBrackets(address)) !== 0,
);

/** Hostnames, each with the IP address to use for it. */
export const addresses: Parser<Readonly<Record<string, string>>> = (value) =>
  Object.fromEntries(
    addressPairs(value).map(([host, address]) => [hostnameOf(`http://${host}/`), withoutBrackets(address)]),
  );

export const range: Parser<string> = (value) => {
  const [address, bits = "0", more] = text(value).split("/");
  const valid = isIP(address) !== 0 && /^\d+$/.test(bits) && Number(bits) <= (isIP(address) === 4 ? 32 : 128);
  return valid && more === undefined ? text(value) : expected("an address range such as 10.0.0.0/8");
};

export const brokerUrl: Parser<string> = (value) => {
  const url = URL.canParse(String(value)) ? new URL(String(value)) : undefined;
  const valid =
    url?.hostname && /^rediss?:$/.test(url.protocol) && /^(\/\d*)?$/.test(url.pathname + url.search + url.hash);
  return valid ? url.href : expected("an address such as redis://HOST:6379 or rediss://USER:PASSWORD@HOST:6379");
};

export const lease: Parser<number> = (value) =>
  duration(value) >= 100 ? duration(value) : expected("a time of 100ms or more, such as 10s");
