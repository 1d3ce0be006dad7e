// One small handbook that has every kind of content, in the syntax of each generator.

const indent = (text) => text.replace(/^(?=.)/gm, "    ");
const fence = (info, code) => `\`\`\`${info}\n${code}\n\`\`\``;
const TITLES = { warning: "Warning", tip: "Tip" };

/** What the sources say, in the Markdown that the export should have. A generator overrides what it has a syntax for. */
export const PLAIN = {
  title: (title) => `# ${title}`,
  link: (page, fragment) => `${page}.md${fragment}`,
  image: "/wheel.svg",
  tabs: (tabs) => tabs.map(([label, language, code]) => `**${label}**\n\n${fence(language, code)}`).join("\n\n"),
  admonition: (kind, text) => `> **${TITLES[kind]}**\n>\n> ${text}`,
  titled: (language, title, code) => fence(`${language} title="${title}"`, code),
  diff: (language, same, old, now) => fence(`diff lang="${language}"`, ` ${same}\n-${old}\n+${now}`),
  diagram: (source) => fence("mermaid", source),
  folded: (label, text) => `<details>\n<summary>${label}</summary>\n\n${text}\n\n</details>`,
  inline: (tex) => `$${tex}$`,
  display: (tex) => `$$\n${tex}\n$$`,
};

export const PRICES = { oak: "274.00", birch: "311.50", maple: "274.00", teak: "1,280.00" };

export function handbook(overrides) {
  const $ = { ...PLAIN, ...overrides };
  const product = (wood) => `${$.title(`The ${wood} wheel`)}

This wheel is cut from ${wood}, and ${wood} lasts for as long as it stays wet. Read ${`[the ${wood} formulas](${$.link("formulas", "#flow-and-power")})`} first.

Price of one wheel with its axle: ${PRICES[wood]} EUR
`;
  return {
    ...Object.fromEntries(Object.keys(PRICES).map((wood) => [wood, product(wood)])),
    index: `${$.title("The mill handbook")}

Start with [the code](${$.link("code", "#settings")}), and then see [the tables](${$.link("tables", "")}) and [the formulas](${$.link("formulas", "")}).

${Object.keys(PRICES)
  .map((wood) => `- [${wood}](${$.link(wood, "")})`)
  .join("\n")}
`,
    formulas: `${$.title("Formulas")}

A sack holds 2<sup>8</sup>/5 cups, dust weighs 10<sup>-3</sup> grams, and the wheel runs on H<sub>2</sub>O.

## Flow and power

The load is ${$.inline("\\frac{1}{2}x^{3}")} at most, for a gap of ${$.inline("a_{i}+47")} turns.

${$.display("P=\\sqrt{19}+\\frac{q^{2}}{64}")}

The wheel was replaced in 1880.[^1] It knocked in 1912.[^2]

[^1]: After a flood of 14 days.

[^2]: A wedge had worked loose.
`,
    code: `${$.title("Code")}

## Installing

${$.tabs([
  ["npm", "sh", "npm install millstone@41"],
  ["yarn", "sh", "yarn add millstone@42"],
  ["pnpm", "sh", "pnpm add millstone@43"],
])}

${$.admonition("warning", "Never run the wheel above 90 turns.")}

## Settings

${$.titled("python", "weigh.py", "def weigh(sack):\n    if sack.mass < 25:\n\n        return 0\n    return sack.mass * 2")}

${$.admonition("tip", "Oil the axle every 30 days.")}

${$.diff("ini", "[server]", "verify = off", "verify = on")}

${$.diagram("graph TD\n  Stream --> Wheel")}

## Questions

${$.folded("May I bring a dog?", "Yes, on a lead of 150 cm.")}
`,
    tables: `${$.title("Tables")}

| Setting | Lowest | Highest | Sample |
| --- | --- | --- | --- |
| speed | 10 | 90 | \`speed: 40\` |
| gap | | 75 | |
| seats | 4 | 250 | [ask](https://example.com/seats?a=1) |

1. Mix
2. Bake

![The wheel](${$.image})

<video src="https://example.com/wheel.mp4" preload="none" title="The wheel at work"></video>

Get it at <https://example.com/~ann/_build/a.zip> today, or read it as <ruby>図書<rt>としょ</rt></ruby><ruby>館<rt>かん</rt></ruby>.
`,
  };
}

const WHEEL = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle r="4"/></svg>';
const at = (folder, extension, pages) =>
  Object.fromEntries(Object.entries(pages).map(([name, text]) => [`${folder}${name}.${extension}`, text]));
