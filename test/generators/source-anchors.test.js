// Anchors that come from code: sitetrie must pass a link to one exactly if the built page has it.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { check } from "sitetrie";
import { expect, test } from "vitest";
import { buildSources, withGenerator, writeFiles, writeSources } from "./generators.js";

/** Writes a page with these links, and counts those that do not pass. */
async function notPassed(sources, page, links) {
  writeFiles(sources, { [page]: links.join("\n\n") });
  const site = await check(join(sources, page));
  const findings = site.findings();
  const count = [...findings].length + (findings.summary().unchecked.template ?? 0);
  site.close();
  return count;
}

async function expectSame(sources, page, candidates, isBuilt, linkTo) {
  const [built, others] = [candidates.filter(isBuilt), candidates.filter((one) => !isBuilt(one))];
  expect(Math.min(built.length, others.length)).toBeGreaterThan(2);
  expect(await notPassed(sources, page, built.map(linkTo))).toBe(0);
  expect(await notPassed(sources, page, others.map(linkTo))).toBe(others.length);
}

const WHEEL = `"""Wheels."""
from os import path
from ._base import Base

SPEED = 3
"""Turns a minute."""
SILENT = (
    "class Quoted: pass"
)

class Wheel(Base):
    """A wheel.

    def in_docstring(self): ...
    """
    size: int
    """Its size."""

    def __init__(self):
        self.wet = True
        """Whether it is wet."""
        local = 1
        """No member."""

    @property
    def spokes(self):
        """The spokes."""
        def inner():
            """No member."""

    @spokes.setter
    def spokes(self, value): ...

    def bare(self): ...

    def _hidden(self):
        """Private."""

async def turn(
    wheel,  # a comment with a (
):
    r"""Turns it."""
`;
const MEMBERS = [
  "",
  ".size",
  ".wet",
  ".local",
  ".spokes",
  ".spokes.inner",
  ".bare",
  "._hidden",
  ".in_docstring",
  ".grind",
];
const NAMES = [
  ...["mill.wheel.Wheel", "mill.Wheel"].flatMap((name) => MEMBERS.map((member) => name + member)),
  ...["", ".SPEED", ".SILENT", ".Quoted", ".path", ".Base", ".turn"].map((name) => `mill.wheel${name}`),
  ...["mill.turn", "mill.lost", "mill._base.Base", "overview"],
];

withGenerator("mkdocstrings")("mkdocstrings", () => {
  test.each([
    ["::: mill.wheel", ""],
    ["::: mill.wheel\n    options:\n      members: [Wheel, SILENT]\n      filters: ['!^s']", ", autorefs"],
    ["::: mill.Wheel\n    options:\n      inherited_members: true\n      show_if_no_docstring: true", ""],
  ])("the objects of %j are those of the build", async (directive, plugins) => {
    const sources = await writeSources("mkdocstrings", {
      ".git/HEAD": "",
      "mkdocs.yml": `site_name: Mill\nplugins: [{ mkdocstrings: { handlers: { python: { paths: [src] } } } }${plugins}]`,
      "src/mill/__init__.py": 'from .wheel import Wheel, turn\n__all__ = ["Wheel", "turn"]\n',
      "src/mill/_base.py": 'class Base:\n    def grind(self):\n        """Grinds."""\n',
      "src/mill/wheel.py": WHEEL,
      "docs/api.md": `# Overview\n\n${directive}\n`,
      "docs/index.md": NAMES.map((name) => `[to ${name}][${name}]`).join("\n\n"),
    });
    const built = await buildSources("mkdocstrings", sources);
    const [api, index] = ["api/index.html", "index.html"].map((name) => readFileSync(join(built, name), "utf8"));
    await expectSame(
      sources,
      "docs/index.md",
      NAMES,
      (id) => api.includes(` id="${id}"`),
      (id) => `[a](api.md#${id})`,
    );
    // Versions differ on the members of a class under the name of an import.
    const certain = NAMES.filter((name) => !/^mill\.Wheel\./.test(name) || api.includes(` id="${name}"`));
    await expectSame(
      sources,
      "docs/index.md",
      certain,
      (name) => index.includes(`>to ${name}</a>`),
      (name) => `[a][${name}]`,
    );
  });
});

withGenerator("vitepress")("vitepress", () => {
  test("a slugify of literal steps gives the anchors of the build", async () => {
    const sources = await writeSources("vitepress", {
      ".git/HEAD": "",
      ".vitepress/config.mts": String.raw`const marks = /[\u0300-\u036F]/g;
        const slugify = (text: string) => text.normalize("NFKD").replace(marks, "").replace(/[\s.&]+/g, "_").replace(/^(\d)/, "n$1");
        export default { markdown: { anchor: { slugify }, attrs: { leftDelimiter: "%{", rightDelimiter: "}%" } } };`,
      "guide.md": "## Vue.js & more\n\n## Über uns\n\n## 2 wheels\n\n## 2 wheels\n\n## Named %{#own}%\n",
    });
    const html = readFileSync(join(await buildSources("vitepress", sources), "guide.html"), "utf8");
    const ids = [
      "Vue_js_more",
      "vue-js-more",
      "Uber_uns",
      "Über_uns",
      "n2_wheels",
      "n2_wheels-1",
      "2_wheels",
      "own",
      "Named",
    ];
    await expectSame(
      sources,
      "index.md",
      ids,
      (id) => html.includes(` id="${id}"`),
      (id) => `[a](guide.md#${id})`,
    );
  });
});
