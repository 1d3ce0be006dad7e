import type { ParsedCall } from "../api/prepare.js";
import type { NodeRecord } from "../model/records.js";
import type { OptionInput } from "../options/table.js";
import type { StatusReporter } from "./terminal.js";

/** One run of a subcommand, with its options parsed. */
export interface Call {
  readonly args: string[];
  readonly input: OptionInput;
  readonly status: StatusReporter;
  readonly signal: AbortSignal;
  /** Called with the file in which a stopped crawl without `--db` was saved. */
  onSaved(file: string): void;
}

/** The hooks through which a crawl reports to the terminal. */
export function hooksOf({ input, status, signal, onSaved }: Call): ParsedCall["hooks"] {
  return {
    signal,
    onSaved,
    onNote: status.note,
    onProgress: status.live ? status.progress : undefined,
    onNode: input.verbose ? (node) => status.note(nodeLine(node)) : undefined,
  };
}

function nodeLine({ url, state, status, reason }: NodeRecord): string {
  return [state.padEnd(8), status, reason === "http" ? undefined : reason, url].filter(Boolean).join(" ");
}
