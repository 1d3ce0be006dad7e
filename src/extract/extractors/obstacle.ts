import type { Obstacle } from "../../core/facts.js";
import { HTML_TYPES } from "../../core/media-types.js";
import { asksForLogin } from "../login-page.js";
import type { Extractor } from "../types.js";
import { sourceOf } from "./body.js";
import { title } from "./text.js";

/** The obstacles that a page's own HTML shows. The pipeline, the renderer and the robots.txt middleware set the others. */
export const obstacle: Extractor<Obstacle> = {
  needsBody: ({ loggedIn }) => (loggedIn ? HTML_TYPES : []),
  extract(page) {
    const html = page.settings.loggedIn && sourceOf(page);
    if (html && asksForLogin(html, title.extract(page))) return "login";
    return page.document?.scriptsOnly && !page.settings.render ? "scripts" : undefined;
  },
};
