import { Cookie, defaultPath } from "tough-cookie";
import { hostnameOf } from "../core/origin.js";
import { CookieJar } from "../fetch/middleware/cookie-jar.js";
import type { Jar } from "../fetch/middleware/cookies.js";
import { LruCache } from "../util/lru-cache.js";
import { everyPartition, keyOf, partitionOf } from "./protocol.js";
import type { WorkerContext } from "./shared-state.js";

export type SharedCookie = [stamp: string, form: string];

const COOKIES_KEPT = 10_000;

/**
 * One jar for all workers. A cookie is in the engine before the result of the page that set it, and comes to a worker
 * with its next tasks, so a page is asked for with the cookies of the page that led to it.
 */
export class SharedJar implements Jar {
  readonly #seat: WorkerContext;
  readonly #jar = new CookieJar();
  readonly #stamps = everyPartition().map(() => "0");
  /** The line that the engine has for each cookie. Many sites repeat theirs in every answer. */
  readonly #lines = new LruCache<string>(COOKIES_KEPT, () => 1);
  #sent: Promise<unknown> = Promise.resolve();

  constructor(seat: WorkerContext) {
    this.#seat = seat;
  }

  /** Resolves when the cookies so far are in the engine. */
  get sent(): Promise<unknown> {
    return this.#sent;
  }

  header(url: string, own: string | undefined): string | undefined {
    return this.#jar.header(url, own);
  }

  store(url: string, lines: readonly string[]): void {
    const { engine, crawl, worker, fail } = this.#seat;
    const host = hostnameOf(url);
    this.#jar.store(url, lines);
    for (const line of lines) {
      const cookie = Cookie.parse(line, { loose: true });
      if (!cookie) continue;
      const identity = JSON.stringify([
        cookie.domain ?? host,
        cookie.path ?? defaultPath(new URL(url).pathname),
        cookie.key,
      ]);
      // With Max-Age the same line is a later expiry.
      if (this.#lines.get(identity) === line && cookie.maxAge === null) continue;
      this.#lines.set(identity, line);
      const args = [identity, JSON.stringify([worker, identity, url, line])];
      const partitions = cookie.domain ? everyPartition() : [partitionOf(host)];
      const sending = partitions.map((partition) => engine.run("cookies", keyOf(crawl, partition), args));
      this.#sent = Promise.all([this.#sent, ...sending]).then(() => {}, fail);
    }
  }

  stampOf(partition: number): string {
    return this.#stamps[partition];
  }

  receive(partition: number, cookies: readonly SharedCookie[]): void {
    for (const [stamp, form] of cookies) {
      const [author, identity, url, line] = JSON.parse(form);
      this.#stamps[partition] = stamp;
      // Its own may have been replaced since.
      if (author === this.#seat.worker && this.#lines.get(identity) !== undefined) continue;
      this.#lines.set(identity, line);
      this.#jar.store(url, [line]);
    }
  }
}
