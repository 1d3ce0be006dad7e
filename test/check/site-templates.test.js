// What the templates, includes and plugins of Hugo, Jekyll, MkDocs and mdBook mean for links and anchors.
import { expect, test } from "vitest";
import { checkedAs } from "../support/repository.js";

const checked = checkedAs((findings) => ({
  found: [...findings].map(({ href }) => href).sort(),
  unchecked: findings.summary().unchecked.template ?? 0,
}));

const HUGO = { "hugo.toml": 'baseURL = "https://example.com/"' };
const JEKYLL = { "_config.yml": "baseurl: /mill" };
const BOOK = { "docs/book.toml": "", "docs/src/SUMMARY.md": "- [A](a.md)" };
const page = (text) => `---\n---\n${text}\n`;

test("jekyll-relative-links misses a link whose text wraps, and on GitHub Pages one with a title", async () => {
  const links = '[a\nb](b.md#wraps) [c](b.md "Title") [d](b.md#b "Title") [![e](e.png)](./b.md) [f](b.md)';
  const files = { "index.md": page(links), "b.md": page("# B\n# Wraps"), "e.png": "" };
  expect(await checked({ ...JEKYLL, ...files })).toEqual({ found: ["./b.md", "b.md", "b.md#wraps"], unchecked: 0 });
  const own = { Gemfile: 'gem "jekyll"', "_config.yml": "plugins: [jekyll-relative-links]" };
  expect(await checked({ ...own, ...files })).toEqual({ found: ["b.md#wraps"], unchecked: 0 });
});

test("a loop over pages needs the base path, and one over data may lead to other sites", async () => {
  const loops = `{% for post in site.posts %}[a]({{ post.url | relative_url }}) [b]({{ post.url }})
[c]({{ site.baseurl }}{{ post.url }}#comments){% endfor %}
{% for one in site.data.friends %}[d]({{ one.url }}) [e]({{ one.logo }}){% endfor %}`;
  const files = { "index.md": page(loops), "_data/friends.yml": "- url: https://a.test\n  logo: /a.png" };
  expect(await checked({ ...JEKYLL, ...files })).toEqual({ found: ["{{ post.url }}"], unchecked: 2 });
});

test("a reference that a loop defines as a URL of another site is not counted as unchecked", async () => {
  const text =
    "[#1][] [the mill][home]\n\n{% for n in page.issues %}\n[#{{ n }}]: https://a.test/{{ n }}\n{% endfor %}";
  expect(await checked({ ...JEKYLL, "index.md": page(text) })).toEqual({ found: [], unchecked: 1 });
});

test("a hook of Jekyll may add anchors, and a file that starts with dashes is copied", async () => {
  const files = {
    "index.md": page("# A\n[a](#item) [b](key.txt)"),
    "key.txt": "-----BEGIN KEY-----",
    "_plugins/ids.rb": "Jekyll::Hooks.register(:pages, :pre_render) { |page| add_slugs(page) }",
  };
  expect(await checked({ ...JEKYLL, ...files })).toEqual({ found: [], unchecked: 1 });
});

test("a template without data only makes ids of its own words and of its arguments", async () => {
  const links = "# A\n[a](#step-first) [b](#step-lost) [c](#first)\n\n";
  const hugo = {
    "content/a.md": `${links}{{< step "First" >}}`,
    "content/b.md": '# B\n[a](#on-linux) [b](#gone)\n\n{{< box title="On Linux" >}}b{{< /box >}}',
    "layouts/docs/_shortcodes/step.html": '<p id="step-{{ replace (.Get 0) "F" "f" }}">',
  };
  expect(await checked({ ...HUGO, ...hugo })).toEqual({ found: ["#first", "#gone", "#step-lost"], unchecked: 2 });
  const jekyll = {
    "a.md": page(`${links}{% include step.html name="First" %}`),
    "_includes/step.html": '<p id="step-{{ include.name | escape }}">',
  };
  expect(await checked({ ...JEKYLL, ...jekyll })).toEqual({ found: ["#first", "#step-lost"], unchecked: 1 });
});

