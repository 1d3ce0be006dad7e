import { SitetrieError } from "../core/errors.js";
import type { Reason, State } from "../core/records.js";
import { MAX_REDIRECTS, redirectChain } from "../core/redirects.js";
import type { Sink } from "../core/scheduler.js";
import type { Notify } from "../core/visitor.js";
import type { Walk } from "../core/walk.js";
import type { CrawlJob } from "./job.js";

const MAX_NOTES = 10;

/** This error is thrown when no start URL leads to a page. */
export class StartFailed extends SitetrieError {
  /** The URLs that were requested, which a later run must request again. */
  readonly ids: readonly number[];
  /** Why the first request got no HTTP response, if it got none. */
  readonly connectionFailure: Reason | undefined;
  /** The status of the first response, if there was one. */
  readonly status: number | undefined;

  constructor(message: string, ids: readonly number[], connectionFailure: Reason | undefined, status?: number) {
    super("START_FAILED", message);
    this.ids = ids;
    this.status = status;
    this.connectionFailure = connectionFailure;
  }
}

/** Reports how the start URLs were resolved, and stops the crawl if none of them leads to a page. */
export class SeedReport {
  readonly #job: CrawlJob;
  readonly #walk: Walk;
  readonly #notify: Notify;
  /** The details of each visit that the report needs. They are dropped once the start URLs are resolved. */
  #visits: Map<number, { message?: string; scriptsOnly?: boolean }> | undefined = new Map();

  constructor(job: CrawlJob, walk: Walk, notify: Notify) {
    this.#job = job;
    this.#walk = walk;
    this.#notify = notify;
  }

  readonly sink: Sink = ({ id, result: { message, record } }) => {
    const scriptsOnly = record.facts.obstacle === "scripts";
    if (message || scriptsOnly) this.#visits?.set(id, { message, scriptsOnly });
  };

  report(): void {
    const { pages, resolvedSeeds } = this.#walk;
    // When a source throws for the start URL, that is a broken node like any other.
    if (!this.#job.hooks.source) this.#reportFailures();
    const scripted = resolvedSeeds.find((id) => this.#visits?.get(id)?.scriptsOnly);
    this.#visits = undefined;
    if (scripted === undefined) return;
    this.#notify(
      `${pages.urls.text(scripted)} has scripts and no links. If its scripts write the links, add --render.`,
    );
  }

  #reportFailures(): void {
    const { pages, starts, scopes } = this.#walk;
    const chains = starts.map((start) => this.#requestedChain(start));
    const failures = chains.flatMap((chain) => {
      const failure = this.#failureOf(chain);
      return failure ? [`Cannot crawl ${pages.urls.text(chain[0])}: ${failure}`] : [];
    });
    if (failures.length === starts.length) {
      const more = failures.length > 1 ? " The other start URLs failed too." : "";
      const connectionFailure = pages.status(starts[0]) === undefined ? pages.reason(starts[0]) : undefined;
      throw new StartFailed(failures[0] + more, chains.flat(), connectionFailure, pages.status(starts[0]));
    }
    for (const alias of scopes.scope.wwwAliases.slice(0, MAX_NOTES)) {
      this.#notify(`The start URL redirects to ${alias}, which is added to the scope.`);
    }
    for (const failure of failures.slice(0, MAX_NOTES)) this.#notify(failure);
    if (failures.length > MAX_NOTES) this.#notify(`${failures.length - MAX_NOTES} more start URLs failed.`);
  }

  /** Returns the redirect chain of a start URL, up to the first URL that is out of scope. */
  #requestedChain(start: number): number[] {
    const chain = redirectChain(this.#walk.pages, start);
    const firstExternal = chain.findIndex((id) => this.#walk.scopes.of(id) !== "inside");
    return firstExternal < 0 ? chain : chain.slice(0, firstExternal);
  }

  #failureOf(chain: readonly number[]): string | undefined {
    const { pages, plan } = this.#walk;
    const id = chain[chain.length - 1];
    const target = pages.redirectTarget(id);
    if (target !== undefined) {
      if (chain.length > MAX_REDIRECTS)
        return `its redirects loop, or take more than ${MAX_REDIRECTS} hops. Check it in a browser.`;
      // An earlier run of the file went further than this run's limit allows, so the scope has not been widened.
      if (chain.length > plan.maxPages) return undefined;
      const remedy =
        "Start from that URL if it is the site you want, or widen --scope to follow it. " +
        'To test the redirects of a site that has moved, use "sitetrie redirects".';
      return `it redirects out of scope, to ${pages.urls.text(target)} . ${remedy}`;
    }
    const state = pages.state(id);
    if (state === "ok" || state === "pending") return undefined;
    const subject = id === chain[0] ? "" : `it redirects to ${pages.urls.text(id)} : `;
    const reason = pages.reason(id) ?? state;
    const cause =
      this.#visits?.get(id)?.message ?? (reason === "http" ? `the server returned ${pages.status(id)}` : reason);
    return `${subject}${cause.replace(/\.?$/, ".")} ${adviceFor(state, cause)}`.trim();
  }
}

function adviceFor(state: State, cause: string): string {
  if (state === "blocked") return "It may require a login (-H, user:password@) or another --user-agent.";
  // A message that names a flag already includes its remedy.
  return state === "broken" && !cause.includes("--") ? "Check the address, and that the site is up." : "";
}
