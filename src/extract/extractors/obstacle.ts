// The extractors that look at the markup of a page in a crawl with a login.

import { parseHtml } from "../../content/parse/index.js";
import type { Document } from "../../content/tree.js";
import type { Obstacle } from "../../core/facts.js";
import { HTML_TYPES } from "../../core/media-types.js";
import { normalizeUrl } from "../../url/identity.js";
import { resolveLink } from "../../url/resolver.js";
import { fragmentOf, splitRoute } from "../../url/routes.js";
import { findActionLinks } from "../action-links.js";
import { asksForLogin } from "../login-page.js";
import { encodeQuery } from "../parsers/encoding.js";
import type { Extractor, ExtractorInput } from "../types.js";
import { encodingOfBody, sourceOf } from "./body.js";
import { title } from "./text.js";

const trees = new WeakMap<ExtractorInput, Document | undefined>();

function treeOf(page: ExtractorInput): Document | undefined {
  if (!trees.has(page)) {
    const html = sourceOf(page);
    trees.set(page, html === undefined ? undefined : parseHtml(html));
  }
  return trees.get(page);
}

/** It must run before `obstacle`, which removes the hidden parts of the tree. */
export const actionLinks: Extractor<string> = {
  enabled: ({ loggedIn }) => loggedIn === true,
  extract(page) {
    const tree = treeOf(page);
    if (!tree) return undefined;
    const { ignoreParam, render } = page.settings;
    const encoding = encodingOfBody(page);
    const base = (tree.baseHref && normalizeUrl(tree.baseHref, page.url)) || page.url;
    const urls = findActionLinks(tree.root, (href) => {
      const route = render ? splitRoute(fragmentOf(href.trim()), ignoreParam).route : "";
      return resolveLink(encodeQuery(href, encoding), base, ignoreParam).url + route;
    });
    return urls.length > 0 ? JSON.stringify(urls) : undefined;
  },
};

/** The obstacles that a page's own HTML shows. The pipeline, the renderer and the robots.txt middleware set the others. */
export const obstacle: Extractor<Obstacle> = {
  needsBody: ({ loggedIn }) => (loggedIn ? HTML_TYPES : []),
  extract(page) {
    const tree = page.settings.loggedIn && treeOf(page);
    if (tree && asksForLogin(tree.root, title.extract(page), page.settings.usesBasicAuth)) return "login";
    return page.document?.scriptsOnly && !page.settings.render ? "scripts" : undefined;
  },
};