test("a relref needs no space before its argument", async () => {
  const files = { "content/a.md": '[a]({{<relref"a">}}) [b]({{<relref"lost">}})' };
  expect(await checked({ ...HUGO, ...files })).toEqual({ found: ['{{<relref"lost">}}'], unchecked: 0 });
});

test("include-markdown shows a range, whose links start from the included file", async () => {
  const files = {
    "mkdocs.yml": "plugins: [include-markdown]\nmarkdown_extensions: [mdx_include]",
    "docs/index.md": `{% include-markdown "../parts/a.md" start="<!-- a -->" end="<!-- b -->" %}
[a](#shown) [b](#later)\n\n{! parts/b.md !}`,
    "parts/a.md": "<!-- a -->\n# Shown\n[a](../docs/b.md) [b](b.md)\n<!-- b -->\n# Later",
    "parts/b.md": "[a](b.md#b)",
    "docs/b.md": "# B",
  };
  expect(await checked(files)).toEqual({ found: ["#later", "b.md"], unchecked: 0 });
});

test("Zensical takes the slugify of a table", async () => {
  const files = {
    "zensical.toml": '[project.markdown_extensions.toc]\nslugify = { kwds = { case = "lower" } }',
    "docs/index.md": "# Größe\n[a](#größe) [b](#groe)",
  };
  expect(await checked(files)).toEqual({ found: ["#groe"], unchecked: 0 });
});

test("Zensical turns a link into a route without looking for its file", async () => {
  const files = {
    "zensical.toml": "[project]",
    "docs/index.md": '[a](a/index.md) <a href="b.md">b</a> [c](c.md)',
    "docs/a/README.md": "",
    "docs/b.md": "",
  };
  expect(await checked(files)).toEqual({ found: ["c.md"], unchecked: 0 });
});

test("a formula that ends after text does not hide the rest of its page", async () => {
  const text = "$$f[i](x) =\n1$$\n\n# Later\n[a](#later) [b](lost.md)\n\n$$\ng[i](y)\n$$";
  expect((await checked({ "a.md": text })).found).toEqual(["lost.md"]);
});

test("a link out of a site is broken if it names a source file of the repository", async () => {
  const files = { "docs/src/a.md": "[a](../../main.go) [b](../../std/index.html)", "main.go": "" };
  expect(await checked({ ...BOOK, ...files })).toEqual({ found: ["../../main.go"], unchecked: 0 });
  const rewriting = { "docs/book.toml": "[preprocessor.repo-links]" };
  expect(await checked({ ...BOOK, ...files, ...rewriting })).toEqual({ found: [], unchecked: 1 });
});

test("a piece of a page, and a part of a crate's documentation, are not judged by GitHub's rules", async () => {
  const files = {
    "content/rc.md": "# Remote control",
    "vfs/help.md": "## Cache\n[a](/rc/)",
    "design/plan.md": "# Plan\n[a](/rc)",
    "src/docs/object.md": "# Object\n[a](struct.Cache.html)",
  };
  expect(await checked({ ...HUGO, ...files })).toEqual({ found: ["/rc"], unchecked: 1 });
});

test("the literal links of an HTML page with front matter are checked", async () => {
  const body = `<h2 id="own">A</h2>\n\n    <a href="{{ '/lost' | relative_url }}">a</a> [b](no.md)
<a href="#own">c</a> <a href="#no">d</a> <a href="{{ item.link }}">e</a> <a href="b.html#b">f</a>`;
  const files = {
    "_layouts/default.html": "",
    "a.html": page(body),
    "b.md": page("# B\n[a](a.html#own) [b](a.html#gone)"),
  };
  const found = ["#no", "a.html#gone", "{{ '/lost' | relative_url }}"];
  expect(await checked({ ...JEKYLL, ...files })).toEqual({ found, unchecked: 1 });
  const withScript = { ...files, "a.html": page(`${body}<script></script>`) };
  expect(await checked({ ...JEKYLL, ...withScript })).toEqual({ found: found.slice(2), unchecked: 3 });
});

