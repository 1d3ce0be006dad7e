import { SitetrieError } from "../core/errors.js";
import { MOST_HOPS } from "../core/records.js";
import type { Notify } from "../core/visitor.js";
import type { Walk } from "../core/walk.js";

const MOST_NOTES = 10;

/** No start URL leads to a page. `ids` are the URLs that were asked, which a later run must ask again. */
export class StartFailed extends SitetrieError {
  readonly ids: readonly number[];
  /** The first request got no HTTP answer, for this reason. */
  readonly silence: string | undefined;

  constructor(message: string, ids: readonly number[], silence: string | undefined) {
    super("START_FAILED", message);
    this.ids = ids;
    this.silence = silence;
  }
}

/** Reports what became of the start URLs, and throws when none of them leads to a page. */
export function judgeLanding(walk: Walk, messages: ReadonlyMap<number, string>, notify: Notify): void {
  const { ledger, starts, verdicts } = walk;
  const asked: number[] = [];
  const faults = starts.flatMap((start) => {
    const fault = faultOf(walk, start, messages, asked);
    return fault ? [`Cannot crawl ${ledger.urls.text(start)}: ${fault}`] : [];
  });
  if (faults.length === starts.length) {
    const more = faults.length > 1 ? ` The other start URLs failed too.` : "";
    const silence = ledger.status(starts[0]) === undefined ? ledger.reason(starts[0]) : undefined;
    throw new StartFailed(faults[0] + more, asked, silence);
  }
  for (const twin of verdicts.scope.twins.slice(0, MOST_NOTES)) {
    notify(`The start URL redirects to ${twin}, which joins the scope.`);
  }
  for (const fault of faults.slice(0, MOST_NOTES)) notify(fault);
  if (faults.length > MOST_NOTES) notify(`${faults.length - MOST_NOTES} more start URLs failed.`);
}

function faultOf(
  walk: Walk,
  start: number,
  messages: ReadonlyMap<number, string>,
  asked: number[],
): string | undefined {
  const { ledger, verdicts } = walk;
  let id = start;
  for (let hops = 0; ledger.state(id) === "redirect"; hops++) {
    asked.push(id);
    if (hops === MOST_HOPS) return `its redirects loop, or take more than ${MOST_HOPS} hops. Check it in a browser.`;
    id = ledger.target(id);
    if (verdicts.of(id) !== "inside") {
      // An earlier run of the file went further than this one's limit lets it, and the scope has not followed.
      if (hops >= walk.plan.maxPages) return undefined;
      return `it redirects out of scope, to ${ledger.urls.text(id)} . Start from there, if that is the site you mean.`;
    }
  }
  asked.push(id);
  const state = ledger.state(id);
  if (state === "ok" || state === "pending") return undefined;
  const subject = id === start ? "" : `it redirects to ${ledger.urls.text(id)} : `;
  const reason = ledger.reason(id) ?? state;
  const cause = reason === "http" ? `the server answered ${ledger.status(id)}` : (messages.get(id) ?? reason);
  const advice = state === "blocked" ? "It may want a login (-H, user:password@) or another --user-agent." : "";
  const way =
    advice || (state === "broken" && !cause.includes("--") ? "Check the address, and that the site is up." : "");
  return `${subject}${cause.replace(/\.?$/, ".")} ${way}`.trim();
}
