// An esbuild plugin that turns the private members of classes into plain properties.
//
// Most of a crawl's code runs before V8 has optimised it. There, `this.#x` loads a symbol and looks it up as a key, and
// a call of `this.#f()` checks the object's class too. Plain properties save 5% of a crawl's CPU. They are enumerable,
// so this is only for the classes of the crawl itself, which are never copied or printed.
import { readFileSync } from "node:fs";
import { parse } from "@babel/parser";

const CRAWL_CODE =
  /[\\/]src[\\/](core|util|store|fetch[\\/](http|threads|politeness|outage)|extract(?![\\/]documents))[\\/].*\.ts$/;

export const plainMembers = {
  name: "plain-members",
  setup(build) {
    build.onLoad({ filter: /\.ts$/ }, ({ path }) => {
      const source = CRAWL_CODE.test(path.slice(process.cwd().length)) ? readFileSync(path, "utf8") : "";
      return source.includes("this.#") ? { contents: withPlainMembers(source), loader: "ts" } : undefined;
    });
  },
};

/** `#size` in the class `Table` becomes `size$Table`, so a subclass can still have a `#size` of its own. */
function withPlainMembers(source) {
  const edits = [];
  function visit(node, owners) {
    if (node.operator === "in" && node.left.type === "PrivateName") throw new Error("`#x in y` cannot be made plain");
    if (node.type === "PrivateName") edits.push({ ...node, text: `${node.id.name}$${owners[node.id.name]}` });
    const members = node.body?.type === "ClassBody" ? node.body.body : [];
    const names = members.filter(({ key }) => key?.type === "PrivateName").map(({ key }) => key.id.name);
    const inner = names.length > 0 ? { ...owners } : owners;
    for (const name of names) inner[name] = node.id?.name ?? node.start;
    for (const child of Object.values(node).flat()) if (child?.type) visit(child, inner);
  }
  visit(parse(source, { sourceType: "module", plugins: ["typescript"], attachComment: false }).program, {});
  edits.sort((a, b) => b.start - a.start);
  return edits.reduce((code, { start, end, text }) => code.slice(0, start) + text + code.slice(end), source);
}
