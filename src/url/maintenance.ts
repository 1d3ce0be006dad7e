// Recognises the page that a site shows while it is down, by its name.

import { hostnameOf } from "../core/origin.js";
import { pathOf } from "./page-urls.js";

/** This matches a name in a URL, and a title that has been reduced to its letters. */
export const MAINTENANCE =
  /^[._]?(?:(?:we(?:a?re|ll|will))?(?:be)?(?:right)?back(?:soon|shortly)|(?:we(?:ll|will))?berightback|(?:(?:service|(?:web)?site|page)(?:is)?[-_]?)?(?:currently|temporarily)?(?:(?:down-?for|under(?:going)?)[-_]?)?(?:scheduled)?(?:maintenance|wartung(?:sarbeiten|smodus)?|onderhoud|mantenimiento|offline|unavailable|503)(?:[-_]?(?:mode|page))?)(?:\.\w+)?$/i;

/** Whether a URL has the name of a maintenance page, in its subdomain or in the first two segments of its path. */
export const namesMaintenance = (url: string): boolean =>
  [hostnameOf(url).split(".", 1)[0], ...pathOf(url).split("/", 3)].some((name) => MAINTENANCE.test(name));
