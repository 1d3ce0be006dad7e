import { once } from "node:events";
import { createServer } from "node:http";
import { alternate, measure, need, sitetrie } from "./lib/programs.js";
import { costs, insist, verdict } from "./lib/report.js";

export const title = "Many links: 24 pages that each have the same 150,000 external links, median of 3";

const [PAGES, LINKS] = [24, 150_000];
const anchors = (length, href) => Array.from({ length }, (_, at) => `<a href="${href(at)}">${at}</a>`).join("");

export async function run() {
  need();
  const home = anchors(PAGES, (at) => `/${at}`);
  const page = Buffer.from(anchors(LINKS, (at) => `https://other.test/items/item-${at}`));
  const server = createServer(({ url }, response) => {
    if (url === "/robots.txt") response.end();
    else response.writeHead(200, { "content-type": "text/html" }).end(url === "/" ? home : page);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const at = (concurrency) => async () => {
    const result = await measure(sitetrie(`http://127.0.0.1:${server.address().port}/`, "--concurrency", concurrency));
    insist(result.stderr.includes(`${PAGES * (LINKS + 1)} links`), `links are missing: ${result.stderr}`);
    return result;
  };
  try {
    const results = await alternate(3, { "--concurrency 1": at("1"), "--concurrency 32": at("32") });
    costs(results);
    const [one, many] = Object.values(results);
    verdict("peak memory at 32 against 1", many.mb / one.mb, { most: 1.5 });
  } finally {
    server.close();
  }
}
