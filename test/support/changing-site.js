// A site with validators, whose pages a test edits between crawls.
import { createHash } from "node:crypto";
import { anchors, serve } from "./site.js";

/**
 * `pages` is like the routes of `serve`, and is read again for each request. A 200 gets an ETag from its body, unless
 * it has its own headers. `sent` lists the paths whose body was sent, and `before` can delay a response.
 */
export async function serveChanging(pages, options) {
  const changing = { sent: [], before: () => {} };
  const site = await serve(async (path, request) => {
    await changing.before(path);
    const page = Array.isArray(pages[path]) ? anchors(...pages[path]) : pages[path];
    if (typeof page !== "string") return page;
    const headers = { etag: `"${createHash("md5").update(page).digest("hex")}"` };
    if (request.headers["if-none-match"] === headers.etag) return { status: 304, headers };
    if (path !== "/robots.txt") changing.sent.push(path);
    return { headers, body: page };
  }, options);
  const forget = () => {
    site.log.length = 0;
    changing.sent.length = 0;
  };
  return Object.assign(changing, site, { forget });
}
