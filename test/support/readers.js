import { spawnSync } from "node:child_process";
import { expect } from "vitest";

/** Runs a program that may not be installed. If it is missing the test is skipped, except in CI. */
export function run(context, program, args, input) {
  const result = spawnSync(program, args, { input, encoding: "utf8", maxBuffer: 1 << 28 });
  if (result.error?.code === "ENOENT" && process.env.CI !== "true") context.skip(`${program} is not installed`);
  if (result.error) throw result.error;
  expect(result.stderr.replace(/^Fontconfig.*\n/gm, "")).toBe("");
  expect(result.status).toBe(0);
  return result.stdout;
}

/** Lays out a DOT text with Graphviz. `words` is the text that is drawn in a box. */
export function readDot(context, dot) {
  const graph = JSON.parse(run(context, "dot", ["-Tjson"], dot));
  const words = (object) => (object._ldraw_ ?? []).flatMap((step) => step.text?.trim() || []).join(" ");
  const boxes = graph.objects.map((box) => ({ ...box, words: words(box) }));
  const lines = (graph.edges ?? []).map((edge) => ({ ...edge, from: boxes[edge.tail], to: boxes[edge.head] }));
  return { name: graph.name, caption: words(graph), boxes, lines };
}

export function xpath(context, xml, expression) {
  return run(context, "xmllint", ["--nonet", "--xpath", expression, "-"], xml).replace(/\n$/, "");
}

/** An XPath step that ignores the namespace. */
export const all = (name) => `//*[local-name()="${name}"]`;
