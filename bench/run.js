// npm run bench [-- name...]: runs the named benchmarks, or all, and prints their results as Markdown.
// Each is a file in this folder that exports `title` and `run`.
import { readdirSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";

const FIRST = ["throughput", "latency", "scale", "many-links", "small", "cores"];
const files = readdirSync(new URL(".", import.meta.url)).filter((file) => file.endsWith(".js") && file !== "run.js");
const known = [...new Set([...FIRST, ...files.map((file) => file.slice(0, -3))])];
const names = process.argv.length > 2 ? process.argv.slice(2) : known;

const unknown = names.find((name) => !known.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". There are: ${known.join(", ")}.`);
  process.exit(2);
}

console.log(`Node ${process.versions.node}, ${availableParallelism()} cores of ${cpus()[0].model.trim()}`);
for (const name of names) {
  const { title, run } = await import(`./${name}.js`);
  console.log(`\n### ${title}\n`);
  try {
    await run();
  } catch (error) {
    console.error(error.message);
    process.exitCode = 1;
  }
}
