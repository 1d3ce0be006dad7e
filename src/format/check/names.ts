import { formatPicker } from "../pick.js";

/** The formats of findings, and the file extensions that select each. */
const FORMATS = {
  text: { extensions: [".txt", ".log"] },
  jsonl: { extensions: [".jsonl", ".ndjson"] },
  junit: { extensions: [".xml", ".junit"] },
  sarif: { extensions: [".sarif", ".sarif.json"] },
  github: { extensions: [] },
  markdown: { extensions: [".md", ".markdown"] },
  csv: { extensions: [".csv"] },
  html: { extensions: [".html", ".htm"] },
} as const;

export type CheckFormatName = keyof typeof FORMATS;

export const pickCheckFormat = formatPicker(FORMATS, "Findings have no format");
