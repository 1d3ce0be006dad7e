import { describe, expect, test } from "vitest";
import { SiteTemplates, siteContent } from "../../dist/content/index.js";
import { contents, pageOf, prose } from "../support/content.js";
import { anchors } from "../support/site.js";

const TOPICS = ["apples", "boats", "clouds", "drums", "eagles", "ferns", "glass", "hills"];

/** The template has no landmarks and no telling names, and its footer is prose. Only comparing pages reveals it. */
function siteOf(bodyOf, extra = {}) {
  const menu = anchors(...TOPICS.map((topic) => `/${topic}`), ...Object.keys(extra));
  const page = (topic) =>
    `<title>${topic}</title><div class=a>${menu}</div>${bodyOf(topic)}<div class=c>${prose("lawyers", 4)}</div>`;
  return { ...Object.fromEntries(["", ...TOPICS].map((topic) => [`/${topic}`, page(topic || "us")])), ...extra };
}
const plain = (topic) => `<div class=b><h1>About ${topic}</h1>${prose(topic)}</div>`;
const textOf = (html) => html.replace(/<.*?>/g, "").trim();

describe("the template of a site", () => {
  test("is removed from every page", async () => {
    const found = await contents(siteOf(plain));
    for (const topic of TOPICS) expect(found[`/${topic}`].text).toBe(`About ${topic}\n${textOf(prose(topic))}`);
  });

  test("does not include the headings, warnings and code that authors repeat", async () => {
    const repeated = "<h2>Examples</h2><div class=warning>This is not thread-safe.</div><pre>import os</pre>";
    const found = await contents(siteOf((topic) => `<div class=b>${prose(topic)}${repeated}${prose(topic, 5)}</div>`));
    expect(found["/boats"].text).toContain("Examples\nWarning\nThis is not thread-safe.\nimport os");
  });

  test("does not include a section of the main element that most pages share", async () => {
    const returns = (topic) =>
      `<div class=r><h2>Returns</h2><p>${topic === "boats" ? "Null." : "Zero, or else -1."}</div>`;
    const found = await contents(siteOf((topic) => `<main>${plain(topic)}${returns(topic)}</main>`));
    expect([found["/boats"].text, found["/ferns"].text]).toEqual([
      expect.stringMatching(/Returns\nNull.$/),
      expect.stringMatching(/Returns\nZero, or else -1.$/),
    ]);
  });

  test("does not include the heading that every page has over a text of its own", async () => {
    const synopsis = (topic) => `<div class=s><h2>Synopsis</h2><div class=t>${prose(topic)}</div></div>`;
    expect((await contents(siteOf(synopsis)))["/boats"].text).toBe(`Synopsis\n${textOf(prose("boats"))}`);
  });

  test("does not include a line of a page's own that has the class of a template's line", async () => {
    const body = (topic) =>
      `<p class=centre><a href=/>[Formulas on]</a></p>${prose(topic)}${topic === "boats" ? "<p class=centre>x = b mod p</p>" : ""}${prose(topic, 2)}`;
    const { text } = (await contents(siteOf(body)))["/boats"];
    expect([text.includes("Formulas on"), text.includes("x = b mod p")]).toEqual([false, true]);
  });

  test("does not include a signature that is mostly links", async () => {
    const body = (topic) =>
      `<div class=b><div class="symbol monospace">val <a href=/${topic}>${topic}</a>: <a href=/>String</a></div>${prose(topic)}</div>`;
    expect((await contents(siteOf(body)))["/boats"].text).toContain("val boats: String");
  });

  test("includes a menu in a column that has the class of the content's column", async () => {
    const body = (topic) =>
      `<div class=w><div id=column2 class=in>${anchors(...TOPICS.map((one) => `/${one}`))}</div><div id=column1 class=in>${plain(topic)}</div></div>`;
    expect((await contents(siteOf(body)))["/boats"].text).toBe(`About boats\n${textOf(prose("boats"))}`);
  });

  test.each([
    ["col-md-3 sidebar", "col-md-9"],
    ["box sidebar", "box"],
  ])("does not include the text in a box %s beside one of the same name", async (side, main) => {
    const body = (topic) =>
      `<div class=row><div class="${side}"><nav>${anchors(...TOPICS.map((one) => `/${one}`))}</nav></div>
       <div class="${main}"><div class=h><h1>About ${topic}</h1></div>${prose(topic)}${prose(topic, 2)}<div><a href=https://e.test/${topic}>Edit</a></div></div></div>`;
    expect((await contents(siteOf(body)))["/boats"].text).toContain(textOf(prose("boats")));
  });

  test("does not include a page's own section after its main landmark", async () => {
    const body = (topic) =>
      `<main>${plain(topic)}</main><section><h2>More ${topic}</h2>${prose(`old ${topic}`, 2)}</section>`;
    expect((await contents(siteOf(body)))["/boats"].text).toContain("More boats");
  });

  test("gives up a page's own lines in a banner, but not the time of its build", async () => {
    const banner = (topic) =>
      `<div class=banner>${anchors("/", "/boats")}<p>The best site that there is.</p><div class=x-not-footer><h2>On ${topic}</h2><p>Dues for ${topic}</p></div><p>Built by ${topic}</p></div>`;
    const found = await contents(siteOf((topic) => `${banner(topic)}<div class=b>${prose(topic)}</div>`));
    expect(found["/boats"].text).toBe(`On boats\nDues for boats\n${textOf(prose("boats"))}`);
  });

  test("is what repeats at either end, where each page has markup of its own", async () => {
    const menu = `<p>${TOPICS.map((topic) => `<a href=/${topic}>${topic}</a>`).join(" | ")}</p>`;
    const own = (topic) =>
      `<h1>About ${topic}</h1><article>${prose(topic)}</article><table><tr><td>Chair of ${topic}</table><ul><li><a href=https://e.test/${topic}>Minutes on ${topic}</a></ul>`;
    const page = (topic) => `<div class=${topic}>${menu}${own(topic)}${prose("lawyers", 4)}</div>`;
    const found = await contents(
      Object.fromEntries(["", ...TOPICS].map((topic) => [`/${topic}`, page(topic || "us")])),
    );
    expect(found["/boats"].text).toBe(`About boats\n${textOf(prose("boats"))}\nChair of boats\nMinutes on boats`);
  });

  test("gives up a title that only a class marks", async () => {
    const banner = (topic) =>
      `<div class=top>${anchors("/")}<p>The best site that there is.</p><div class=title>On ${topic}</div></div>`;
    const found = await contents(siteOf((topic) => `${banner(topic)}<div class=b>${prose(topic)}</div>`));
    expect(found["/boats"].text).toBe(`On boats\n${textOf(prose("boats"))}`);
  });

  test("gives up a page's own heading", async () => {
    const banner = (topic) => `<div class=top>${anchors("/")}<p>The best site that there is.<h1>On ${topic}</h1></div>`;
    const found = await contents(siteOf((topic) => `${banner(topic)}<div class=b>${prose(topic)}</div>`));
    expect(found["/boats"].text).toBe(`On boats\n${textOf(prose("boats"))}`);
  });

  test("leaves a page with another layout to the single-page rule", async () => {
    const odd = `<nav>${anchors("/")}</nav><section>${prose("oddities")}</section>`;
    expect((await contents(siteOf(plain, { "/odd": odd })))["/odd"].text).toBe(textOf(prose("oddities")));
  });

  test("yields to a selector, on the pages that it matches", async () => {
    const found = await contents(siteOf(plain, { "/odd": `<main>${prose("x")}</main>` }), { contentSelector: "h1" });
    expect([found["/boats"].text, found["/odd"].text]).toEqual(["About boats", textOf(prose("x"))]);
  });
});

