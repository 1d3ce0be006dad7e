// docsify has no build. Its script turns Markdown into pages in the browser, under `#/routes`.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withBrowser } from "../support/render.js";
import { parseLines, scratch, serve, sitetrie } from "../support/site.js";
import { writeFiles, writeSources } from "./generators.js";

const FILES = {
  "index.html": `<!doctype html><meta charset=utf-8><link rel=stylesheet href=vue.css><div id=app></div>
    <script>$docsify = { loadSidebar: true }</script><script src=docsify.min.js></script>`,
  "_sidebar.md": "- [Home](/)\n- [Guide](guide.md)\n- [API](api/)\n- [FAQ](faq.md)",
  "README.md": "# Home\n\nSee [how to install](guide.md#install), [this](guide.md#gone) and [that](missing.md).",
  "guide.md": "# Guide\n\n## Install\n\nUnpack the archive.",
  "faq.md": "# FAQ\n\n## 404 - Not found\n\nAsk again, or read [the guide](guide.md#install).",
  "api/README.md": "# API\n\n[Errors](api/errors.md)",
  "api/errors.md": "# Errors\n\nEvery error has a code.",
};

withBrowser("docsify", () => {
  test("gives every page with its own content, and a check finds the planted faults", {
    timeout: 300_000,
  }, async () => {
    const folder = await writeSources("docsify", FILES);
    const fromPackage = (name) => readFileSync(join(folder, "../node_modules/docsify/lib", name), "utf8");
    const style = fromPackage("themes/vue.css").replace(/@import url\(.*?\);/, "");
    const files = { ...FILES, "docsify.min.js": fromPackage("docsify.min.js"), "vue.css": style };
    writeFiles(folder, files);
    const TYPES = { html: "text/html", js: "text/javascript", css: "text/css", md: "text/markdown" };
    const site = await serve((path) => {
      const name = path.slice(1) || "index.html";
      return files[name] && { headers: { "content-type": TYPES[name.split(".").pop()] }, body: files[name] };
    });
    const short = ({ stdout }) =>
      parseLines(stdout.replaceAll(site.origin, "").replaceAll("https://folder.invalid", ""));

    const db = join(scratch(), "site.db");
    const pages = short(await sitetrie([`${site.origin}/#/guide?id=install`, "--render", "--db", db, "-f", "pages"]));
    expect(pages.map(({ url }) => url).sort()).toEqual(["/", "/#/api/", "/#/api/errors", "/#/faq", "/#/guide"]);
    expect(JSON.stringify(pages.find(({ url }) => url === "/#/api/errors"))).toContain("Every error has a code.");
    expect(site.log.filter((path) => path === "/")).toHaveLength(1);

    const output = scratch();
    await sitetrie(["export", db, "-f", "markdown", "-o", output]);
    expect(readFileSync(join(output, "faq.md"), "utf8")).toContain("[the guide](guide.md#install)");

    const chunks = short(await sitetrie(["export", db, "-f", "chunks"]));
    expect(chunks.map(({ url }) => url)).toContain("/#/guide?id=guide");
    const section = await sitetrie(["read", `${site.origin}/#/guide?id=install`, "--render"]);
    expect(section.stdout).toMatch(/^## \W?Install.*\n\nUnpack the archive.\n$/);

    for (const start of [site.origin, folder]) {
      const findings = short(await sitetrie(["check", start, "--render", "-f", "jsonl"]));
      expect(findings.map(({ url, fragment, reason }) => [url, fragment ?? reason])).toEqual([
        ["/#/guide", "gone"],
        ["/#/missing", "route"],
      ]);
    }
  });
});
