import { hostnameOf } from "../../core/origin.js";
import { type FileCookie, readCookieFile } from "../../options/files/cookies.js";
import { badFile } from "../../options/files/text.js";
import type { FetchJob } from "../fetcher.js";
import { isStorable, siteOf } from "./cookie-jar.js";

/**
 * Returns the cookies and the `localStorage` of a file that belong to the sites of the start URLs. A file from a browser holds the logins of
 * many other sites, which the crawl must not use or pass to a cluster.
 */
export async function initialCookies(
  path: string,
  starts: readonly string[],
  render: boolean,
  signal?: AbortSignal,
): Promise<Pick<FetchJob, "cookies" | "storage">> {
  const sites = new Set(starts.map((url) => siteOf(hostnameOf(url))));
  const file = await readCookieFile(path, signal);
  const origins = Object.entries(file.storage).filter(([origin]) => sites.has(siteOf(hostnameOf(`${origin}/`))));
  const own = file.cookies.filter(({ host }) => sites.has(siteOf(host)));
  const valid = own.filter(({ expiresAt }) => expiresAt > Date.now());
  if (valid.length === 0 && !(render && origins.length > 0)) {
    const cause = own.length > 0 ? "has only expired cookies" : "has no cookie";
    const remedy =
      origins.length > 0 ? "To use its localStorage, add --render" : "Log in to that site, and save its cookies again";
    throw badFile(path, undefined, `${cause} for ${[...sites][0]}. ${remedy}.`);
  }
  const cookies = valid.map((cookie) => {
    const initial = { url: `https://${cookie.host}/`, line: setCookieLine(cookie) };
    if (!`${cookie.name}${cookie.value}${cookie.path}`.includes(";") && isStorable(initial.url, initial.line))
      return initial;
    const cause = `the cookie ${JSON.stringify(cookie.name.slice(0, 80))} is too long or malformed`;
    throw badFile(path, undefined, `${cause}, so no browser would send it. Remove it from the file.`);
  });
  return { cookies, storage: render ? Object.fromEntries(origins) : undefined };
}

function setCookieLine({ name, value, host, includeSubdomains, path, secure, expiresAt }: FileCookie): string {
  // A header holds bytes, and the file held them as UTF-8.
  const parts = [
    Buffer.from(`${name}=${value}`).toString("latin1"),
    `Path=${path.replace(/[^!-~]+/g, (text) => Buffer.from(text).toString("hex").replace(/../g, "%$&")) || "/"}`,
  ];
  if (includeSubdomains) parts.push(`Domain=${host}`);
  if (secure) parts.push("Secure");
  if (expiresAt < Date.UTC(9999)) parts.push(`Expires=${new Date(expiresAt).toUTCString()}`);
  return parts.join("; ");
}
