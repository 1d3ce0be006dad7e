import { skipped, type VisitResult } from "../../core/visitor.js";
import { HIDDEN_TOKEN, opensEditor } from "../../url/action-urls.js";
import type { AccountGuard, FetchJob } from "../fetcher.js";

export const skippedAction = (): VisitResult =>
  skipped("action", "it may change something on the site. To request it, use --follow-actions.");

/** The part of the account guard that needs no login. A wiki locks a page for whoever opens its editor. */
export function editorGuard({ info, options: { followActions } }: FetchJob): AccountGuard {
  const starts = new Set(info.starts);
  return (url, isPagesOwn) => {
    // An earlier run with a login may have left a link without its token.
    const isRefused = (!followActions && opensEditor(url)) || url.includes(HIDDEN_TOKEN);
    return isRefused && !isPagesOwn && !starts.has(url) ? skippedAction() : undefined;
  };
}
