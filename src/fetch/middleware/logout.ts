import { skipped, type Visitor } from "../../core/visitor.js";
import type { FetchJob } from "../fetcher.js";
import { hasLogin } from "./credentials.js";

/** Skips the links that would end the session that the user gave. A start URL is requested whatever its name. */
export async function withLogoutGuard(
  visit: Visitor,
  job: FetchJob,
  inScope: (url: string) => boolean,
): Promise<Visitor> {
  if (job.options.followLogout || !hasLogin(job, job.info.starts)) return visit;
  const { isLogoutUrl } = await import("../../url/session-urls.js");
  const message = "it is a logout link, so the session may have ended. To request it, use --follow-logout.";
  return (url, signal, request) =>
    inScope(url) && isLogoutUrl(url) && !job.info.starts.includes(url)
      ? Promise.resolve(skipped("logout", message))
      : visit(url, signal, request);
}
