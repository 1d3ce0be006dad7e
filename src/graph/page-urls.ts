// What the URL of a page says about the file behind it.

import { originOf } from "../core/origin.js";
import { pathEnd } from "./address.js";

/** The names under which static hosts and web servers look for the page to send with an error. */
const ERROR_PAGE = /\/(40[0134]|410|50[0234x])(\.html?|\/(index\.html?)?)?$/;

export const withoutQuery = (url: string): string => url.slice(0, pathEnd(url));

export const pathOf = (url: string): string => url.slice(originOf(url).length, pathEnd(url));

/** Turns `/docs/index.html` into `/docs/`. */
export const withoutIndex = (url: string): string => url.replace(/^([^?]*\/)index\.html?(?=\?|$)/, "$1");

/** Returns the status that a page is named after, such as `404` or `50x`. */
export const errorOf = (url: string): string | undefined => ERROR_PAGE.exec(pathOf(url))?.[1];

export const isErrorPage = (url: string): boolean => errorOf(url) !== undefined;
