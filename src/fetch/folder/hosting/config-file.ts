// `netlify.toml` and `vercel.json` lie at the top of a project, which is usually above the folder that it publishes.
import { dirname, join, posix, sep } from "node:path";
import { SitetrieError } from "../../../core/errors.js";
import type { Notify } from "../../../core/visitor.js";
import { readSettings } from "../../../options/files/text.js";
import { gitRootOf, isInside, pathInside } from "../../../options/folders.js";
import { messageOf } from "../../../util/errors.js";
import { lazyRequire } from "../../../util/lazy-require.js";
import { relativePath } from "../../../util/paths.js";
import { printable } from "../../../util/text.js";

const toml = lazyRequire<typeof import("smol-toml")>("smol-toml");

export type Table = Readonly<Record<string, unknown>>;

export const tableOf = (value: unknown): Table => (typeof value === "object" && value !== null ? (value as Table) : {});
export const tablesOf = (value: unknown): Table[] => (Array.isArray(value) ? value.map(tableOf) : []);

export interface HostConfig {
  /** Relative to the working directory. */
  readonly path: string;
  readonly data: Table;
}

const FILES = {
  netlify: {
    name: "netlify.toml",
    parse: (text: string) => toml().parse(text),
    published: ({ build, context }: Table) => tableOf(tableOf(context).production).publish ?? tableOf(build).publish,
  },
  vercel: { name: "vercel.json", parse: JSON.parse, published: (data: Table) => data.outputDirectory },
};

/** Reads the host's config file that is nearest to a folder, unless that file publishes another folder. */
export function readHostConfig(folder: string, host: keyof typeof FILES, notify: Notify): HostConfig | undefined {
  const { name, parse, published } = FILES[host];
  const working = process.cwd();
  const top = gitRootOf(folder) ?? (working !== folder && isInside(working, folder) ? working : dirname(folder));
  let project = folder;
  while (pathInside(top, join(project, name)) === undefined) {
    if (project === top) return undefined;
    project = dirname(project);
  }
  const path = relativePath(".", join(project, name));
  const text = readSettings(path);
  let data: Table;
  try {
    data = tableOf(parse(text));
  } catch (error) {
    const offset = / at position (\d+)$/.exec(messageOf(error))?.[1];
    const line = tableOf(error).line ?? (offset && text.slice(0, Number(offset)).split("\n").length);
    const cause = messageOf(error).split("\n")[0] + (line ? `, on line ${line}` : "");
    throw new SitetrieError("BAD_FILE", printable(`${path} is not valid (${cause}). Correct it, or remove it.`));
  }
  if (project === folder) return { path, data };
  // The setting is relative to a base folder, which the host's dashboard may choose.
  const output = posix.join("/", String(published(data) ?? ""), "/");
  const applies = `${folder.replaceAll(sep, "/")}/`.includes(output);
  const note = applies ? `Using ${path}.` : `${path} is not used, because it publishes ${output.slice(1)} instead.`;
  notify(printable(note));
  return applies ? { path, data } : undefined;
}
