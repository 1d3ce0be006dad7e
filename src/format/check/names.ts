import { extname } from "node:path";
import { SitetrieError } from "../../core/errors.js";

/** The formats of findings, and the endings of a file name that pick each. */
const ENDINGS = {
  text: [".txt", ".log"],
  jsonl: [".jsonl", ".ndjson"],
  junit: [".xml", ".junit"],
  sarif: [".sarif", ".sarif.json"],
  github: [],
  html: [".html", ".htm"],
} as const;

export type CheckFormatName = keyof typeof ENDINGS;

const NAMES = Object.keys(ENDINGS) as CheckFormatName[];

/** The format that was named, else the one that the file's extension picks, else text. */
export function pickCheckFormat(name: string | undefined, file: string | undefined): CheckFormatName {
  const lower = file?.toLowerCase() ?? "";
  if (name === undefined && extname(lower) === "") return "text";
  const picked = NAMES.find((one) => (name ? one === name : ENDINGS[one].some((ending) => lower.endsWith(ending))));
  if (picked) return picked;
  const cause = name ? `Findings have no format ${JSON.stringify(name)}.` : `The extension of ${file} names no format.`;
  throw new SitetrieError("BAD_OPTION", `${cause} Use --format with one of ${NAMES.join(", ")}.`);
}
