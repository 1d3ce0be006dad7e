import { SitetrieError } from "../core/errors.js";
import type { Outcome, Visitor } from "../core/visitor.js";

/** Failures in a row before a URL that has answered is asked again. It doubles each time that URL answers. */
const FIRST_STREAK = 4;
const LONGEST_STREAK = 256;

/** The network, or the only server, has gone away. `urls` failed for that reason and deserve another try. */
export class NetworkDown extends SitetrieError {
  readonly urls: readonly string[];

  constructor(witness: string, { message, reason }: Outcome, urls: readonly string[]) {
    const cause = `The network or the server has dropped out: ${witness} answered before and now fails`;
    super("NETWORK_DOWN", `${cause} (${message ?? reason}).`);
    this.urls = urls;
  }
}

const isSilence = ({ state, status, reason }: Outcome): boolean =>
  state === "broken" && (status === undefined || reason === "reset" || reason === "timeout");
const originOf = (url: string): string => url.slice(0, url.indexOf("/", 8) + 1);

/**
 * Tells a dead link from a dead network, by asking again for a URL that has answered. Rejects with `NetworkDown` when
 * that fails too, before the queue is burnt into broken nodes. `answered` is such a URL from an earlier run.
 */
export function withDropWatch(visit: Visitor, answered?: string): Visitor {
  let witness = answered;
  let origin = answered && originOf(answered);
  /** The last URL that answered on some other origin: one host that dies among many is no drop. */
  let secondWitness: string | undefined;
  /** Failures that no later request has shown to be the URL's own. */
  let suspects: string[] = [];
  let failures = 0;
  let streak = 0;
  let patience = FIRST_STREAK;
  let probing: Promise<void> | undefined;

  async function probe(first: string, signal: AbortSignal): Promise<void> {
    const before = failures;
    const outcome = await visit(first, signal);
    if (isSilence(outcome) && (secondWitness === undefined || isSilence(await visit(secondWitness, signal)))) {
      throw new NetworkDown(first, outcome, suspects);
    }
    clear(before);
    patience = Math.min(2 * patience, LONGEST_STREAK);
    probing = undefined;
  }

  /** An answer clears only the failures that came before its request: a later one may have raced it here. */
  function clear(upTo: number): void {
    streak = 0;
    if (suspects.length > failures - upTo) suspects = suspects.slice(suspects.length - (failures - upTo));
  }

  return (url, signal, request) => {
    const before = failures;
    return visit(url, signal, request).then((outcome) => {
      if (!isSilence(outcome)) {
        if (outcome.status === undefined || request?.outside) return outcome;
        clear(before);
        if (origin === undefined || !url.startsWith(origin)) [secondWitness, origin] = [witness, originOf(url)];
        witness = url;
        return outcome;
      }
      suspects.push(url);
      failures++;
      const vanished = (outcome.reason === "refused" || outcome.reason === "dns") && originOf(url) === origin;
      const doubtful = ++streak >= patience || (vanished && patience === FIRST_STREAK);
      if (witness !== undefined && doubtful) probing ??= probe(witness, signal);
      return probing ? probing.then(() => outcome) : outcome;
    });
  };
}
