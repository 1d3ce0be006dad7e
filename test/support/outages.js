// Sites that go down and come back, for the tests of outages.
import { redirect, serve } from "./site.js";

const status = (code) => () => ({ status: code });

/** How a site can fail. Each is a route. */
export const OUTAGES = {
  500: status(500),
  502: status(502),
  520: status(520),
  524: status(524),
  "403 after a ban": status(403),
  "a redirect to a maintenance page": (path) => (path === "/sorry" ? { status: 503 } : redirect("/sorry")),
  resets: (_path, request) => void request.socket.destroy() ?? null,
  "cut bodies": (_path, _request, response) => {
    response
      .writeHead(200, { "content-type": "text/html", "content-length": 100 })
      .write("<", () => response.destroy());
    return null;
  },
};

/** Serves `pages`. After `failAfter(requests, kind, ms)` it serves that many more, and is then down for that long. */
export async function fragileSite(pages, where) {
  let outage;
  const site = await serve((path) => {
    if (outage && outage.left-- <= 0) {
      site.downAt ??= performance.now();
      // However slow the machine, an outage is met by three requests.
      if (outage.left >= -3 || performance.now() < site.downAt + outage.ms) return OUTAGES[outage.kind];
    }
    return pages[path];
  }, where);
  return Object.assign(site, {
    failAfter(left, kind, ms = Infinity) {
      outage = { left, kind, ms };
      site.downAt = undefined;
    },
    recover() {
      outage = undefined;
    },
  });
}

export const range = (length, make) => Array.from({ length }, (_, at) => make(at));

/** Pages that each link to the next, so that the queue is never longer than one. */
export const chain = (size) =>
  Object.fromEntries(range(size, (at) => [at ? `/${at}` : "/", at + 1 < size ? [`/${at + 1}`] : []]));

/** A home page that links to all the others. */
export const fan = (size) => ({
  "/": range(size - 1, (at) => `/${at}`),
  ...Object.fromEntries(range(size - 1, (at) => [`/${at}`, []])),
});
