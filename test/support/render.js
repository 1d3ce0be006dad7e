import { chromiumPath, NO_CHROMIUM } from "../../scripts/chromium.js";
import { needs } from "./needs.js";
import { records } from "./site.js";

export const withBrowser = needs(chromiumPath, NO_CHROMIUM);

/** A page whose script may call `link(href)`, which adds a link to it. */
export const scripted = (code, html = "") =>
  `<!doctype html><body>${html}<script>
  const link = (href, parent = document.body) => parent.append(Object.assign(document.createElement("a"), { href }));
  ${code}</script>`;

/** Returns the notes of a rendered crawl, and its nodes by URL. URLs on the start's origin are shortened to paths. */
export async function rendered(start, options) {
  const notes = [];
  const origin = new URL(start).origin.replace(/\/\/.*@/, "//");
  const short = (url) => (url.startsWith(`${origin}/`) ? url.slice(origin.length) : url);
  const all = await records(start, { render: true, settle: "60s", onNote: (note) => notes.push(note), ...options });
  const nodes = Object.fromEntries(all.map((node) => [short(node.url), { ...node, links: node.links.map(short) }]));
  return { nodes, notes };
}
