import { extname } from "node:path";
import { SitetrieError } from "../../core/errors.js";

/** The formats of findings, and the file extensions that select each. */
const EXTENSIONS = {
  text: [".txt", ".log"],
  jsonl: [".jsonl", ".ndjson"],
  junit: [".xml", ".junit"],
  sarif: [".sarif", ".sarif.json"],
  github: [],
  markdown: [".md", ".markdown"],
  csv: [".csv"],
  html: [".html", ".htm"],
} as const;

export type CheckFormatName = keyof typeof EXTENSIONS;

const NAMES = Object.keys(EXTENSIONS) as CheckFormatName[];

/** Returns the named format, or else the one that the file's extension selects. The default is text. */
export function pickCheckFormat(name: string | undefined, file: string | undefined): CheckFormatName {
  const lower = file?.toLowerCase() ?? "";
  if (name === undefined && extname(lower) === "") return "text";
  const picked = NAMES.find((one) =>
    name ? one === name : EXTENSIONS[one].some((extension) => lower.endsWith(extension)),
  );
  if (picked) return picked;
  const cause = name ? `Findings have no format ${JSON.stringify(name)}.` : `The extension of ${file} names no format.`;
  throw new SitetrieError("BAD_OPTION", `${cause} Use --format with one of ${NAMES.join(", ")}.`);
}
