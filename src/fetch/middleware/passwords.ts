// Keeps the passwords of the start URLs, and the tokens of headers and cookies, out of every result, because a page may
// repeat them.

import { unescape as percentDecoded } from "node:querystring";
import { deflateContent, inflateContent } from "../../content/stored-html.js";
import { FACTS, type FactName } from "../../core/facts.js";
import { packLinks, unpackLinks } from "../../core/links.js";
import { isHtml } from "../../core/media-types.js";
import { withoutOrigin } from "../../core/origin.js";
import type { PageRecord } from "../../core/records.js";
import { rewriteLinks } from "../../core/rewrite-links.js";
import type { Visitor } from "../../core/visitor.js";
import { digestOf } from "../../extract/extractors/body.js";
import { isRandom, isSecretName } from "../../url/secrets.js";
import { escapeRegExp } from "../../util/text.js";
import type { FetchJob, RequestHeaders } from "../fetcher.js";
import { isLogin } from "./credentials.js";

/** It needs no escape in a URL, in HTML, in JSON or in Markdown. */
const MASK = "HIDDEN-PASSWORD";
/** Hiding a password such as `admin` wherever that word stands would garble the site, and give the password away. */
const ORDINARY_TEXT = /^(?:.{0,5}|[A-Za-z][a-z]{0,11}|\d{0,9})$/;

/** A shorter value may be a word or a number that the site uses for other things. */
const NAMED_TOKEN = /^([^=]+)=(\S{16,})$/;

const hex = (code: number): string =>
  code.toString(16).replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);

/** A pattern for a text in which any character may be escaped as in a URL, repeatedly, or as in HTML or JavaScript. */
function anySpelling(text: string): string {
  return Array.from(text, (char) => {
    const [bytes, code] = [Buffer.from(char), char.codePointAt(0) as number];
    const forms = [
      Array.from(bytes, (byte) => `%(?:25){0,4}0?${hex(byte)}`).join(""),
      `&#(?:0{0,4}${code}|[xX]0{0,4}${hex(code)});`,
      `\\\\[ux]0{0,3}${hex(code)}`,
      ...(/[A-Za-z\d]/.test(char) ? [] : ["&[A-Za-z]{2,8};", `\\\\${escapeRegExp(char)}`]),
      ...(char === " " ? ["\\+"] : []),
      // A body is searched as bytes.
      ...new Set([char, bytes.toString("latin1")].map(escapeRegExp)),
    ];
    return `(?:${forms.join("|")})`;
  }).join("");
}

const base64Of = (authorization: string): string => authorization.slice("Basic ".length);

function loginOf(authorization: string): { user: string; password: string } {
  const [user, ...rest] = Buffer.from(base64Of(authorization), "base64").toString().split(":");
  // A user without a password is a token.
  return rest.join(":") === "" ? { user: "", password: user } : { user, password: rest.join(":") };
}

function patternsOf(authorization: string, starts: readonly string[]): string[] {
  const { user, password } = loginOf(authorization);
  const spelt = anySpelling(password);
  const encoded = anySpelling(base64Of(authorization).replace(/=+$/, ""));
  // A hostname is public, and another one would lead to another site.
  const outsideHost = `(?=${spelt})(?!(?<=//[\\w.-]{0,253})[\\w-]+\\.[\\w.-]+(?![\\w.@-]))${spelt}`;
  if (!ORDINARY_TEXT.test(password) && !starts.some((url) => url.includes(password))) return [encoded, outsideHost];
  const labels = [`(?:pass(?:word|wd)?|pwd?)${anySpelling("=")}`, ...(user ? [anySpelling(`${user}:`)] : [])];
  return [`(?<=Basic )${encoded}`, `(?=${spelt})(?<=${labels.join("|")})${spelt}(?![A-Za-z\\d])`];
}

/** The secrets in the user's headers and cookies, each with a mask that names it and so suits a later session too. */
function tokensOf({ options, cookies = [], info }: FetchJob): [mask: string, token: string][] {
  const headers = [options.header, ...Object.values(options.hostHeader)].flatMap((all) => Object.entries(all));
  const pairs = [
    ...headers
      .filter(([name, value]) => isLogin({ [name]: value }))
      .flatMap(([name, value]) => (name === "cookie" ? value.split(";") : `${name}=${value.split(" ").at(-1)}`)),
    ...cookies.map(({ line }) => line.split(";", 1)[0]),
  ];
  return pairs.flatMap((pair): [string, string][] => {
    const [, name, token] = NAMED_TOKEN.exec(pair.trim()) ?? [];
    if (!token) return [];
    // A session's cookie may have any name. A page may escape the rest of a value in any way, but has its random parts as they are.
    const parts = percentDecoded(token)
      .split(/[^A-Za-z\d]/)
      .filter(isRandom);
    const prefix = `HIDDEN-${name.toUpperCase().replace(/[^A-Z\d]/g, "")}`;
    return (parts.length > 0 || isSecretName(name) ? [...new Set([token, ...parts])] : [])
      .map((text, at): [string, string] => [`${prefix}-${at === 0 ? "" : `${at}-`}VALUE`, text])
      .filter(([, text]) => !info.starts.some((url) => url.includes(text)));
  });
}

