// The plugin i18n of MkDocs, which takes a file's language from its first folder or from a suffix, as in `a.fr.md`.
import { at, entriesOf, listOf, textOf } from "../config/data.js";
import { joinPath } from "../paths.js";

/** Names are paths below the content folder. Without the plugin, the only language is "". */
export class Languages {
  readonly main: string;
  /** The languages that are published in a folder. Older versions also have one for the default. */
  readonly folders: readonly string[];
  readonly #isByFolder: boolean;

  constructor(options: unknown) {
    const listed = listOf(at(options, "languages"));
    const chosen = listed.flatMap((one) => (at(one, "default") === true ? at(one, "locale") : [])).at(0);
    const all = listed.flatMap((one) => textOf(at(one, "locale")) ?? entriesOf(one).map(([name]) => name));
    this.main = textOf(chosen ?? at(options, "default_language")) ?? "";
    this.folders = all.filter((one) => one !== chosen);
    this.#isByFolder = at(options, "docs_structure") === "folder";
  }

  split(name: string): [language: string, name: string] {
    const mark = this.#isByFolder ? /^([\w-]+)\// : /\.([\w-]+)(?=\.\w+$)/;
    const found = [this.main, ...this.folders].find((one) => one === mark.exec(name)?.[1]);
    return found ? [found, name.replace(mark, "")] : [this.main, name];
  }

  /** The name of a file in a language. */
  nameIn(language: string, name: string): string {
    const [, plain] = this.split(name);
    return this.#isByFolder ? joinPath(language, plain) : plain.replace(/\.\w+$/, `.${language}$&`);
  }
}
