// What a host does in front of the files of a folder: its redirects, rewrites and headers, and its own paths.
import { originOf } from "../../../core/origin.js";
import { MAX_REDIRECTS } from "../../../core/redirects.js";
import type { Notify } from "../../../core/visitor.js";
import type { FolderIndex } from "../files.js";
import { MAX_PATH_LENGTH } from "../paths.js";
import type { HostName } from "../routing.js";
import type { HostConfig } from "./config-file.js";
import { withHeaders } from "./headers.js";
import { withRedirects } from "./redirects.js";
import type { Lookup } from "./responses.js";
import { withVercelRoutes } from "./vercel.js";

export interface Deployment {
  readonly files: FolderIndex;
  readonly base: string;
  readonly host: HostName;
  readonly config: HostConfig | undefined;
  readonly notify: Notify;
}

/** Each host serves its image service, its scripts and its functions below this path. */
const OWN_PATHS = { netlify: "/.netlify/", vercel: "/_vercel/", cloudflare: "/cdn-cgi/" };

/** `serve` responds from the files alone. Without a named host, `_redirects` is read as on Netlify. */
export function withHostRules(serve: Lookup, deployment: Deployment): Lookup {
  const { base, host, files, config, notify } = deployment;
  if (host === "github") return serve;
  const origin = originOf(base);
  const site = { origin, files, config, notify, isCloudflare: host === "cloudflare" };
  let ruled = host === "vercel" ? withVercelRoutes(serve, site) : withRedirects(serve, site);
  if (host === "netlify" || host === "cloudflare") ruled = withHeaders(ruled, site);
  const own = host && origin + OWN_PATHS[host];
  const respond: Lookup = (url) => (own && url.startsWith(own) ? { kind: "outside" } : ruled(url));
  if (ruled === serve) return respond;

  // A rule such as `/* /en/:splat` makes a longer URL at each hop. The walk would skip that as a trap, and not report it.
  return (url) => {
    if (!url.startsWith(`${origin}/`) || url.length > MAX_PATH_LENGTH) return serve(url);
    const first = respond(url);
    let found = first;
    for (let hops = 0; found.kind === "moved" && found.to.startsWith(`${origin}/`); hops++) {
      if (hops === MAX_REDIRECTS || found.to.length > MAX_PATH_LENGTH) return { kind: "loop" };
      found = respond(found.to);
    }
    return first;
  };
}
