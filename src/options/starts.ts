import { statSync } from "node:fs";
import { dirname } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import { SitetrieError } from "../core/errors.js";
import { withoutLogin } from "../url/address.js";
import { normalizeUrl, parseUrl } from "../url/identity.js";
import { splitRoute } from "../url/routes.js";

export interface Starts {
  readonly urls: string[];
  /** The `Authorization` value for each hostname. The `user:password@` has been removed from `urls`. */
  readonly logins: Record<string, string>;
  /** If the only start URL has no scheme, this is that URL under the scheme that was not guessed. */
  readonly fallbackStart?: string;
}

const HAS_SCHEME = /^[a-z][a-z\d+.-]*:\/\//i;
/** A name with a dot, an IPv6 address or localhost, or any name with a port. */
const BARE_HOST = /^([^\s/@]+@)?((?!\.)[^\s/:@]+\.[^\s/:@]+|\[[\da-f:.]+\]|localhost|[\w-]+(?=:\d))(:\d+)?([/?#]|$)/i;
const SERVES_PLAIN_HTTP = /^([\d.]+|\[.*\]|(.*\.)?localhost)$/;
const LOOPBACK = /^(127\.[\d.]+|\[::1\]|(.*\.)?localhost)$/;

/** With a login, `http` is only guessed for this machine, because a guess must not send a secret in the clear. */
export function readStarts(
  texts: readonly string[],
  { ignoreParam, render }: { ignoreParam: readonly string[]; render?: boolean },
  loggedIn = false,
): Starts {
  const normalize = (text: string): string | undefined => {
    const url = normalizeUrl(text, undefined, ignoreParam);
    return url && render ? url + splitRoute(new URL(text).hash.slice(1), ignoreParam).route : url;
  };
  const logins: Record<string, string> = {};
  const urls = texts.map((text) => {
    const url = parseStart(text.trim(), loggedIn);
    if (url.username || url.password) {
      const login = `${percentDecoded(url.username)}:${percentDecoded(url.password)}`;
      logins[url.hostname] = `Basic ${Buffer.from(login).toString("base64")}`;
    }
    return normalize(url.href) as string;
  });
  if (urls.length > 1 || HAS_SCHEME.test(texts[0].trim())) return { urls: [...new Set(urls)], logins };
  const scheme = urls[0].startsWith("https:") ? "http" : "https";
  return { urls, logins, fallbackStart: normalize(`${scheme}://${texts[0].trim()}`) };
}

/** A source's URLs are compared as they are written, so they are validated but not normalized. */
export function checkSourceStarts(texts: readonly string[]): Starts {
  for (const text of texts) if (!isWeb(parseUrl(text))) throw notAUrl(text);
  return { urls: [...new Set(texts)], logins: {} };
}

function parseStart(text: string, loggedIn: boolean): URL {
  if (HAS_SCHEME.test(text)) {
    const url = parseUrl(text);
    if (isWeb(url)) return url;
    throw notAUrl(text, /^file:/i.test(text));
  }
  if (isFile(text)) {
    const remedy = /\.x?html?$/i.test(text)
      ? `Name the folder that is the root of its site, such as ${dirname(text)}`
      : `Read a crawl with "sitetrie export ${text}", or a list of URLs with "--urls ${text}".`;
    throw new SitetrieError("BAD_URL", `${text} is a file, not a URL. ${remedy}`);
  }
  const url = BARE_HOST.test(text) && !/^mailto:/i.test(text) ? parseUrl(`http://${text}`) : undefined;
  if (!url) throw notAUrl(text, true);
  const port = parseUrl(`ws+x://${text}`)?.port ?? "";
  const plain = port === "" ? SERVES_PLAIN_HTTP.test(url.hostname) : !port.endsWith("443");
  return plain && (!loggedIn || LOOPBACK.test(url.hostname)) ? url : new URL(`https://${text}`);
}

const isWeb = (url: URL | undefined): url is URL => url?.protocol === "http:" || url?.protocol === "https:";

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function notAUrl(text: string, asFolder = false): SitetrieError {
  const shown = JSON.stringify(withoutLogin(text));
  if (/^https?:\/\/.*:.*@/i.test(text) && URL.canParse(withoutLogin(text)))
    return new SitetrieError(
      "BAD_URL",
      `Cannot read the login for ${shown}. In a password, write / as %2F, ? as %3F and # as %23.`,
    );
  const cause = `Cannot crawl ${shown}: it is not an http or https URL${asFolder ? ", and there is no such folder" : ""}.`;
  return new SitetrieError(
    "BAD_URL",
    `${cause} Give a full URL such as https://example.com/${asFolder ? ", or build the site first" : ""}.`,
  );
}
