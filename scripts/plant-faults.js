// node scripts/plant-faults.js FOLDER [SEED]
// Damages a COPY of a static site: removes pages, images and anchors, and changes the case of others. Prints each
// link that a check must now report, as a line of JSON. The positions come from parse5, independently of sitetrie.
import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { parse } from "parse5";

const FAULTS_PER_KIND = 3;
const ORIGIN = "http://site.test/";

const [root, seed = "1"] = process.argv.slice(2);
if (!root) {
  console.error("Usage: node scripts/plant-faults.js FOLDER [SEED]. It changes the folder, so give it a copy.");
  process.exit(2);
}

let state = Number(seed);
/** Removes random items from `items` and returns them, so that nothing is damaged twice. */
function draw(items) {
  return Array.from({ length: Math.min(FAULTS_PER_KIND, items.length) }, () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return items.splice(Math.floor((state / 2 ** 32) * items.length), 1)[0];
  });
}

const files = readdirSync(root, { recursive: true })
  .map((file) => file.replaceAll(sep, "/"))
  .sort();
const read = (file) => readFileSync(join(root, file), "utf8");
const pages = new Map(files.filter((file) => file.endsWith(".html")).map((file) => [file, read(file)]));
const styles = files.filter((file) => file.endsWith(".css")).map(read);
const recased = (name) => name.replace(/[a-z]/i, (one) => (one < "a" ? one.toLowerCase() : one.toUpperCase()));

function targetOf(href, file) {
  if (!URL.canParse(href, ORIGIN + file)) return {};
  const url = new URL(href, ORIGIN + file);
  if (!url.href.startsWith(ORIGIN)) return {};
  const path = decodeURIComponent(url.pathname).replace(/\/$/, "/index.html").slice(1);
  return { path, fragment: decodeURIComponent(url.hash.slice(1)) };
}

// Damage files. An image that a stylesheet uses is left alone, because parse5 gives no positions in CSS.
const spare = [...pages.keys()].filter((file) => basename(file) !== "index.html");
const images = files.filter((file) => /\.(png|svg|jpg|gif)$/.test(file) && !styles.join().includes(basename(file)));
const removed = [...draw(spare), ...draw(images)];
const renamed = [...draw(spare), ...draw(images)];
for (const file of removed) rmSync(join(root, file));
for (const file of renamed) renameSync(join(root, file), join(root, dirname(file), recased(basename(file))));
for (const file of removed) pages.delete(file);
for (const file of renamed.filter((one) => pages.has(one))) {
  pages.set(join(dirname(file), recased(basename(file))).replaceAll(sep, "/"), pages.get(file));
  pages.delete(file);
}

// Damage anchors that another page links to. Each edit keeps its line's length, so existing findings do not move.
const anchors = [];
for (const file of draw(spare).concat(draw(spare), draw(spare), draw(spare))) {
  for (const [, href] of pages.get(file).matchAll(/href="([\w./-]+#[a-z][\w.-]*)"/g)) {
    const { path, fragment } = targetOf(href, file);
    const once = pages.get(path)?.split(` id="${fragment}"`).length === 2;
    if (once && !anchors.includes(`${path}#${fragment}`)) anchors.push(`${path}#${fragment}`);
  }
}
const edits = [
  ...draw(anchors).map((anchor) => [anchor, (name) => ` ix="${name}"`]),
  ...draw(anchors).map((anchor) => [anchor, (name) => ` id="${recased(name)}"`]),
];
for (const [anchor, change] of edits) {
  const [file, name] = anchor.split("#");
  pages.set(file, pages.get(file).replace(` id="${name}"`, change(name)));
  writeFileSync(join(root, file), pages.get(file));
}

const lostFiles = new Set([...removed, ...renamed]);
const lostAnchors = new Set(edits.map(([anchor]) => anchor));
const traces = [...lostFiles]
  .map((file) => basename(file))
  .concat([...lostAnchors].map((one) => `#${one.split("#")[1]}"`));

function* elements(node) {
  if (node.attrs && node.sourceCodeLocation) yield node;
  for (const child of node.childNodes ?? []) yield* elements(child);
}

for (const [file, html] of pages) {
  if (!traces.some((trace) => html.includes(trace))) continue;
  for (const element of elements(parse(html, { sourceCodeLocationInfo: true, scriptingEnabled: false }))) {
    for (const { name, value } of element.attrs) {
      const { path, fragment } = /^(href|src|data|poster)$/.test(name) ? targetOf(value, file) : {};
      if (!lostFiles.has(path) && !lostAnchors.has(`${path}#${fragment}`)) continue;
      const { startLine: line, startCol, startOffset } = element.sourceCodeLocation;
      // parse5 counts UTF-16 units, and a column counts characters.
      const column = [...html.slice(startOffset - startCol + 1, startOffset)].length + 1;
      const fault = lostFiles.has(path) ? { problem: "broken", path } : { problem: "fragment", path, fragment };
      console.log(JSON.stringify({ ...fault, file, line, column }));
    }
  }
}
