import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { check } from "sitetrie";
import { expect } from "vitest";
import { anchors, records, scratch } from "./site.js";

export const HOST = "https://folder.invalid";

/** Writes files, each given as text or as a list of links, and returns their folder. */
export function folder(files, root = join(scratch(), "dist")) {
  mkdirSync(root, { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), Array.isArray(content) ? anchors(...content) : content);
  }
  return root;
}

export async function checked(start, options) {
  const site = await check(start, options);
  try {
    const findings = site.findings();
    return { found: [...findings], summary: findings.summary(), orphans: [...findings.orphans()] };
  } finally {
    site.close();
  }
}

const pathOf = (url) => url?.replace(/^https?:\/\/[^/]+/, "");

/** Describes a finding in a form such as "/gone in /a:2". */
export const brief = ({ url, fragment, page, line }) =>
  `${pathOf(url)}${fragment ? `#${fragment}` : ""} in ${pathOf(page)}:${line}`;

export const briefly = async (start, options) => (await checked(start, options)).found.map(brief);

/** The line that `jsonl` has for a gap of the site at `origin`. */
export const gapLine = (gap, origin) => ({
  problem: "incomplete",
  rule: "incomplete",
  severity: "error",
  ...gap,
  page: `${origin}/`,
  note: gap.reason,
});

/** Returns the response to each path: its status, and where it redirects. */
export async function responses(files, paths, options) {
  const nodes = await records(folder({ "index.html": paths, ...files }), options);
  return paths.map((path) => {
    const { status, state, reason, links } = nodes.find(({ url }) => url === HOST + path);
    return state === "redirect" ? `${status} ${links[0].replace(HOST, "")}` : (status ?? reason);
  });
}

export const expectResponses = async (files, expected, options) =>
  expect(await responses(files, Object.keys(expected), options)).toEqual(Object.values(expected));
