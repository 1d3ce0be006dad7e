import { unpackLinks } from "../../core/links.js";
import { headerValues } from "../../core/response.js";
import type { Visitor, VisitRequest, VisitResult } from "../../core/visitor.js";
import type { CookieJar } from "./cookie-jar.js";

const MAX_SELF_REDIRECTS = 3;

export type Jar = Pick<CookieJar, "header" | "store">;

/** Stores the cookies that responses set, and sends them back. The jar is loaded when the first cookie arrives. */
export function withCookies(visit: Visitor, shared?: Jar): Visitor {
  let jar = shared;

  async function openJar(url: string, lines: readonly string[], result: VisitResult): Promise<VisitResult> {
    const { CookieJar } = await import("./cookie-jar.js");
    jar ??= new CookieJar();
    jar.store(url, lines);
    return result;
  }

  return (url, signal, request) => {
    const cookie = jar?.header(url, request?.headers?.cookie);
    const sent = cookie === undefined ? request : { ...request, headers: { ...request?.headers, cookie } };
    return visit(url, signal, sent).then((result) => {
      const lines = cookiesSetBy(result);
      if (lines.length === 0) return result;
      if (!jar) return openJar(url, lines, result);
      jar.store(url, lines);
      return result;
    });
  };
}

/** A page that sets a cookie and redirects to itself is testing for cookie support, so it is requested again. */
export function withCookieTest(visit: Visitor): Visitor {
  const attempt = (
    url: string,
    signal: AbortSignal,
    request: VisitRequest | undefined,
    attempts: number,
  ): Promise<VisitResult> =>
    visit(url, signal, request).then((result) =>
      attempts < MAX_SELF_REDIRECTS && isCookieTest(url, result) ? attempt(url, signal, request, attempts + 1) : result,
    );
  return (url, signal, request) => attempt(url, signal, request, 1);
}

function isCookieTest(url: string, result: VisitResult): boolean {
  if (cookiesSetBy(result).length === 0) return false;
  const { state, reason, links } = result.record;
  return state === "redirect" ? (unpackLinks(links)[0]?.url ?? url) === url : reason === "redirect-loop";
}

const cookiesSetBy = ({ response }: VisitResult): readonly string[] =>
  response ? headerValues(response.headers, "set-cookie") : [];