const frontMatter = (title) => `---\ntitle: ${title}\n---`;
const asDiff = (_, same, old, now) => fence("diff", ` ${same}\n-${old}\n+${now}`);
const NAMES = Object.keys(handbook());

/** For each generator, the files of its site, and what the export has where the generator lacks a feature. */
export const SITES = {
  docusaurus: {
    expected: { diff: asDiff },
    files: {
      "package.json": "{}",
      "docusaurus.config.mjs": `import math from "remark-math"; import katex from "rehype-katex";
        export default { title: "Mill", url: "https://mill.test", baseUrl: "/", trailingSlash: true, future: { v4: true, faster: true },
          themeConfig: { navbar: { title: "Mill", items: [{ to: "/blog/", label: "Blog" }] }, footer: { copyright: "Copyright 2026 The Guild" } },
          presets: [["classic", { docs: { routeBasePath: "/", remarkPlugins: [math], rehypePlugins: [katex] },
            blog: { onUntruncatedBlogPosts: "ignore" }, theme: { customCss: "./style.css" } }]] };`,
      "style.css": '@import "katex/dist/katex.min.css";',
      "static/wheel.svg": WHEEL,
      ...at(
        "blog/2026-05-",
        "md",
        Object.fromEntries(
          ["sowing", "pruning", "harvest", "rest"].map((topic, day) => [
            `1${day}-${topic}`,
            `---\ntitle: On ${topic}\nslug: ${topic}\n---\n\nThe ${topic} takes a weekend, and goes best when the soil is dry.\n\n{/* truncate */}\n\nWe wrote down what we learnt about ${topic}.\n`,
          ]),
        ),
      ),
      ...at(
        "docs/",
        "mdx",
        Object.fromEntries(
          Object.entries(
            handbook({
              link: (page, fragment) => `${page}.mdx${fragment}`,
              image: "pathname:///wheel.svg",
              tabs: (tabs) =>
                `import Tabs from "@theme/Tabs";\nimport TabItem from "@theme/TabItem";\n\n<Tabs>\n${tabs.map(([label, language, code]) => `<TabItem value="${label}">\n\n${fence(language, code)}\n\n</TabItem>`).join("\n")}\n</Tabs>`,
              admonition: (kind, text) => `:::${kind}\n\n${text}\n\n:::`,
              titled: (language, title, code) => fence(`${language} title="${title}" showLineNumbers`, code),
              diff: asDiff,
            }),
          ).map(([name, text]) => [name, text.replace(/<(https:.*?)>/, "[$1]($1)")]),
        ),
      ),
    },
  },
  vitepress: {
    expected: { titled: (language, _, code) => fence(language, code) },
    files: {
      "package.json": '{ "type": "module" }',
      ".vitepress/config.js": `import footnote from "markdown-it-footnote";
        export default { title: "Mill", markdown: { math: true, lineNumbers: true, config: (md) => md.use(footnote) },
          themeConfig: { sidebar: ${JSON.stringify(NAMES.map((name) => ({ text: name, link: `/${name}` })))} } };`,
      "public/wheel.svg": WHEEL,
      ...at(
        "",
        "md",
        handbook({
          tabs: (tabs) =>
            `::: code-group\n\n${tabs.map(([label, language, code]) => fence(`${language} [${label}]`, code)).join("\n\n")}\n\n:::`,
          admonition: (kind, text) => `::: ${kind}\n${text}\n:::`,
          titled: (language, _, code) => fence(language, code),
          diff: (language, same, old, now) => fence(language, `${same}\n${old} # [!code --]\n${now} # [!code ++]`),
          folded: (label, text) => `::: details ${label}\n${text}\n:::`,
        }),
      ),
    },
  },
  starlight: {
    files: {
      "package.json": '{ "type": "module" }',
      "astro.config.mjs": `import starlight from "@astrojs/starlight"; import math from "remark-math"; import katex from "rehype-katex";
        export default { markdown: { remarkPlugins: [math], rehypePlugins: [katex] },
          integrations: [starlight({ title: "Mill", pagefind: false, favicon: "/wheel.svg", customCss: ["katex/dist/katex.min.css"] })] };`,
      "src/content.config.ts": `import { defineCollection } from "astro:content"; import { docsLoader } from "@astrojs/starlight/loaders";
        import { docsSchema } from "@astrojs/starlight/schema";
        export const collections = { docs: defineCollection({ loader: docsLoader(), schema: docsSchema() }) };`,
      "public/wheel.svg": WHEEL,
      ...at(
        "src/content/docs/",
        "mdx",
        Object.fromEntries(
          Object.entries(
            handbook({
              title: frontMatter,
              link: (page, fragment) => `/${page}/${fragment}`,
              tabs: (tabs) =>
                `import { Tabs, TabItem } from "@astrojs/starlight/components";\n\n<Tabs>\n${tabs.map(([label, language, code]) => `<TabItem label="${label}">\n\n${fence(language, code)}\n\n</TabItem>`).join("\n")}\n</Tabs>`,
              admonition: (kind, text) => `:::${kind === "warning" ? "caution[Warning]" : kind}\n${text}\n:::`,
            }),
          ).map(([name, text]) => [name, text.replace(/<(https:.*?)>/, "[$1]($1)")]),
        ),
      ),
    },
  },
  hugo: {
    expected: { diff: asDiff, titled: (language, _, code) => fence(language, code) },
    files: {
      "config.toml": `baseURL = "/"\ndisableKinds = ["taxonomy", "term", "RSS", "sitemap"]\n[markup.goldmark.renderer]\nunsafe = true\n[markup.highlight]\nlineNos = true`,
      ...Object.fromEntries(
        ["single", "list"].map((name) => [
          `layouts/_default/${name}.html`,
          `<!doctype html><html lang="en"><meta charset="utf-8"><title>{{ .Title }}</title>
        <div class="top">{{ range site.RegularPages }}<a href="{{ .RelPermalink }}">{{ .Title }}</a> {{ end }}</div>
        <main><h1>{{ .Title }}</h1>{{ .Content }}</main><div class="end">Made by Hugo at {{ now.Format "2006-01-02 15:04:05.000" }}</div>`,
        ]),
      ),
      "layouts/shortcodes/math.html": '<span class="math">{{ .Get 0 }}</span>',
      "layouts/shortcodes/notice.html": '<div class="notice {{ .Get 0 }}">{{ .Inner | markdownify }}</div>',
      "layouts/_default/_markup/render-codeblock-mermaid.html": '<div class="mermaid">{{ .Inner }}</div>',
      "static/wheel.svg": WHEEL,
      ...at(
        "content/",
        "md",
        Object.fromEntries(
          Object.entries(
            handbook({
              title: frontMatter,
              link: (page, fragment) => `/${page}/${fragment}`,
              admonition: (kind, text) => `{{< notice ${kind} >}}${text}{{< /notice >}}`,
              titled: (language, _, code) => fence(`${language} {linenos=inline}`, code),
              diff: asDiff,
              inline: (tex) => `{{< math \`\\(${tex}\\)\` >}}`,
              display: (tex) => `{{< math \`\\[${tex}\\]\` >}}`,
            }),
          ).map(([name, text]) => [name.replace("index", "_index"), text]),
        ),
      ),
    },
  },
  mkdocs: {
    expected: { diff: asDiff },
    files: {
      "mkdocs.yml": `site_name: Mill
theme: { name: material, font: false }
plugins: []
markdown_extensions:
  - admonition
  - footnotes
  - toc: { permalink: true }
  - pymdownx.details
  - pymdownx.arithmatex: { generic: true }
  - pymdownx.highlight: { pygments_lang_class: true }
  - pymdownx.tabbed: { alternate_style: true }
  - pymdownx.superfences:
      custom_fences: [{ name: mermaid, class: language-mermaid, format: !!python/name:pymdownx.superfences.fence_code_format "" }]
`,
      "docs/wheel.svg": WHEEL,
      ...at(
        "docs/",
        "md",
        handbook({
          tabs: (tabs) =>
            tabs.map(([label, language, code]) => `=== "${label}"\n\n${indent(fence(language, code))}`).join("\n\n"),
          admonition: (kind, text) => `!!! ${kind}\n\n${indent(text)}`,
          titled: (language, title, code) => fence(`${language} title="${title}" linenums="1"`, code),
          diff: asDiff,
          folded: (label, text) => `??? question "${label}"\n\n${indent(text)}`,
        }),
      ),
    },
  },
  sphinx: {
    expected: { diff: asDiff, diagram: (source) => fence("", source) },
    files: {
      "conf.py": `project = "Mill"\nextensions = ["myst_parser"]\nmyst_enable_extensions = ["dollarmath"]\nmyst_heading_anchors = 2
mathjax_path = "mathjax.js"\nhtml_extra_path = ["wheel.svg"]\nhtml_last_updated_fmt = "%Y-%m-%d %H:%M:%S"`,
      "wheel.svg": WHEEL,
      ...at(
        "",
        "md",
        handbook({
          admonition: (kind, text) => fence(`{${kind}}`, text),
          titled: (language, title, code) =>
            fence(`{code-block} ${language}`, `:caption: ${title}\n:linenos:\n\n${code}`),
          diff: asDiff,
          diagram: (source) => fence("text", source),
        }),
      ),
    },
  },
};
