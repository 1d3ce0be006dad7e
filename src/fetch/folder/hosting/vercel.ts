import { dirname, join } from "node:path";
import { folderOf } from "../../../options/folders.js";
import { normalizeUrl, parseUrl } from "../../../url/identity.js";
import { splitQuery } from "../paths.js";
import { vercelPath } from "../routing.js";
import type { FileLookup } from "../types.js";
import { addHeaders, catchAllNote, type HostedSite, type Lookup, noteIgnored, redirectTo } from "./responses.js";
import { compileRoutes } from "./vercel-routes.js";

/** Applies `vercel.json` in Vercel's order: the slash and `.html`, redirects, headers, files, and then rewrites. */
export function withVercelRoutes(serve: Lookup, { origin, config, notify }: HostedSite): Lookup {
  if (!config) return serve;
  const { before, after, problems } = compileRoutes(config);
  noteIgnored(config.path, problems, notify);
  const hasFunctions = folderOf(join(dirname(config.path), "api")) !== undefined;

  /** Responds from the files and the functions. A destination needs no slash at its end, but `cleanUrls` renames pages. */
  function fileAt(url: URL): FileLookup & { servedAt?: string } {
    const first = serve(normalizeUrl(url.href) as string);
    const isRenamed = config?.data.cleanUrls === true && url.pathname.endsWith(".html");
    const found = first.kind !== "moved" ? first : isRenamed ? ({ kind: "missing" } as const) : serve(first.to);
    const isOwn = url.pathname.startsWith("/_vercel/") || (hasFunctions && /^\/api(\/|$)/.test(url.pathname));
    if (found.kind === "missing" && isOwn) return { kind: "outside" };
    return { ...found, servedAt: first.kind === "moved" ? first.to : url.href };
  }

  function route(request: URL): FileLookup {
    const headers = new Map<string, string>();
    let url = request;
    let [note, isFallback]: [string | undefined, boolean] = [undefined, false];
    const resolve = (to: string): URL | undefined => {
      // An empty parameter must not turn `/:path*/a` into a URL with the host `a`.
      const target = parseUrl(/^https?:/i.test(to) ? to : `${origin}/${to.replace(/^\/+/, "")}`);
      if (target && request.search) target.search += (target.search && "&") + request.search.slice(1);
      return target ?? undefined;
    };
    const finish = (): FileLookup => {
      const { servedAt = "", ...found } = fileAt(url);
      if (found.kind === "missing" && note) return { kind: "missing", note };
      // Under each new URL, the relative links of a fallback would lead to still more URLs.
      return addHeaders(
        found.kind === "file" && isFallback ? { ...found, readAs: splitQuery(servedAt)[0] } : found,
        headers,
      );
    };
    for (const phase of [before, after]) {
      for (const { place, match, dest, status = 200, headers: added, continues } of phase) {
        const fill = match(url.pathname, request);
        if (!fill) continue;
        for (const [name, value] of added) headers.set(name, fill(value));
        if (status === 404 && !dest?.includes("$") && fileAt(request).kind === "missing") return fileAt(request);
        if (status >= 400) return { kind: "missing", status, note: `${place} of vercel.json` };
        const to = status >= 300 ? (headers.get("location") ?? (dest && fill(dest))) : dest && fill(dest);
        const target = to === undefined ? url : resolve(to);
        if (!target) return { kind: "missing", note: `${place} of vercel.json has an invalid destination` };
        if (status >= 300 || target.origin !== origin) return redirectTo(target, status);
        if (target.pathname !== url.pathname) {
          note = `${place} of vercel.json serves ${target.pathname}, which is missing`;
          isFallback = to === dest && match(`${url.pathname}/x`, request) !== undefined;
        }
        url = target;
        if (continues === undefined || (continues === "if-missing" && fileAt(url).kind !== "missing")) return finish();
      }
      if (fileAt(url).kind !== "missing") break;
    }
    return finish();
  }

  const probe = route(new URL("/sitetrie-probe/no-such-page", origin));
  if (probe.kind === "file") notify(catchAllNote(`A rewrite in ${config.path}`));

  return (url) => {
    const request = new URL(url);
    const path = vercelPath(request.pathname, config.data);
    if (path === request.pathname) return route(request);
    // The redirect comes before any rule. If it only leads to a missing file, the link itself is reported.
    const to = origin + path + request.search;
    const found = route(new URL(to));
    return found.kind === "missing" ? found : { kind: "moved", to, status: 308 };
  };
}
