import { SitetrieError } from "../core/errors.js";
import { OPTIONS, type OptionInput, type OptionName, optionsWhere, specOf } from "./table.js";
import { duration, durationOrZero, InvalidValue } from "./values.js";

/** In a config file, a smaller number without a unit was almost certainly meant as seconds. */
const MIN_PLAIN_TIMEOUT_MS = 100;

/** Returns the name under which the user gave an option, such as `maxPages` or `--max-pages`. */
type Label = (name: OptionName) => string;

/** Parses options and adds those of the config file that they name. */
export async function loadOptions(raw: object, label?: Label): Promise<OptionInput> {
  const input = parseOptions(raw, label);
  return input.config === undefined ? input : { ...(await readConfig(input.config)), ...input };
}

/** Throws `BAD_OPTION` for an unknown name or a bad value. An option that is null or undefined counts as not given. */
export function parseOptions(raw: object, label: Label = (name) => name): OptionInput {
  const fail = (message: string) => new SitetrieError("BAD_OPTION", message);
  return Object.fromEntries(Object.entries(raw).flatMap(([key, value]) => parseEntry(key, value, label, fail)));
}

/** `admit` may refuse or replace each parsed value. */
export async function readConfig(
  path: string,
  admit: (name: OptionName, value: unknown, fail: (message: string) => Error) => unknown = (_, value) => value,
): Promise<OptionInput> {
  const { readConfigFile } = await import("./files/config.js");
  const entries = (await readConfigFile(path)).flatMap(({ name, value, line }) => {
    const fail = (message: string) => new SitetrieError("BAD_FILE", `${path}, line ${line}: ${message}`);
    if (name === "config") throw fail("A config file cannot include another config file. Merge them into one.");
    // Whoever reads a config file takes it for data, so it must not start a module.
    if (name === "rules") throw fail("A config file cannot name rules, because they are a program. Use --rules FILE.");
    if (isOption(name) && specOf(name).flag === undefined) throw fail(unknownOption(name));
    const isTime = isOption(name) && [duration, durationOrZero].some((parse) => parse === specOf(name).parse);
    if (isTime && Number(value) > 0 && Number(value) < MIN_PLAIN_TIMEOUT_MS) {
      throw fail(`The ${name === "settle" ? "settle time" : name} has no unit. Write "${value}s" or "${value}ms".`);
    }
    return parseEntry(name, value, (option) => option, fail).map(([option, parsed]) => [
      option,
      admit(option, parsed, fail),
    ]);
  });
  return Object.fromEntries(entries);
}

const isOption = (name: string): name is OptionName => Object.hasOwn(OPTIONS, name);

function parseEntry(
  key: string,
  value: unknown,
  label: Label,
  fail: (message: string) => Error,
): [OptionName, unknown][] {
  if (value === undefined || value === null) return [];
  // The row of --source has another name, because in the library `source` can also be a source of links.
  const name = key === "source" ? "sourceDir" : key;
  if (!isOption(name)) throw fail(unknownOption(key));
  const spec = specOf(name);
  try {
    return [[name, spec.parse(value)]];
  } catch (error) {
    if (!(error instanceof InvalidValue)) throw error;
    const actual = spec.secret ? "" : `, not ${showValue(value)}`;
    throw fail(`${key === name ? label(name) : key} must be ${error.message}${actual}.`);
  }
}

function showValue(value: unknown): string {
  const shown = Array.isArray(value) && value.length === 1 ? value[0] : value;
  return typeof shown === "object" || typeof shown === "string" ? JSON.stringify(shown) : String(shown);
}

function unknownOption(key: string): string {
  const letters = (name: string): string => [...new Set(name.toLowerCase().replace(/[^a-z]|s$/g, ""))].sort().join("");
  const names = ["source", ...optionsWhere((spec) => spec.flag)];
  const near = names.find((name) => letters(name) === letters(key));
  const hint = near
    ? `Did you mean "${near}"?`
    : 'The options are the flags of "sitetrie COMMAND --help", in camelCase, and --no-robots is robots: false.';
  return `There is no option ${JSON.stringify(key)}. ${hint}`;
}
