import { readFileSync, rmSync } from "node:fs";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { HTTP2, withDocs } from "./lib/nginx.js";
import {
  alternate,
  ENV,
  fresh,
  GIT_DOCS,
  measure,
  need,
  POSTGRES_DOCS,
  PYTHON_DOCS,
  sitetrie,
} from "./lib/programs.js";
import { costs, insist, verdict } from "./lib/report.js";
import { QUERIES, ranksOf } from "./lib/search-quality.js";

export const title = "Search: its answers, and its cost on the JDK docs as a command and through the MCP server";

/** The common words of these docs have the longest lists of postings. */
const JDK_QUERIES = [
  ...["HashMap", "String.format", "java.util.concurrent", "returns the value of this object", "class method string"],
  ...['"thread safe" list', '"the specified element"', "How do I convert a string to an int?", "equals", "null"],
];

async function quality() {
  const files = {};
  for (const [name, folder] of Object.entries({ python: PYTHON_DOCS, postgresql: POSTGRES_DOCS, git: GIT_DOCS })) {
    files[name] = fresh(`${name}.db`);
    await measure(sitetrie(folder, "--content", "--db", files[name]));
  }
  for (const half of ["tuning", "held-out"]) {
    const ranks = await ranksOf(half, files);
    const share = (100 * ranks.filter(({ rank }) => rank <= 3).length) / ranks.length;
    verdict(`${ranks.length} ${half} queries, with a right page in the first three`, share, { least: 88, unit: "%" });
  }
}

async function server(file, state) {
  const [command, ...args] = sitetrie("mcp", file);
  const transport = new StdioClientTransport({ command, args, env: ENV });
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(transport);
  async function search(query) {
    const began = performance.now();
    const { isError, content } = await client.callTool({ name: "search", arguments: { query } });
    if (isError && content[0].text.includes("still being built")) return search(query);
    insist(!isError, content[0].text);
    return performance.now() - began;
  }
  await search("first");
  const times = [];
  for (const query of [...JDK_QUERIES, ...QUERIES.map(({ query }) => query)]) times.push(await search(query));
  const [, kilobytes] = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${transport.pid}/status`, "utf8"));
  await client.close();
  const slow = times.sort((a, b) => a - b)[Math.ceil(0.95 * times.length) - 1];
  verdict(`a server that ${state}, 95th percentile of ${times.length} searches`, slow, { most: 50, unit: " ms" });
  verdict("its peak memory", kilobytes / 1024, { most: 300, unit: " MB" });
}

export async function run() {
  need("python3.11-doc", "postgresql-doc-15", "git-doc");
  await quality();
  const file = fresh("jdk.db");
  const removeIndex = () => rmSync(`${file}-sitetrie-search`, { force: true });
  const search = () => measure(sitetrie("search", file, "How do I read a file line by line?"));
  const results = await withDocs(HTTP2, async ({ origin }) => {
    const crawl = (...flags) =>
      measure(sitetrie(`${origin}/index.html`, "--concurrency", "32", "--insecure", ...flags));
    await crawl("--content", "--db", file);
    const slow = await alternate(3, {
      "a plain crawl": () => crawl("--db", fresh("plain.db")),
      "the first search": () => {
        removeIndex();
        return search();
      },
    });
    const node = () => measure([process.execPath, "-e", "0"]);
    return { ...slow, ...(await alternate(21, { "a later search": search, "node -e 0": node })) };
  });
  console.log();
  costs(results);
  const [plain, first, later, node] = Object.values(results).map(({ wall }) => wall);
  verdict("the first search against a plain crawl", first / plain, { most: 4 });
  verdict("a later search against node -e 0", later / node, { most: 6 });
  await server(file, "finds its index");
  removeIndex();
  await server(file, "builds its index");
}
