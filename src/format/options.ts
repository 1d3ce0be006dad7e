import { SitetrieError } from "../core/errors.js";

/** How a graph is written. A format ignores the options that do not concern it. */
export interface FormatOptions {
  /** `tree`: name each page's targets. */
  links?: boolean;
  /** The name of a picture, a GraphML graph or an HTML page. */
  title?: string;
  /** The most boxes in a picture, or lines in a folded tree (100). 0 draws all. */
  maxNodes?: number;
  /** Draw only this page or folder, and what lies under it. A URL, or a path on the start's host. */
  focus?: string;
  /** `link`: each node under the page that discovered it. `path`: under its URL folder. */
  by?: "link" | "path";
  /** `csv`: one row for each link, not for each node. */
  edges?: boolean;
  /** `tree`: use terminal colours. */
  color?: boolean;
  /** `tree`: fold a long one, as on a terminal. */
  fold?: boolean;
}

export const DEFAULT_MAX_NODES = 100;

type Rule = readonly [wanted: string, accepts: (value: unknown) => boolean];

const SWITCH: Rule = ["true or false", (value) => typeof value === "boolean"];
const RULES: Record<keyof FormatOptions, Rule> = {
  links: SWITCH,
  title: ["a string", (value) => typeof value === "string"],
  maxNodes: ["a whole number, or 0 to draw all", (value) => Number.isInteger(value) && Number(value) >= 0],
  focus: ["a URL or a path", (value) => typeof value === "string" && value !== ""],
  by: ['"link" or "path"', (value) => value === "link" || value === "path"],
  edges: SWITCH,
  color: SWITCH,
  fold: SWITCH,
};

/** Other keys pass, so that one object can hold the options of a crawl and of its output. */
export function checkFormatOptions(options: FormatOptions): void {
  if (typeof options !== "object" || options === null) {
    throw new SitetrieError("BAD_OPTION", "The options of a format must be an object, as in { maxNodes: 50 }.");
  }
  for (const [name, [wanted, accepts]] of Object.entries(RULES)) {
    const value = options[name as keyof FormatOptions];
    if (value === undefined || accepts(value)) continue;
    const given = typeof value === "string" ? JSON.stringify(value) : String(value);
    throw new SitetrieError("BAD_OPTION", `The option ${name} must be ${wanted}, not ${given}.`);
  }
}
