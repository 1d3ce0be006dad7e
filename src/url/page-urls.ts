import { withoutOrigin, withoutQuery } from "../core/origin.js";

/** The names under which static hosts and web servers look for the page to send with an error. */
const ERROR_PAGE = /\/(40[0134]|410|50[0234x])(\.html?|\/(index\.html?)?)?$/;

/** The files by which search engines and others check who owns a site. */
const PROOF_OF_OWNERSHIP = /\/(?:google|yandex_|naver|pinterest-)[\da-f]{5,}\.html$|\/baidu_verify_[\w-]+\.html$/;

export const provesOwnership = (url: string): boolean => PROOF_OF_OWNERSHIP.test(url);

/** Whether a URL is a folder's listing in another order, as Apache and nginx's fancyindex link to it. */
export const isSortedListing = (url: string): boolean => /\/\?C=[NMSD][;&]O=[AD]$/.test(url);

export const pathOf = (url: string): string => withoutOrigin(withoutQuery(url));

/** Turns `/docs/index.html` and `/docs/index` into `/docs/`. */
export const withoutIndex = (url: string): string => url.replace(/^([^?#]*\/)index(?:\.html?)?(?=[?#]|$)/, "$1");

/** The part of a URL that `/a`, `/a/`, `/a.html` and `/a/index.html` have in common. */
export const stemOf = (url: string): string => withoutIndex(withoutQuery(url)).replace(/(\.html?|\/)$/, "");

/** Returns the status that a page is named after, such as `404` or `50x`. */
export const errorOf = (url: string): string | undefined => ERROR_PAGE.exec(pathOf(url))?.[1];
