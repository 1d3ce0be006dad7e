import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { accuracy } from "../../bench/lib/accuracy.js";
import { parseLines, sitetrie } from "../support/site.js";

const DOCS = "/usr/share/doc/python3.11/html";
const skip = !existsSync(DOCS) && process.env.CI !== "true";

test("the content of the Python docs is their main element, with every code block", async (context) => {
  context.skip(skip, "It needs Debian's python3.11-doc.");
  const pages = parseLines((await sitetrie([DOCS, "-f", "pages"])).stdout);
  const score = accuracy(pages, DOCS, "div[role=main]");
  expect(score.pages).toBeGreaterThan(500);
  expect(score.f1).toBeGreaterThan(0.98);
  expect(score.intact / score.blocks).toBeGreaterThan(0.99);
}, 180_000);
