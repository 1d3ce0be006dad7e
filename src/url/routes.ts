// In a rendered crawl, a fragment such as `#/users/3` or `#!users` is a route of an app, and stays in the URL of its node.

import { originOf } from "../core/origin.js";
import { dropParams, normalizeEscapes } from "./identity.js";

export interface Routed {
  /** With its `#`. It is empty for an ordinary fragment, and for `#/`, which is the same page as the bare URL. */
  readonly route: string;
  /** The fragment that is left to name an element, as `install` in `#/guide#install`. */
  readonly anchor: string | undefined;
}

/** `fragment` has no `#`. docsify writes an anchor as `?id=install`, which in any other app selects what is shown. */
export function splitRoute(fragment: string | undefined, ignoreParams: readonly string[], isDocsify = false): Routed {
  if (fragment === undefined || !/^[/!]/.test(fragment)) return { route: "", anchor: fragment };
  const [, path, inner] = /^([^#]*)(?:#(.*))?$/s.exec(fragment.split(":~:", 1)[0]) as string[];
  const route = dropParams(normalizeEscapes(path), isDocsify ? [...ignoreParams, "id"] : ignoreParams);
  const id = isDocsify ? /[?&]id=([^&]*)/.exec(path)?.[1] : undefined;
  return { route: /^!?\/?$/.test(route) ? "" : `#${route}`, anchor: id ?? inner };
}

export const fragmentOf = (url: string): string | undefined => /#(.*)/s.exec(url)?.[1];

export const withoutRoute = (url: string): string => (url.includes("#") ? url.slice(0, url.indexOf("#")) : url);

/** Turns `https://h/app/#/logout` into `https://h/logout`, for the tests that read a path and a query. */
export const routeAsUrl = (url: string): string =>
  url.includes("#") ? `${originOf(url)}/${fragmentOf(url)?.replace(/^!?\/?/, "")}` : url;
