// The files that the command reads from a checkout without being told to. The checkout may be someone else's.
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { SitetrieError } from "../core/errors.js";
import { folderOf, gitRootOf, isInside, markdownFileOf, pathInside } from "../options/folders.js";
import { readConfig } from "../options/parse.js";
import { type CommandName, type OptionInput, type OptionName, type OptionSpec, specOf } from "../options/table.js";
import { relativePath } from "../util/paths.js";
import { markdownAmong } from "./folder-starts.js";

const CONFIG_FILE = "sitetrie.json";
const IGNORE_FILE = ".lycheeignore";

/** Adds the options of the repository's `sitetrie.json` and `.lycheeignore` to those that the user gave. */
export async function withLocalConfig(
  given: OptionInput,
  command: CommandName,
  args: readonly string[],
  notify: (note: string) => void,
): Promise<OptionInput> {
  const takes = (name: OptionName): boolean => specOf(name).commands?.includes(command) ?? false;
  if (given.localConfig === false || !takes("localConfig")) return given;
  const paths = args.map((arg) => folderOf(arg) ?? markdownFileOf(arg));
  const working = process.cwd();
  const start = paths[0] === undefined ? working : (folderOf(paths[0]) ?? dirname(paths[0]));
  const repository = gitRootOf(start);
  const roots = repository ? [repository] : [gitRootOf(working) ?? working, start];

  function find(name: string, folders: readonly string[]): string | undefined {
    const folder = folders.find((one) => existsSync(join(one, name)));
    if (folder === undefined) return undefined;
    const path = relativePath(".", join(folder, name));
    if (!pathInside(repository ?? folder, path)) {
      const remedy = "Replace it with a file, or add --no-local-config.";
      throw new SitetrieError("BAD_FILE", `${path} is no file of its repository, so it is not read. ${remedy}`);
    }
    notify(`Using ${path}.`);
    return path;
  }

  const config = given.config === undefined ? find(CONFIG_FILE, roots) : undefined;
  const local = config === undefined ? {} : await readUntrusted(config, given);
  const kind = config && (await kindOf(paths, { markdown: local.markdown, ...given }));
  const found = Object.entries(local).filter(([name, value]) => {
    const { local: use, section } = specOf(name as OptionName);
    // A stored crawl has its scope already, and the name of an output file selects the format.
    if ((command === "export" && section !== "findings") || (name === "format" && given.output)) return false;
    // For Markdown, the base URL is that of the files on a code host, and not that of the site.
    if (name === "baseUrl" && String(value).includes("/blob/")) return kind === "markdown";
    if (use === "built" || use === "markdown") return use === kind && takes(name as OptionName);
    return takes(name as OptionName) && (use !== "on-disk" || kind !== "url");
  });
  const input: OptionInput = { config, ...Object.fromEntries(found), ...given };
  if (input.ignoreFile !== undefined || !takes("ignoreFile")) return input;
  // lychee reads its file from the working directory.
  return { ...input, ignoreFile: find(IGNORE_FILE, isInside(roots[0], working) ? [working, ...roots] : roots) };
}

/** One file serves the checks of a project's sources, of its build and of its live site, so it matters which this is. */
async function kindOf(
  paths: readonly (string | undefined)[],
  input: OptionInput,
): Promise<"url" | "markdown" | "built"> {
  const onDisk = paths.filter((path) => path !== undefined);
  if (onDisk.length < paths.length || input.urls !== undefined) return "url";
  return paths.length === 0 || (await markdownAmong(onDisk, input)).size > 0 ? "markdown" : "built";
}

/** Reads a config file, and throws if it sets what the option table does not allow. Its paths start at its folder. */
async function readUntrusted(path: string, given: OptionInput): Promise<OptionInput> {
  const root = dirname(resolve(path));
  return readConfig(path, (name, value, fail) => {
    const { local, parse }: OptionSpec = specOf(name);
    function refuse(what: string): never {
      const remedy = `If you trust the file, add --config ${path}. To leave it out, add --no-local-config.`;
      throw fail(
        `A config file that was only found cannot set ${name === "sourceDir" ? "source" : name}${what}. ${remedy}`,
      );
    }
    if (local === undefined) refuse("");
    if (typeof local === "object" && Number(value) > Number(parse(local.max))) refuse(` above ${local.max}`);
    // The host of the base URL is in scope, so a rendered page's requests to it would carry the user's headers.
    if (name === "baseUrl" && given.header && !given.baseUrl && !String(value).startsWith("/"))
      refuse(" to a host while --header is given");
    if (local !== "path") return value;
    const named = resolve(root, String(value));
    if (!pathInside(root, named)) refuse(` to ${JSON.stringify(value)}, which is missing or outside its repository`);
    return relativePath(".", named) || ".";
  });
}
