// A link that is broken on GitHub may work on the site of a generator whose rules sitetrie does not know.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type Project, projectOf } from "../../fetch/folder/generators/table.js";
import { isInside } from "../../options/folders.js";
import { bestEffort } from "../../util/file-errors.js";

/** A project such as `website/` often publishes a folder beside it, by default or through a symlink. */
const CONTENT_FOLDERS = ["docs", "doc", "documentation", "content", "blog"];
const PATH_UPWARDS = /(?<![.\w])\.\.(?:\/[\w.@-]+)*(?![.\w])/g;

/** Finds the generator that may publish a file. Both paths are real paths. */
export type GeneratorFinder = (file: string) => { name: string; config: string } | undefined;

/** `projects` are in the repository at `root`. Outside Git the root is a guess, so a config may also be above it. */
export function mayPublish(root: string, projects: readonly Project[]): GeneratorFinder {
  const byFolder = new Map<string, ReturnType<GeneratorFinder>>();
  function add(base: string, { generator, config: path, folder }: Project): void {
    const [config, project] = [join(base, path), join(base, folder)];
    const named = Array.from(textOf(config).matchAll(PATH_UPWARDS), ([up]) => resolve(project, up));
    const beside = [project, ...foldersAbove(project)].flatMap((one) => CONTENT_FOLDERS.map((name) => join(one, name)));
    for (const one of [project, ...named, ...beside.filter((some) => isInside(base, some))])
      if (!byFolder.has(one)) byFolder.set(one, { name: generator.name, config });
  }
  for (const project of projects) add(root, project);
  for (const above of existsSync(join(root, ".git")) ? [] : foldersAbove(root)) {
    bestEffort(() => {
      for (const name of readdirSync(above)) {
        const project = projectOf(name === ".vitepress" ? `${name}/config.js` : name, () => textOf(join(above, name)));
        if (project) add(above, project);
      }
    });
  }
  return (file) => [file, ...foldersAbove(file)].map((path) => byFolder.get(path)).find(Boolean);
}

function textOf(path: string): string {
  let text = "";
  bestEffort(() => (text = readFileSync(path, "latin1")));
  return text;
}

const foldersAbove = (path: string): string[] =>
  dirname(path) === path ? [] : [dirname(path), ...foldersAbove(dirname(path))];
