import { type ErrorCode, SitetrieError } from "../core/errors.js";
import { type Given, OPTIONS, type OptionName, type Spec } from "./table.js";
import { Expected } from "./values.js";

/** Other names that a program or a config file may use. */
const ALIASES: Readonly<Record<string, OptionName>> = {
  headers: "header",
  ignoreParams: "ignoreParam",
  noRobots: "robots",
  noSandbox: "sandbox",
};

/** No one means a timeout this short: they mean seconds. */
const SHORTEST_PLAIN_TIMEOUT_MS = 100;

/** Checks options, and adds those of the config file that they name. `label` says what the user calls an option. */
export async function gatherOptions(raw: object, label = (name: OptionName): string => name): Promise<Given> {
  const { config, ...rest } = checkOptions(raw, label);
  return config === undefined ? rest : { ...(await readConfig(config)), ...rest };
}

export function checkOptions(raw: object, label = (name: OptionName): string => name): Given {
  const given: Given = {};
  for (const [key, value] of Object.entries(raw)) take(given, key, value, label, "BAD_OPTION", "");
  return given;
}

async function readConfig(path: string): Promise<Given> {
  const { readConfigFile } = await import("./files/config.js");
  const given: Given = {};
  for (const { name, value, line } of await readConfigFile(path)) {
    const place = `${path}, line ${line}: `;
    if (name === "config") throw new SitetrieError("BAD_FILE", `${place}A config file cannot name another. Join them.`);
    if ((name === "timeout" || name === "settle") && Number(value) < SHORTEST_PLAIN_TIMEOUT_MS) {
      throw new SitetrieError(
        "BAD_FILE",
        `${place}The ${name === "settle" ? "settle time" : name} has no unit. Write "${value}s" or "${value}ms".`,
      );
    }
    if (name !== "$schema") take(given, name, value, (option) => option, "BAD_FILE", place);
  }
  return given;
}

function take(
  given: Given,
  key: string,
  value: unknown,
  label: (name: OptionName) => string,
  code: ErrorCode,
  place: string,
): void {
  if (value === undefined || value === null) return;
  const name = Object.hasOwn(ALIASES, key) ? ALIASES[key] : (key as OptionName);
  if (!Object.hasOwn(OPTIONS, name)) {
    throw new SitetrieError(code, `${place}There is no option ${JSON.stringify(key)}. ${suggestion(key)}`);
  }
  const spec: Spec<unknown> = OPTIONS[name];
  try {
    const read = spec.read(value);
    Object.assign(given, { [name]: key === "noRobots" || key === "noSandbox" ? !read : read });
  } catch (error) {
    if (!(error instanceof Expected)) throw error;
    const shown = Array.isArray(value) && value.length === 1 ? value[0] : value;
    const not = spec.secret
      ? ""
      : `, not ${typeof shown === "object" || shown === `${shown}` ? JSON.stringify(shown) : shown}`;
    throw new SitetrieError(code, `${place}${key === name ? label(name) : key} must be ${error.message}${not}.`);
  }
}

function suggestion(key: string): string {
  const letters = (name: string): string => [...new Set(name.toLowerCase().replace(/[^a-z]|s$/g, ""))].sort().join("");
  const near = [...Object.keys(OPTIONS), ...Object.keys(ALIASES)].find((name) => letters(name) === letters(key));
  return near ? `Did you mean "${near}"?` : 'The options are the flags of "sitetrie --help", in camelCase.';
}
