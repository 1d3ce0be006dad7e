import { FILE_HEADERS_ONLY, formatPatch, type StructuredPatchHunk } from "diff";

const CONTEXT_LINES = 3;

/**
 * Returns the unified diff of one file. A fix never adds or removes a line, so the lines are compared in pairs, which
 * stays linear however many have changed.
 */
export function diffOf(name: string, before: string, after: string): string {
  const [oldLines, newLines] = [before, after].map((text) => text.split(/(?<=\n)/));
  const ranges: { from: number; to: number }[] = [];
  for (const [at, line] of oldLines.entries()) {
    if (line === newLines[at]) continue;
    const [from, to] = [Math.max(0, at - CONTEXT_LINES), Math.min(oldLines.length, at + CONTEXT_LINES + 1)];
    const last = ranges.at(-1);
    if (last && from <= last.to) last.to = to;
    else ranges.push({ from, to });
  }
  const hunks = ranges.map(({ from, to }): StructuredPatchHunk => {
    const lines = oldLines.slice(from, to).flatMap((line, at) => {
      const changed = newLines[from + at];
      return line === changed ? marked(" ", line) : [...marked("-", line), ...marked("+", changed)];
    });
    return { oldStart: from + 1, oldLines: to - from, newStart: from + 1, newLines: to - from, lines };
  });
  // `patch` only reads a name with a space in it if a tab and a remark follow.
  const [oldHeader, newHeader] = name.includes(" ") ? ["before", "after"] : [];
  const names = { oldFileName: `a/${name}`, newFileName: `b/${name}`, oldHeader, newHeader };
  return formatPatch({ ...names, hunks }, FILE_HEADERS_ONLY);
}

const marked = (mark: string, line: string): string[] =>
  line.endsWith("\n") ? [mark + line.slice(0, -1)] : [mark + line, "\\ No newline at end of file"];