/** Returns a function that hides the passwords and tokens of a job in a text, if it has any. */
export function passwordMask(job: FetchJob): ((text: string) => string) | undefined {
  const patterns = [...new Set(Object.values(job.logins))].flatMap((login) => patternsOf(login, job.info.starts));
  const masks = tokensOf(job).flatMap(([mask, token]) =>
    [...new Set([token, encodeURIComponent(token), percentDecoded(token)])].map((spelt): [RegExp, string] => [
      new RegExp(escapeRegExp(spelt), "g"),
      mask,
    ]),
  );
  if (patterns.length > 0) masks.push([new RegExp(patterns.join("|"), "g"), MASK]);
  return masks.length > 0 ? (text) => masks.reduce((rest, [one, mask]) => rest.replace(one, mask), text) : undefined;
}

function maskBytes<Bytes extends Uint8Array>(bytes: Bytes, mask: (text: string) => string): Bytes | Buffer {
  const text = Buffer.from(bytes).toString("latin1");
  const masked = mask(text);
  return masked === text ? bytes : Buffer.from(masked, "latin1");
}

/** Applies `mask` to every text of a record, and `maskLink` to its links. */
export function maskRecord(
  url: string,
  given: PageRecord,
  mask: (text: string) => string,
  maskLink = mask,
): PageRecord {
  const record = rewriteLinks(url, given, maskLink);
  const facts: Record<string, unknown> = record.facts;
  const maskText = (_: string, value: unknown): unknown => (typeof value === "string" ? mask(value) : value);
  for (const [name, value] of Object.entries(facts)) {
    if (typeof value !== "string") continue;
    facts[name] = FACTS[name as FactName].type === "json" ? JSON.stringify(JSON.parse(value), maskText) : mask(value);
  }
  if (record.facts.content) {
    const body = inflateContent(record.facts.content, url);
    const masked = maskBytes(body, mask);
    if (masked !== body) Object.assign(record.facts, { content: deflateContent(masked), digest: digestOf(masked) });
  }
  // `rewriteLinks` leaves out the links that are not URLs.
  return {
    ...record,
    links: packLinks(unpackLinks(record.links).map(({ url, kind }) => ({ url: maskLink(url), kind }))),
  };
}

/** Wraps the transport. A link in which a secret was hidden is requested with it, from a host that gets it anyway. */
export function withHiddenPasswords(visit: Visitor, job: FetchJob, mask: (text: string) => string): Visitor {
  const logins = new Set(Object.values(job.logins));
  const tokens = tokensOf(job);

  function revealed(path: string, headers: RequestHeaders): string {
    const { authorization = "" } = headers;
    const password = logins.has(authorization) ? encodeURIComponent(loginOf(authorization).password) : MASK;
    const sent = tokens.filter(([, token]) => Object.values(headers).some((value) => value.includes(token)));
    // A cookie's value may be escaped already.
    const escaped = (token: string): string => (token.includes("%") ? token : encodeURIComponent(token));
    return sent.reduce(
      (rest, [name, token]) => rest.replaceAll(name, () => escaped(token)),
      path.replaceAll(MASK, password),
    );
  }

  return async (url, signal, request) => {
    const written = request?.path ?? withoutOrigin(url);
    const full = written.includes("HIDDEN-") ? revealed(written, request?.headers ?? {}) : written;
    const path = full === written ? request?.path : full;
    const result = await visit(url, signal, path === undefined ? request : { ...request, path });
    const { record, response, message } = result;
    const body = response?.body && isHtml(record.type) ? maskBytes(response.body, mask) : response?.body;
    // Cookies are in no output, and must go back as they came.
    const headers = response?.headers.map((text, at, all) => (all[at - 1] === "set-cookie" ? text : mask(text))) ?? [];
    return {
      ...result,
      record: maskRecord(url, record, mask),
      response: response && { ...response, headers, body },
      message: message && mask(message),
    };
  };
}
