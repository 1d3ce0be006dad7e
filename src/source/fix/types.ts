import type { SourcePosition } from "../../findings/types.js";

/** Why a link was rewritten: its letter case, a file that Git shows to have moved, a near anchor, or a permanent redirect. */
export type FixKind = "case" | "path" | "anchor" | "redirect";

/** One link target that is rewritten. The position is that before any fix. */
export interface Fix extends SourcePosition {
  kind: FixKind;
  /** The target as the file has it, and as it becomes. */
  from: string;
  to: string;
}

/** A link that was left as it is, because the edit could not be proven. */
export interface SkippedFix extends SourcePosition {
  from: string;
  /** A sentence that starts in lower case, as after "because". */
  reason: string;
  /** The likely target. It is absent where nothing speaks for one. */
  suggestion?: string;
}

/** What fixing did, or would do in a dry run. */
export interface FixReport {
  readonly dryRun: boolean;
  /** Ordered by file and position. */
  readonly fixes: readonly Fix[];
  readonly skipped: readonly SkippedFix[];
  /** The files that were left unchanged because they could not be replaced. Their links are still findings. */
  readonly failures: readonly { file: string; message: string }[];
  /** The fixes as a unified diff, for `git apply` or `patch -p1`. It is bytes, because a file need not be UTF-8. */
  diff(): Uint8Array;
}

/** What a link should lead to. A part that is absent stays as it is. */
export interface Answer {
  readonly kind: FixKind;
  /** It only has a fragment if a redirect gave one. */
  readonly url?: string;
  /** Without escapes and without the `#`. */
  readonly fragment?: string;
  /** The URL only has the same name as the missing one. */
  readonly isGuess?: boolean;
}

/** The new text of a link's target. */
export interface Replacement {
  readonly kind: FixKind;
  readonly text: string;
  /** Why the text may be wrong. It is then not written. */
  readonly doubt?: string;
}
