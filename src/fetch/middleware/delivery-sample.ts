import type { Visitor } from "../../core/visitor.js";
import type { CachedPage } from "./revalidation.js";

/**
 * A 304 does not show that a server has begun to compress, or to send other headers. So of the stored responses that
 * were sent in one way, the first is downloaded. The others are only revalidated if that one is still sent so.
 */
export function withDeliverySample(
  download: Visitor,
  revalidate: Visitor,
  find: (url: string) => CachedPage | undefined,
): Visitor {
  const areUnchanged = new Map<string, Promise<boolean>>();
  return async (url, signal, request) => {
    const cached = request?.external ? undefined : find(url);
    if (!cached) return download(url, signal, request);
    const kind = `${cached.type} ${cached.facts.delivery}`;
    const isUnchanged = areUnchanged.get(kind);
    if (isUnchanged) return ((await isUnchanged) ? revalidate : download)(url, signal, request);
    const sample = download(url, signal, request);
    areUnchanged.set(
      kind,
      sample.then(
        ({ record }) => record.facts.delivery === cached.facts.delivery,
        () => false,
      ),
    );
    return sample;
  };
}
