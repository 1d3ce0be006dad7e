import { unpackLinks } from "../../core/links.js";
import type { Outcome, Visitor, VisitRequest } from "../../core/visitor.js";
import type { CookieJar } from "./cookie-jar.js";

const MOST_SELF_REDIRECTS = 3;

export type Jar = Pick<CookieJar, "header" | "store">;

/** Keeps the cookies that answers set, and sends them back. The jar is loaded when the first one arrives. */
export function withCookies(visit: Visitor, shared?: Jar): Visitor {
  let jar = shared;

  async function openJar(url: string, lines: readonly string[], outcome: Outcome): Promise<Outcome> {
    const { CookieJar } = await import("./cookie-jar.js");
    jar ??= new CookieJar();
    jar.store(url, lines);
    return outcome;
  }

  return (url, signal, request) => {
    const cookie = jar?.header(url, request?.headers?.cookie);
    const sent = cookie === undefined ? request : { ...request, headers: { ...request?.headers, cookie } };
    return visit(url, signal, sent).then((outcome) => {
      if (!outcome.setCookie?.length) return outcome;
      if (!jar) return openJar(url, outcome.setCookie, outcome);
      jar.store(url, outcome.setCookie);
      return outcome;
    });
  };
}

/** A page that sets a cookie and redirects to itself is testing for cookies, so it is asked again. */
export function withCookieTest(visit: Visitor): Visitor {
  const ask = (url: string, signal: AbortSignal, request: VisitRequest | undefined, times: number): Promise<Outcome> =>
    visit(url, signal, request).then((outcome) =>
      times < MOST_SELF_REDIRECTS && isCookieTest(url, outcome) ? ask(url, signal, request, times + 1) : outcome,
    );
  return (url, signal, request) => ask(url, signal, request, 1);
}

function isCookieTest(url: string, outcome: Outcome): boolean {
  if (!outcome.setCookie?.length) return false;
  if (outcome.state !== "redirect") return outcome.reason === "redirect-loop";
  return (unpackLinks(outcome.links)[0]?.url ?? url) === url;
}
