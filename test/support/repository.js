import { check } from "sitetrie";
import { project } from "./sources.js";

/** Checks the Markdown of these files, or of a project, as a repository. */
export async function checked(files, options = {}) {
  const { cwd } = files.cwd ? files : project({ ".git/HEAD": "", ...files });
  const notes = [];
  const site = await check(cwd, { markdown: true, onNote: (note) => notes.push(note), ...options });
  const findings = site.findings();
  const result = {
    found: [...findings].map(({ line, href }) => `${line} ${href}`).sort(),
    unchecked: findings.summary().unchecked.template ?? 0,
    gaps: findings.summary().gaps,
    causes: notes.flatMap((note) => /^Not checked, because (.*?): /.exec(note)?.[1] ?? []),
    edits: findings.fixReport?.fixes.map(({ from, to }) => `${from} -> ${to}`),
  };
  site.close();
  return result;
}
