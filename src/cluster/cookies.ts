import { Cookie, defaultPath } from "tough-cookie";
import { hostnameOf } from "../core/origin.js";
import { CookieJar, type InitialCookie, type StoredCookie } from "../fetch/middleware/cookie-jar.js";
import type { Jar } from "../fetch/middleware/cookies.js";
import { LruCache } from "../util/lru-cache.js";
import { allPartitions, keyOf, partitionOf } from "./protocol.js";
import type { WorkerContext } from "./shared-state.js";

export type SharedCookie = [cursor: Buffer, sealed: Buffer];

const MAX_CACHED_COOKIES = 10_000;

/**
 * A cookie jar that all workers share. A cookie reaches the broker before the result of the page that set it, and a
 * worker receives it with its next tasks. So a page is requested with the cookies of the page that linked to it.
 */
export class SharedJar implements Jar {
  readonly #context: WorkerContext;
  readonly #jar: CookieJar;
  readonly #cursors = allPartitions().map(() => "0");
  /** The `Set-Cookie` line that the broker has for each cookie. Many sites repeat theirs in every response. */
  readonly #lines = new LruCache<string>(MAX_CACHED_COOKIES, () => 1);
  #sent: Promise<unknown> = Promise.resolve();

  constructor(context: WorkerContext, initial: readonly InitialCookie[] | undefined) {
    this.#jar = new CookieJar(initial);
    this.#context = context;
  }

  /** Resolves when the cookies stored so far have reached the broker. */
  get sent(): Promise<unknown> {
    return this.#sent;
  }

  header(url: string, own: string | undefined): string | undefined {
    return this.#jar.header(url, own);
  }

  ofSite(url: string): StoredCookie[] {
    return this.#jar.ofSite(url);
  }

  store(url: string, lines: readonly string[], skewMs: number): void {
    const { broker, crawl, crawlKey, worker, fail } = this.#context;
    const host = hostnameOf(url);
    this.#jar.store(url, lines, skewMs);
    for (const line of lines) {
      const cookie = Cookie.parse(line, { loose: true });
      if (!cookie) continue;
      const identity = JSON.stringify([
        cookie.domain ?? host,
        cookie.path ?? defaultPath(new URL(url).pathname),
        cookie.key,
      ]);
      // A repeated line with Max-Age extends the expiry, so it is sent again.
      if (this.#lines.get(identity) === line && cookie.maxAge === null) continue;
      this.#lines.set(identity, line);
      const args = [crawlKey.digest(identity), crawlKey.seal(JSON.stringify([worker, identity, url, line, skewMs]))];
      const partitions = cookie.domain ? allPartitions() : [partitionOf(host)];
      const sending = partitions.map((partition) => broker.run("cookies", keyOf(crawl, partition), args));
      this.#sent = Promise.all([this.#sent, ...sending]).then(() => {}, fail);
    }
  }

  cursorOf(partition: number): string {
    return this.#cursors[partition];
  }

  receive(partition: number, cookies: readonly SharedCookie[]): void {
    for (const [cursor, sealed] of cookies) {
      const [author, identity, url, line, skewMs] = JSON.parse(this.#context.crawlKey.open(sealed).toString());
      this.#cursors[partition] = String(cursor);
      // This worker may have replaced its own cookie since it sent this one.
      if (author === this.#context.worker && this.#lines.get(identity) !== undefined) continue;
      this.#lines.set(identity, line);
      this.#jar.store(url, [line], skewMs);
    }
  }
}