test("GetPage drops a ../ at the root of the content", async () => {
  const files = { "hugo.toml": `${HUGO["hugo.toml"]}\n[languages.en]`, "content/b.md": "" };
  const links = { "content/docs/a.md": "[a](../../b.md) [b](../../c.md)" };
  expect(await checked({ ...files, ...links })).toEqual({ found: ["../../c.md"], unchecked: 0 });
});

test("a rule in the config of a web server may supply a route", async () => {
  const files = {
    "content/a.md": "[a](/contact/) [b](/old/page) [c](/lost/)",
    "nginx/redirects.conf": "location = /contact/ {\n  return 301 /lost/;\n}",
    "static/.htaccess": "RewriteRule ^old/(.*)$ /new/$1",
  };
  expect(await checked({ ...HUGO, ...files })).toEqual({ found: ["/lost/"], unchecked: 2 });
});

test("indented HTML in a block of Python-Markdown is no code", async () => {
  const text = '<table><tr><td>\n\n    <a href="lost/">b</a>\n</td></tr></table>';
  expect(await checked({ "mkdocs.yml": "", "docs/index.md": text })).toEqual({ found: ["lost/"], unchecked: 0 });
});

test("a few files that all name each other without an ending are written for a site", async () => {
  const text = "# Title\n[a](index) [b](guide) [c](lost.md)";
  const files = { "go/index.md": text, "go/guide.md": text, "go/rules.md": text };
  expect(await checked(files)).toEqual({ found: ["lost.md", "lost.md", "lost.md"], unchecked: 6 });
});

test("MkDocs leaves out a README beside an index, so that file keeps GitHub's anchors", async () => {
  const text = "# A / B\n[a](#a--b)";
  const files = {
    "mkdocs.yml": "",
    "docs/index.md": "",
    "docs/README.md": text,
    "docs/more/README.md": `${text} [b](#no)`,
  };
  expect(await checked(files)).toEqual({ found: ["#a--b", "#no"], unchecked: 0 });
});

test("a shortcode may put its argument after the address of another site", async () => {
  const files = {
    "content/a.md": '{{< doc href="fmt" >}}',
    "layouts/shortcodes/doc.html": '<a href="https://pkg.test/{{ .Get `href` }}">',
  };
  expect(await checked({ ...HUGO, ...files })).toEqual({ found: [], unchecked: 0 });
});

test("redirect_from needs a plugin, a theme or a template that reads it", async () => {
  const files = { "_config.yml": "baseurl: ''", "a.md": "---\nredirect_from: /old\n---\n[a](/old)" };
  expect(await checked(files)).toEqual({ found: ["/old"], unchecked: 0 });
  expect(await checked({ ...files, _redirects: page("{{ page.redirect_from }}") })).toEqual({
    found: [],
    unchecked: 1,
  });
});

test("a folder in the menu of literate-nav is a section, and no link", async () => {
  const files = {
    "mkdocs.yml": "site_name: Mill\nplugins: [literate-nav]",
    "docs/SUMMARY.md": "- [Parts](parts/)\n- [Tools](tools/)",
    "docs/parts/wheel.md": "# Wheel",
  };
  expect(await checked(files)).toEqual({ found: ["tools/"], unchecked: 1 });
});

test("the links of an included template are checked on each page, and those that it computes are counted", async () => {
  const files = {
    "index.md": page('# A\n{% include box.html text="See [b](lost.html)." %}'),
    "parts/gear.md": page("{% include box.html %}"),
    "_includes/box.html": `{% assign a = 1 %}\n\n    <a href="{{ '/gone' | relative_url }}">a</a>{% include inner.html %}
<a href="parts/gear.html">b</a> <a href="{{ item.url }}">c</a> {% if page.old %}<a href="old.html">d</a>{% endif %}`,
    "_includes/inner.html": '<img src="{{ site.baseurl }}/no.png">',
    "_includes/unused.html": '<a href="/mill/nowhere">a</a>',
  };
  const found = ["lost.html", "parts/gear.html", "{{ '/gone' | relative_url }}", "{{ site.baseurl }}/no.png"];
  expect(await checked({ ...JEKYLL, ...files })).toEqual({ found, unchecked: 2 });
});

