import { execFileSync, spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { needs } from "../support/needs.js";
import { project } from "../support/sources.js";

const has = (program, ...args) => spawnSync(program, args).status === 0;
const withHugo = needs(has("hugo", "version"), "install Debian's hugo");
const withMkDocs = needs(has("mkdocs", "--version"), "install Debian's mkdocs and mkdocs-material");

const page = (title, body = "", more = "") => `---\ntitle: ${title}\n${more}---\n${body}\n`;

withHugo("a Hugo site", () => {
  const CHECK = ["public", "--base-url", "https://example.com/", "--source", "."];
  const CONFIG = `baseURL = "https://example.com/"
theme = "plain"
disableKinds = ["RSS"]
[permalinks]
blog = "/blog/:year/:title/"
[languages.en]
contentDir = "content/en"
weight = 1
[languages.fr]
contentDir = "content/fr"
weight = 2
[[languages.en.menu.main]]
name = "Handbook"
url = "/guide/"
`;
  const BASE = `<!doctype html>
<html><head><title>{{ .Title }}</title><link rel="stylesheet" href="{{ "css/site.css" | relURL }}"></head>
<body><nav>{{ range .Site.Menus.main }}<a href="{{ .URL }}">{{ .Name }}</a>{{ end }}
{{ range .AllTranslations }}<a href="{{ .RelPermalink }}">{{ .Lang }}</a>{{ end }}</nav>
{{ block "main" . }}{{ end }}
{{ partial "footer.html" . }}</body></html>
`;
  const CLEAN = {
    "config.toml": CONFIG,
    "themes/plain/layouts/_default/baseof.html": BASE,
    "themes/plain/layouts/_default/single.html": '{{ define "main" }}{{ .Content }}{{ end }}',
    "themes/plain/layouts/_default/list.html":
      '{{ define "main" }}{{ .Content }}{{ range .Pages }}<a href="{{ .RelPermalink }}">{{ .Title }}</a>{{ .Summary }}{{ end }}{{ end }}',
    "themes/plain/layouts/partials/footer.html": '<footer><a href="/about/">About us</a></footer>\n',
    "static/css/site.css": "body { background: url(../img/logo.png) }\n",
    "static/img/logo.png": "\0png",
    "content/en/_index.md": page("Home", "Read [the usage](/guide/usage/#options)."),
    "content/en/company.md": page("Company", "We make tools.", "slug: about\n"),
    "content/en/guide/_index.md": page("Guide"),
    "content/en/guide/usage.md": page("Usage", '## Options\n\nSee [setup]({{< relref "setup#installation" >}}).'),
    "content/en/guide/setup/index.md": page("Setup", "## Installation\n\n## Step 2\n\n![Shot](shot.png)"),
    "content/en/guide/setup/shot.png": "\0png",
    "content/en/blog/first.md": page(
      "Hello World",
      "Intro.\n\n<!--more-->\n\nRest.",
      "date: 2020-05-01\ntags: [usage]\n",
    ),
    "content/fr/guide/usage.md": page("Utilisation", "Bonjour."),
  };
  const build = ({ cwd }) => execFileSync("hugo", ["--minify", "--quiet", "--cacheDir", `${cwd}/../cache`], { cwd });
  function built(files) {
    const site = project({ ...CLEAN, ...files });
    build(site);
    return site;
  }

  test("passes when it is clean", async () => {
    expect(await built({}).run(...CHECK)).toMatchObject({ code: 0 });
  });

  test("has the faults of its Markdown traced, and those with one answer fixed", async () => {
    const [usage, french] = ["content/en/guide/usage.md", "content/fr/guide/usage.md"];
    const [post, setup] = ["content/en/blog/first.md", "content/en/guide/setup/index.md"];
    const site = built({
      [usage]: page(
        "Usage",
        `## Options

\`\`\`md
[Setup](/guide/Setup/)
\`\`\`

Déjà \`[Setup](/guide/Setup/)\`: [Setup](/guide/Setup/) and [Setup](/guide/Setup/).
[Install]({{< relref "setup#instalation" >}}), [step](../setup/#step-1), [us][company].
[Search](/gone/?a=1&b=caf%C3%A9)

[company]: ../../team/about/ "Who we are"`,
      ),
      [french]: page("Utilisation", "[Setup](/guide/Setup/)"),
      [setup]: page("Setup", "## Installation\n\n## Step 2\n\n![Shot](Shot.png)"),
      [post]: page("Hello World", "[Logo](/logo.png)\n\n<!--more-->\n\nRest.", "date: 2020-05-01\ntags: [usage]\n"),
      "README.md": "[Setup](/guide/Setup/) [Logo](/logo.png)\n",
    });
    const unfixable = () => [
      ["/guide/usage/", "../setup/#step-1", site.at(usage, "../setup/#step-1")],
      ["/guide/usage/", "/gone/?a=1&b=caf%C3%A9", site.at(usage, "/gone/")],
    ];
    expect(await site.traced(...CHECK)).toEqual([
      ["/blog/", "/logo.png", site.at(post, "/logo.png")],
      ["/blog/2020/hello-world/", "/logo.png", site.at(post, "/logo.png")],
      ["/fr/guide/usage/", "/guide/Setup/", site.at(french, "/guide/Setup/")],
      ["/guide/setup/", "Shot.png", site.at(setup, "Shot.png")],
      ["/guide/usage/", "/guide/Setup/", site.at(usage, "/guide/Setup/", 3)],
      ["/guide/usage/", "/guide/Setup/", site.at(usage, "/guide/Setup/", 4)],
      ["/guide/usage/", "/guide/setup/#instalation", site.at(usage, "setup#instalation")],
      unfixable()[0],
      ["/guide/usage/", "../../team/about/", site.at(usage, "../../team/about/")],
      unfixable()[1],
      ["/tags/usage/", "/logo.png", site.at(post, "/logo.png")],
    ]);

    const { code, stderr } = await site.run(...CHECK, "--fix");
    expect([code, stderr]).toEqual([1, expect.stringContaining("Fixed 5 links in 3 files. Build the site again.")]);
    expect(site.read(usage)).toContain("```md\n[Setup](/guide/Setup/)\n```");
    expect(stderr).toMatch(/Left 2 links unchanged, because a generator.*did you mean \.\.\/\.\.\/about\/\?/s);
    build(site);
    const remaining = new Set((await site.traced(...CHECK)).map(([, href]) => href));
    expect([...remaining]).toEqual(["/logo.png", unfixable()[0][1], "../../team/about/", unfixable()[1][1]]);
  });

  test("has a link on every page traced to its template or its menu entry", async () => {
    const [footer, base] = ["layouts/partials/footer.html", "themes/plain/layouts/_default/baseof.html"];
    const wrong = '<footer>\n  <a href="/About/">About us</a></footer>\n';
    const site = built({
      [footer]: wrong,
      "themes/plain/layouts/partials/footer.html": wrong,
      [base]: BASE.replace("css/site.css", "css/Site.css"),
      "config.toml": CONFIG.replace('"/guide/"', '"/old/setup/"'),
      "content/en/guide/usage.md": page("Usage", "## Options\n\n[The company](/About/)"),
    });
    const found = new Set((await site.traced(...CHECK)).map(([, href, source]) => `${href} ${source}`));
    expect([...found].sort()).toEqual([
      `/About/ ${site.at("content/en/guide/usage.md", "/About/")}`,
      `/About/ ${site.at(footer, "/About/")}`,
      `/css/Site.css ${site.at(base, "css/Site.css")}`,
      `/old/setup/ ${site.at("config.toml", "/old/setup/")}`,
    ]);
    await site.run(...CHECK, "--fix");
    build(site);
    expect(new Set((await site.traced(...CHECK)).map(([, href]) => href))).toEqual(new Set(["/old/setup/"]));
  });
});

for (const theme of ["mkdocs", "material"]) {
  withMkDocs(`an MkDocs site with the theme ${theme}`, () => {
    const CHECK = ["site", "--base-url", "https://example.com/tool/", "--source", "."];
    const CLEAN = {
      "mkdocs.yml": `site_name: Tool
site_url: https://example.com/tool/
theme: ${theme}
markdown_extensions: [admonition]
`,
      "README.md": "# Tool\n\n[Usage](guide/Usage.md)\n",
      "docs/index.md": "# Welcome\n\n## Overview\n\n[Usage](guide/usage.md)\n",
      "docs/guide/usage.md": "# Usage\n\n[Install](setup.md#installation) ![Logo](../img/logo.png)\n",
      "docs/guide/setup.md": "# Setup\n\n## Installation\n",
      "docs/reference/options.md": "# Options\n",
      "docs/img/logo.png": "\0png",
    };
    const build = ({ cwd }, ...flags) => execFileSync("mkdocs", ["build", ...flags], { cwd, stdio: "pipe" });

    test("passes when it is clean, and has its faults traced, and all but a path fixed", async () => {
      const clean = project(CLEAN);
      build(clean, "--strict");
      expect(await clean.run(...CHECK)).toMatchObject({ code: 0 });

      const usage = "docs/guide/usage.md";
      const text = (a, b, c, d, e) =>
        `# Usage\n\n[Install](${a}) ![Logo](${b})\n\n!!! note\n\n    [All options](${c}) [Home](${d}) [here](${e})\n`;
      const wrong = ["setup.md#instalation", "../img/Logo.png", "options.md", "../index.md#Overview", "#Usage"];
      const site = project({
        ...CLEAN,
        [usage]: text(...wrong),
        "docs/index.md": CLEAN["docs/index.md"].replace("usage.md", "Usage.md"),
      });
      build(site);
      expect(await site.traced(...CHECK)).toEqual([
        ["/tool/", "guide/Usage.md", site.at("docs/index.md", "guide/Usage.md")],
        ...["../setup/#instalation", wrong[1], wrong[2], "../../#Overview", wrong[4]].map((href, at) => [
          "/tool/guide/usage/",
          href,
          site.at(usage, wrong[at]),
        ]),
      ]);
      const { stderr } = await site.run(...CHECK, "--fix");
      expect(stderr).toContain("options.md  (did you mean ../reference/options.md?)");
      expect(site.read(usage)).toBe(
        text("setup.md#installation", "../img/logo.png", "options.md", "../index.md#overview", "#usage"),
      );
      expect(site.read("README.md")).toBe(CLEAN["README.md"]);
      build(site);
      expect((await site.traced(...CHECK)).map(([, href]) => href)).toEqual(["options.md"]);
    });
  });
}
