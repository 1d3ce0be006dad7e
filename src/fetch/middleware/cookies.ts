import { unpackLinks } from "../../core/links.js";
import { headerValues } from "../../core/response.js";
import type { Visitor, VisitRequest, VisitResult } from "../../core/visitor.js";
import type { CookieJar } from "./cookie-jar.js";

const MAX_SELF_REDIRECTS = 3;

export type Jar = Pick<CookieJar, "header" | "store">;

/** Keeps the cookies that answers set, and sends them back. The jar is loaded when the first one arrives. */
export function withCookies(visit: Visitor, shared?: Jar): Visitor {
  let jar = shared;

  async function openJar(url: string, lines: readonly string[], outcome: VisitResult): Promise<VisitResult> {
    const { CookieJar } = await import("./cookie-jar.js");
    jar ??= new CookieJar();
    jar.store(url, lines);
    return outcome;
  }

  return (url, signal, request) => {
    const cookie = jar?.header(url, request?.headers?.cookie);
    const sent = cookie === undefined ? request : { ...request, headers: { ...request?.headers, cookie } };
    return visit(url, signal, sent).then((outcome) => {
      const lines = cookiesSetBy(outcome);
      if (lines.length === 0) return outcome;
      if (!jar) return openJar(url, lines, outcome);
      jar.store(url, lines);
      return outcome;
    });
  };
}

/** A page that sets a cookie and redirects to itself is testing for cookies, so it is asked again. */
export function withCookieTest(visit: Visitor): Visitor {
  const ask = (
    url: string,
    signal: AbortSignal,
    request: VisitRequest | undefined,
    times: number,
  ): Promise<VisitResult> =>
    visit(url, signal, request).then((outcome) =>
      times < MAX_SELF_REDIRECTS && isCookieTest(url, outcome) ? ask(url, signal, request, times + 1) : outcome,
    );
  return (url, signal, request) => ask(url, signal, request, 1);
}

function isCookieTest(url: string, result: VisitResult): boolean {
  if (cookiesSetBy(result).length === 0) return false;
  const { state, reason, links } = result.record;
  return state === "redirect" ? (unpackLinks(links)[0]?.url ?? url) === url : reason === "redirect-loop";
}

const cookiesSetBy = ({ response }: VisitResult): readonly string[] =>
  response ? headerValues(response.headers, "set-cookie") : [];
