import { check } from "sitetrie";
import { project } from "./sources.js";

/** Returns a function that checks the Markdown of some files, or of a project, as a repository, and gives what `read` makes of it. */
export const checkedAs =
  (read) =>
  async (files, options = {}) => {
    const { cwd } = files.cwd ? files : project({ ".git/HEAD": "", ...files });
    const notes = [];
    const site = await check(cwd, { markdown: true, onNote: (note) => notes.push(note), ...options });
    const result = read(site.findings(), notes);
    site.close();
    return result;
  };

export const checked = checkedAs((findings, notes) => ({
  found: [...findings].map(({ line, href }) => `${line} ${href}`).sort(),
  unchecked: findings.summary().unchecked.template ?? 0,
  gaps: findings.summary().gaps,
  causes: notes.flatMap((note) => /^Not checked, because (.*?): /.exec(note)?.[1] ?? []),
  edits: findings.fixReport?.fixes.map(({ from, to }) => `${from} -> ${to}`),
}));
