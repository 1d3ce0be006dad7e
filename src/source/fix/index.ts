import { readFileSync } from "node:fs";
import { mountsOf } from "../../core/graph.js";
import { decodeMarkdown } from "../../extract/parsers/markdown/index.js";
import { isolatedGit } from "../../fetch/folder/git.js";
import type { Report } from "../../findings/report.js";
import type { Finding } from "../../findings/rule.js";
import { WriteError, writeAtomically } from "../../util/atomic-write.js";
import { groupBy, memoized } from "../../util/collections.js";
import { bestEffort } from "../../util/file-errors.js";
import { type SourceFile, writtenAt } from "../file.js";
import type { Sources } from "../index.js";
import { toBytes } from "../scan/types.js";
import { realPathOf } from "../tree.js";
import { diffOf } from "./diff.js";
import { GENERATED, NO_RENAME } from "./evidence.js";
import { type Edit, planEdits } from "./plan.js";
import { UNCONFIRMED } from "./proof.js";
import type { Fix, FixReport, SkippedFix } from "./types.js";

/** Rewrites the links that have one right answer. `fixed` holds the findings that are gone from the files. */
export async function fixLinks(
  findings: Report,
  sources: Sources,
  { dryRun, signal }: { dryRun: boolean; signal: AbortSignal | undefined },
): Promise<{ report: FixReport; fixed: Finding[] }> {
  const planned = planEdits(findings, sources).sort(({ target: a }, { target: b }) =>
    a.file === b.file ? a.start - b.start : a.file.path < b.file.path ? -1 : 1,
  );
  const files = groupBy(
    planned.filter(({ doubt }) => !doubt),
    ({ target }) => target.file,
  );
  const done: [SourceFile, Edit[]][] = [];
  const failures: { file: string; message: string }[] = [];
  for (const [file, edits] of files) {
    try {
      const isDamaged = file.language === "markdown" && decodeMarkdown(Buffer.from(file.bytes, "latin1")) === undefined;
      if (isDamaged) throw new WriteError("it is not UTF-8 text. Save it as UTF-8.");
      if (!dryRun) await writeAtomically(file.path, unlessChanged(file, edited(file, edits)), signal);
      done.push([file, edits]);
    } catch (error) {
      if (!(error instanceof WriteError)) throw error;
      failures.push({ file: file.name, message: error.message });
    }
  }
  const hasUnstagedMove = memoized<boolean, void>(() =>
    mountsOf(findings.graph.info).some(
      ({ path }) => isolatedGit(path)(`--work-tree=${path}`, "ls-files", "--deleted") !== "",
    ),
  );
  const made = done.flatMap(([, edits]) => edits);
  const diff = (): Uint8Array =>
    Buffer.from(done.map(([file, edits]) => diffOf(file.name, file.bytes, edited(file, edits))).join(""), "latin1");
  return {
    report: {
      dryRun,
      fixes: made.map(describe),
      skipped: planned.flatMap((edit) => describeSkipped(edit, hasUnstagedMove)),
      failures,
      diff,
    },
    fixed: dryRun ? [] : made.flatMap(({ findings }) => findings),
  };
}

function describe({ target, kind, text }: Edit): Fix {
  return { ...target.file.positionOf(target.start), kind, from: writtenAt(target), to: text };
}

function describeSkipped({ target, text, doubt: reason }: Edit, hasUnstagedMove: () => boolean): SkippedFix[] {
  if (reason === undefined) return [];
  const suggestion = [NO_RENAME, GENERATED, UNCONFIRMED].includes(reason) ? { suggestion: text } : {};
  const advice = reason === NO_RENAME && hasUnstagedMove() ? " If you have just moved it, run git add." : "";
  return [{ ...target.file.positionOf(target.start), from: writtenAt(target), reason: reason + advice, ...suggestion }];
}

function edited({ bytes }: SourceFile, edits: readonly Edit[]): string {
  const parts = edits.map(
    ({ target, text }, at) => bytes.slice(edits[at - 1]?.target.end, target.start) + toBytes(text),
  );
  return parts.join("") + bytes.slice(edits[edits.length - 1].target.end);
}

/** The comparison comes after the new contents are written, so that it is the last step before the rename. */
function* unlessChanged({ path, bytes }: SourceFile, contents: string): Generator<Uint8Array> {
  const changed = new WriteError("it has changed since it was read. Run the command again.");
  if (realPathOf(path) !== path) throw changed;
  yield Buffer.from(contents, "latin1");
  let current: string | undefined;
  bestEffort(() => {
    current = readFileSync(path, "latin1");
  });
  if (current !== bytes) throw changed;
}
