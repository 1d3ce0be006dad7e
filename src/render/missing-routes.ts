import { withoutRoute } from "../url/routes.js";
import { ignore } from "../util/errors.js";
import { LruCache } from "../util/lru-cache.js";
import type { RenderJob } from "./page-load.js";
import type { View } from "./page-reader.js";
import type { TabPool } from "./tab-pool.js";

const MADE_UP = "sitetrie-no-such-route";
const MAX_VIEWS = 1000;

interface Probe {
  readonly view: View | undefined;
  readonly isRerouted: boolean;
}

/** A route has no status, so it is compared with what its app shows for a made-up route. */
export class MissingRoutes {
  readonly #pool: TabPool;
  readonly #probes = new LruCache<Promise<Probe>>(MAX_VIEWS, () => 1);

  constructor(pool: TabPool) {
    this.#pool = pool;
  }

  /** `view` is what the route of `job` showed. */
  async includes(job: RenderJob, view: View | undefined): Promise<boolean> {
    if (!view || view.hasPassword) return false;
    const prefix = /#!?\/?/.exec(job.url)?.[0];
    const madeUp = await this.#probe(job, `${prefix}${MADE_UP}`);
    if (view.heading !== "" && view.heading === madeUp.view?.heading) return true;
    if (madeUp.isRerouted || view.digest !== madeUp.view?.digest) return false;
    // A page that shows the same for every route only scrolls to them, or asks for a login first.
    const home = await this.#probe(job, "");
    return home.view !== undefined && home.view.digest !== view.digest;
  }

  #probe(job: RenderJob, route: string): Promise<Probe> {
    const url = withoutRoute(job.url) + route;
    const probe =
      this.#probes.get(url) ??
      this.#pool.render({ ...job, url, isProbe: true, onMissing: ignore }).then((result) => ({
        view: "view" in result ? result.view : undefined,
        isRerouted: result.kind === "navigated",
      }));
    this.#probes.set(url, probe);
    return probe;
  }
}