describe("the single-page rule", () => {
  const textOfPage = async (html) => (await pageOf(html)).page.text();

  test("keeps the article and its title", async () => {
    const html = `<header><h1><a href=/>Logo</a></h1></header><nav>${anchors("/a")}</nav>
      <main><h1>Boats</h1><div>${prose("boats")}</div><div class=share-bar>Tell a friend</div></main>
      <aside>${prose("sales", 1)}</aside><footer>All rights reserved.</footer>`;
    expect(await textOfPage(html)).toBe(`Boats\n${textOf(prose("boats"))}`);
  });

  test("drops the comments of an article, and keeps those of a forum", async () => {
    const comments = `<div id=comments>${prose("replies")}</div>`;
    expect(await textOfPage(`<div>${prose("boats", 100)}</div>${comments}`)).not.toContain("replies");
    expect(await textOfPage(`<p>Does anyone know?</p>${comments}`)).toContain("replies");
  });

  test.each([
    ["a short section", "<section><h2>Install</h2><p>Run it.</section>", "Install\nRun it."],
    ["a code block", "<pre>make</pre>", "make"],
    ["a table", "<table><tr><th>Colour<td>Red</table>", "Colour\tRed"],
  ])("keeps %s beside a long section", async (_, html, text) => {
    expect(await textOfPage(`<main><section>${prose("boats", 50)}</section>${html}</main>`)).toContain(text);
  });

  test("keeps the links of an index", async () => {
    const items = TOPICS.map((topic) => `<li><a href=/${topic}>${topic}</a>`);
    expect(await textOfPage(`<h1>Index</h1><ul>${items.join("")}</ul>`)).toBe(["Index", ...TOPICS].join("\n"));
  });

  test("keeps a table of contents that is most of the page", async () => {
    const items = TOPICS.map((topic) => `<li><a href=/${topic}>A chapter that is all about ${topic}</a>`);
    const html = `<h1>Part I</h1><div>${prose("parts", 1)}<div class=toc><ul class=toc>${items.join("")}</ul></div></div>`;
    expect(await textOfPage(html)).toContain("all about hills");
  });

  test("reads a page in a legacy encoding", async () => {
    const body = Buffer.from("<meta charset=windows-1252><p>caf\xe9 \x80", "latin1");
    expect((await contents({ "/": { headers: { "content-type": "text/html" }, body } }))["/"].text).toBe("café €");
  });
});

