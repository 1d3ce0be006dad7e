import type { Obstacle } from "../../core/facts.js";
import type { Extractor } from "../types.js";

/** The obstacles that a page's own HTML shows. The pipeline, the renderer and the robots.txt middleware set the others. */
export const obstacle: Extractor<Obstacle> = {
  extract: ({ document, settings }) => (document?.scriptsOnly && !settings.render ? "scripts" : undefined),
};