test("an argument is a link if its include makes one of it in one way", async () => {
  const calls = (name) => `{% include ${name}.html file="a.png" %} {% include ${name}.html file="${name}.png" %}`;
  const files = {
    "index.md": page(`${calls("plain")}\n${calls("tested")}`),
    "images/a.png": "",
    "_includes/plain.html": '{% if include.file %}<img src="{{ site.baseurl }}/images/{{ include.file }}">{% endif %}',
    "_includes/tested.html": '{% if include.file contains ":" %}<img src="{{ include.file }}">{% endif %}',
  };
  expect(await checked({ ...JEKYLL, ...files })).toEqual({ found: ["plain.png"], unchecked: 2 });
});

test("a template tag in the query does not hide the target", async () => {
  const files = { "index.md": page("![a](a.png?{{ site.time }}) ![b](b.png?{{ site.time }})"), "a.png": "" };
  expect(await checked({ ...JEKYLL, ...files })).toEqual({ found: ["b.png?{{ site.time }}"], unchecked: 0 });
});

test("a relref may have a space, and a shortcode may take another site's address from the config", async () => {
  const files = {
    "hugo.toml": `${HUGO["hugo.toml"]}\n[params]\nrepo = "https://a.test"`,
    "content/The Mill/a.md":
      '[a]({{< relref "/The Mill/a.md" >}}) [b]({{< ref "/The Mill/b.md" >}}) {{< code href="a.go" >}}',
    "layouts/shortcodes/code.html": '<a href="{{ $.Site.Params.repo }}/{{ .Get "href" }}">',
  };
  expect(await checked(files)).toEqual({ found: ['{{< ref "/The Mill/b.md" >}}'], unchecked: 0 });
});

test("the failing links of a language that Hugo leaves out are excluded", async () => {
  const files = {
    "hugo.toml": `${HUGO["hugo.toml"]}\ndisableLanguages = ["fr"]\n[languages.en]\n[languages.fr]`,
    "content/a.md": "[a](/fr/a/)",
    "content/a.fr.md": "# A\n[a](/fr/lost/) [b](#lost)",
  };
  expect(await checked(files)).toEqual({ found: ["/fr/a/"], unchecked: 0 });
});

test.each(["mkdocs.yml", "zensical.toml", "zensical.yml"])(
  "with %s, a link cannot leave the content and come back",
  async (config) => {
    const files = { [config]: "", "docs/a.md": "[a](../docs/b.md) [b](parts/../b.md)", "docs/b.md": "" };
    expect(await checked(files)).toEqual({ found: ["../docs/b.md"], unchecked: 0 });
  },
);

test("a translation beside the English pages of MkDocs may rely on those", async () => {
  const files = {
    "en/mkdocs.yml": "",
    "en/docs/a.md": "",
    "en/docs/b.md": "",
    "fr/mkdocs.yml": "",
    "fr/docs/a.md": "[a](b.md) [b](c.md)",
  };
  expect(await checked(files)).toEqual({ found: ["c.md"], unchecked: 1 });
});

test("a block of snippets includes each of its files", async () => {
  const files = {
    "mkdocs.yml": "markdown_extensions: [pymdownx.snippets]",
    "docs/a.md": "[a][one] [b][two]\n\n--8<--\nparts/a.md\nparts/b.md\n--8<--\n",
    "parts/a.md": "[one]: a.md",
    "parts/b.md": "[two]: lost.md",
  };
  expect(await checked(files)).toEqual({ found: ["lost.md"], unchecked: 0 });
});