describe("a value that many pages share", () => {
  const TREES = "alder birch cedar dogwood elm fir ginkgo hazel ironwood juniper larch maple".split(" ");
  const menu = `<header><nav>${TREES.map((tree) => `<a href=/${tree}>${tree}</a>`).join(" ")}</nav></header>`;
  const body = (tree) => `<div class=body>${prose(tree)}</div>`;
  function textsOf(page) {
    const pages = TREES.map((tree, at) => ({
      url: `http://h/${tree}`,
      html: `${menu}${page(tree, at)}<footer>© Mill Co</footer>`,
    }));
    const templates = new SiteTemplates({
      length: pages.length,
      url: (at) => pages[at].url,
      html: (at) => pages[at].html,
    });
    return pages.map((one) => siteContent(one, undefined, () => templates.of("http://h")).markdown());
  }

  test.each([
    [
      "a word in the main content",
      (tree, value) => `<main><h1>${tree}</h1>${body(tree)}<div class=state>${value}</div></main>`,
    ],
    [
      "a word after the title",
      (tree, value) => `<div><h1>${tree}</h1><div class=state>${value}</div>${body(tree)}</div>`,
    ],
    [
      "a word with a label",
      (tree, value) =>
        `<div><div class=info>State: <b>${value}</b></div><main><h1>${tree}</h1>${body(tree)}</main></div>`,
    ],
    [
      "a word in a sidebar's table",
      (tree, value) =>
        `<main><h1>${tree}</h1>${body(tree)}</main><aside><table><tr><th>State<td>${value}</table></aside>`,
    ],
  ])("stays as %s", (_, page) => {
    const stateOf = (at) => (at % 3 === 0 ? "Experimental" : "Stable");
    for (const [at, text] of textsOf((tree, at) => page(tree, stateOf(at))).entries()) {
      expect(text).toContain(stateOf(at));
      expect(text).not.toContain("Mill Co");
    }
  });

  test("stays as a notice above some pages", () => {
    const texts = textsOf(
      (tree, at) =>
        `<main>${at % 3 ? "" : "<div class=banner>This page is outdated.</div>"}<h1>${tree}</h1>${body(tree)}</main>`,
    );
    expect(texts.map((text) => text.includes("outdated"))).toEqual(TREES.map((_, at) => at % 3 === 0));
  });

  test("stays as the text of a page in several versions", () => {
    const texts = textsOf((_, at) => `<div><h1>${TREES[at % 3]}</h1>${body(TREES[at % 3])}<p>Version ${at}</p></div>`);
    for (const [at, text] of texts.entries())
      expect(text).toContain(
        prose(TREES[at % 3])
          .replace(/<.*?>/g, "")
          .slice(0, 60),
      );
  });

  test("stays as the label of a page's own file, contact or property", () => {
    const side = (tree) =>
      `<div class=files><a href=/${tree}.pdf>Download</a></div><div class=files2><a href=/terms.pdf>Terms</a></div>
      <aside><p><a href=mailto:${tree}@mill.test>Write</a><p><a href=tel:+1555${tree.length}${tree.charCodeAt(0)}>Call</a></aside>
      <div class=facts><dl><dt>Keeper<dd><a href=/ann>Ann</a><dt>Site<dd><a href=https://${tree}.test>${tree}.test</a></dl></div>`;
    const [text] = textsOf((tree) => `<main><h1>${tree}</h1>${body(tree)}</main>${side(tree)}`);
    for (const kept of ["alder.pdf", "mailto:alder@", "[Ann]", "https://alder.test"]) expect(text).toContain(kept);
    expect(text).not.toContain("terms.pdf");
  });

  test("stays as the header or a cell of a table", () => {
    const row = (name, at) => `<tr><td>${name} pump number ${at}<td><a href=/m#${at}>Module ${at % 2}</a>`;
    const texts = textsOf(
      (tree) =>
        `<main><h1>${tree}</h1><table><tr><th>Model<th>Part${[0, 1, 2].map((at) => row(tree, at)).join("")}</table></main>`,
    );
    for (const text of texts) {
      expect(text).toContain("| Model | Part |");
      expect(text.match(/Module \d/g)).toEqual(["Module 0", "Module 1", "Module 0"]);
    }
  });

  test("stays as a link in a table of properties", () => {
    const licenceOf = (at) => (at % 2 ? "GPL" : "MIT");
    const table = (at) =>
      `<table><tr><th>Licence<td><a href=/l>${licenceOf(at)}</a><tr><th>Maker<td><a href=/a>Acme</a></table>`;
    for (const [at, text] of textsOf((tree, at) => `<main><h1>${tree}</h1>${body(tree)}${table(at)}</main>`).entries())
      expect(text).toContain(`| Licence | [${licenceOf(at)}]`);
  });

  test("is told from a template in two languages", () => {
    const texts = textsOf(
      (tree, at) =>
        `<div class=motto>${at % 2 ? "Good wood since always" : "Gutes Holz seit jeher"}</div><main><h1>${tree}</h1>${body(tree)}</main>`,
    );
    expect(texts.join()).not.toMatch(/Good wood|Gutes Holz/);
  });
});
