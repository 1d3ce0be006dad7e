import { SitetrieError } from "../core/errors.js";
import { originOf } from "../core/origin.js";
import { runRedirectMap } from "../crawl/redirect-map.js";
import { hasLogin } from "../fetch/middleware/credentials.js";
import { formatRedirects, pickRedirectFormat, type RedirectFormatName } from "../format/redirects.js";
import { countResults, type RedirectResult, type RedirectRow } from "../model/redirect-rows.js";
import { type MapRow, readRedirectMap } from "../options/files/redirect-map.js";
import { badFile } from "../options/files/text.js";
import { type RedirectEntries, resolveEntries } from "../options/redirect-entries.js";
import { pickOptions } from "../options/resolve.js";
import { count, printable } from "../util/text.js";
import { type Input, inputAt, inputsOf } from "./inputs.js";
import { checkTarget, writeOutput } from "./output.js";
import { type ParsedCall, prepareCrawl } from "./prepare.js";

/** The path of a file, or the rows themselves: each an old URL, alone or with its expected URL. */
export type RedirectMap = string | readonly (string | readonly [old: string, expected?: string | null])[];

const MAX_NAMED_ORIGINS = 3;

/** The results of a redirect map. */
export class RedirectReport {
  /** One row for each row of the map, in its order. */
  readonly rows: readonly RedirectRow[];
  /** The number of rows with each result. */
  readonly counts: Readonly<Record<RedirectResult, number>>;
  /** Whether every row is `ok`. */
  readonly ok: boolean;
  readonly #inputs: readonly Input[];

  /** Use `checkRedirects()` instead of this constructor. */
  constructor(rows: readonly RedirectRow[], inputs: readonly Input[] = []) {
    this.#inputs = inputs;
    this.rows = rows;
    this.counts = countResults(rows);
    this.ok = this.counts.ok === rows.length;
  }

  /** Returns the rows as chunks of text. The default format is "text". */
  format(name?: RedirectFormatName, options: { bom?: boolean } = {}): Iterable<string> {
    return formatRedirects(this.rows, pickRedirectFormat(name), options.bom);
  }

  /** Writes the rows to a file. The file's extension selects the format, unless `options.format` is given. */
  async save(
    file: string,
    options: { format?: RedirectFormatName; bom?: boolean; signal?: AbortSignal } = {},
  ): Promise<void> {
    const format = pickRedirectFormat(options.format, file);
    await writeOutput(file, this.format(format, options), this.#inputs, { format, signal: options.signal });
  }
}

/** Implements `checkRedirects` for options that are already parsed. */
export async function reportRedirects(map: RedirectMap, { input, hooks }: ParsedCall): Promise<RedirectReport> {
  const { output, bom, robots, ignoreParam } = input;
  const { signal, onNote, onProgress, headerFor } = hooks;
  const format = pickRedirectFormat(input.format, output);
  const inputs = [...inputAt(map, "the map"), ...inputsOf(input)];
  if (output !== undefined) checkTarget(output, inputs, format);
  const loggedIn = (url: string): boolean => hasLogin({ options: input, headerFor }, [url]);
  const { entries, logins } = await readEntries(map, { baseUrl: input.baseUrl, loggedIn }, signal);
  // A config file may be shared with a crawl, whose other options mean nothing here.
  const requestOptions = { ...pickOptions(input, ({ section }) => section === "requests"), robots, ignoreParam };
  const { job } = await prepareCrawl(
    [],
    {
      input: { ...requestOptions, urls: entries.map(({ url }) => url) },
      hooks: { signal, onNote, onProgress, headerFor },
    },
    "crawl",
  );
  const report = new RedirectReport(await runRedirectMap(entries, { ...job, logins }), inputs);
  for (const note of leniencyNotes(report.rows)) onNote?.(note);
  if (output !== undefined) await report.save(output, { format, bom, signal });
  return report;
}

async function readEntries(
  map: RedirectMap,
  site: Parameters<typeof resolveEntries>[1],
  signal?: AbortSignal,
): Promise<RedirectEntries> {
  if (typeof map === "string") {
    return resolveEntries(await readRedirectMap(map, signal), site, (line, problem) => badFile(map, line, problem));
  }
  if (!Array.isArray(map) || map.length === 0) {
    const kinds = "the path of a file, or an array with at least one old URL or [old, expected] pair";
    throw new SitetrieError("BAD_OPTION", `The map must be ${kinds}.`);
  }
  const rows = Array.from(map, (row, at): MapRow => {
    const [old, expected] = [row].flat().map((cell) => String(cell ?? "").trim());
    return { old: old ?? "", expected: expected ?? "", line: at + 1 };
  });
  const fail = (line: number, problem: string): Error =>
    new SitetrieError("BAD_URL", printable(`Row ${line} of the map: ${problem}`));
  return resolveEntries(rows, site, fail);
}

/** Says which rows were held to less than a whole URL, because the user may take their `ok` for more than it is. */
function* leniencyNotes(rows: readonly RedirectRow[]): Generator<string> {
  const passed = rows.filter(({ result }) => result === "ok");
  const open = passed.filter(({ expected }) => expected === null).length;
  if (open > 0) yield `${count(open, "row has", "rows have")} no expected URL, so any working target counts as ok.`;
  const moved = passed.filter((row) => row.expected?.startsWith("/") && originOf(row.url) !== originOf(row.finalUrl));
  if (moved.length === 0) return;
  const origins = [...new Set(moved.map(({ finalUrl }) => originOf(finalUrl)))];
  const named =
    origins.slice(0, MAX_NAMED_ORIGINS).join(", ") + (origins.length > MAX_NAMED_ORIGINS ? " and more" : "");
  yield `${count(moved.length, "row")} reached the expected path on another origin: ${named}. To require one origin, add --base-url.`;
}
