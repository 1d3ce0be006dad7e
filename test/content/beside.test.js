// The facts that lie beside the main text of a page, or in markup that usually holds none.
import { describe, expect, test } from "vitest";
import { mainContent, SiteTemplates, siteContent } from "../../dist/content/index.js";
import { prose } from "../support/content.js";

const TOPICS = ["apples", "boats", "clouds", "drums", "eagles", "ferns", "glass", "hills"];
const MENU = `<nav>${TOPICS.map((topic) => `<a href=/${topic}>${topic}</a>`).join(" ")}</nav>`;
const withoutProse = (content) =>
  content
    .text()
    .replace(/^Much has been.*\n?/gm, "")
    .trim();
const alone = (html) => withoutProse(mainContent({ url: "http://h/", html }));
const inArticle = (html) =>
  alone(`<main><article><h1>Mills</h1>${prose("mills", 40)}${html}</article></main>`).slice(6);

/** Returns the text of the third page of a site, apart from its prose. */
function inSite(bodyOf) {
  const pages = TOPICS.map((topic, at) => ({ url: `http://h/${topic}`, html: MENU + bodyOf(topic, at + 1) }));
  const templates = new SiteTemplates({
    length: pages.length,
    url: (at) => pages[at].url,
    html: (at) => pages[at].html,
  });
  return withoutProse(siteContent(pages[2], undefined, () => templates.of("http://h")));
}

describe("the site rule", () => {
  const main = (topic, end = "") => `<main><article><h1>On ${topic}</h1>${prose(topic)}${end}</article></main>`;

  test("keeps a page's own lines outside the main landmark, and no line of the site", () => {
    const header = (topic, at) =>
      `<header><p>The club of the valley</p><h2>Lab on ${topic}</h2>Due on the evening of 2018-04-1${at}</header>`;
    expect(inSite((topic, at) => header(topic, at) + main(topic))).toBe(
      "Lab on clouds\nDue on the evening of 2018-04-13\nOn clouds",
    );
  });

  test("keeps the values of a sidebar with their labels, and not its teasers", () => {
    const sidebar = (topic, at) =>
      `<aside><dl><dt>Fee<dd>${at}0 EUR<dt>Level<dd>Beginner</dl><p>Call us at any time.</p>
      ${[1, 2].map((step) => `<div class=t><a href=/x>Notes ${at + step}</a><p>A word on ${topic}, ${step}</div>`).join("")}</aside>`;
    expect(inSite((topic, at) => main(topic) + sidebar(topic, at))).toBe("On clouds\nFee\n30 EUR\nLevel\nBeginner");
  });

  test("keeps the date of a revision, and not that of the build", () => {
    const dated = (day, time) =>
      `<aside class=source><span><span class=icon title="Last update"><svg></svg></span><span>March ${day}, 2024${time}</span></span></aside>`;
    expect(inSite((topic, at) => main(topic, dated(at, "")))).toBe("On clouds\nLast update: March 3, 2024");
    expect(inSite((topic, at) => main(topic, dated(9, ` 10:0${at}`)))).toBe("On clouds");
  });

  test("keeps the links that fill an index", () => {
    const posts = (topic) => [1, 2, 3].map((at) => `<a href=/${at}><div>Notes on ${topic} ${at}</div></a>`).join("");
    const page = (topic) => `<main><div class=list>${posts(topic)}</div><p>Filed under ${topic}</p></main>`;
    expect(inSite(page)).toContain("Notes on clouds 2");
  });

  test("drops a button that every page has, and the titles of the neighboring pages", () => {
    const end = (topic) =>
      `<p>Last of ${topic}.</p><div class=prev-next><a href=/a>Before ${topic}</a><a href=/b>After ${topic}</a></div>`;
    const page = (topic) => main(topic, `<div><button>Auf dieser Seite</button></div>${prose(topic)}${end(topic)}`);
    expect(inSite(page)).toBe("On clouds\nLast of clouds.");
  });
});

describe("the single-page rule", () => {
  test("keeps what lies between the title and the text, and the remarks after it", () => {
    const html = `<main><div><h1>Scooter</h1><div>500 W, 48 V</div><button>Share</button></div><div>${prose("wheels", 80)}</div>
      <div><div>Tested in May 2024</div></div><div><b>Join us</b><p>Every week.</p><a href=/join>Sign up</a></div></main>`;
    expect(alone(html)).toBe("Scooter\n500 W, 48 V\nTested in May 2024");
  });

  test.each([
    ["a price on a button", "<div><button onclick=pay()>12,50 €</button></div>", "12,50 €"],
    ["a state on a button", "<div><button id=buy disabled>Sold out</button></div>", "Sold out"],
    ["a button with no job", "<div><button class=btn>Eintritt frei</button></div>", "Eintritt frei"],
    ["a badge that looks like a button", "<div><span class=btn>Free entry</span></div>", "Free entry"],
    ["a box named meta", "<div class=file-meta><span>656 MB</span> <span>Windows</span></div>", "656 MB Windows"],
    ["a value in a box named latest", "<div class=latest>Version 4.2</div>", "Version 4.2"],
    ["the speaker beside a portrait", "<div class=quote-author><img src=a.png><b>Ann Miller</b></div>", "Ann Miller"],
    [
      "the price in the footer of a card",
      "<div><b>Oil</b><div class=card-footer>$8 <a href=/oil>Tin of oil</a></div></div>",
      "Oil\n$8 Tin of oil",
    ],
    ["a label without a field", "<div><label>Start:</label> 17:00</div>", "Start: 17:00"],
    [
      "the date in an article's footer",
      "<footer>Posted on 2024-03-01 by <a href=/ann>Ann</a></footer>",
      "Posted on 2024-03-01 by Ann",
    ],
    ["a table in a form", "<form><input><table><tr><th>Oak<th>Ash<tr><td>4<td>5</table></form>", "Oak\tAsh\n4\t5"],
  ])("keeps %s", (_, html, text) => {
    expect(inArticle(html)).toBe(text);
  });

  test.each([
    ["a command on a button", "<div><button>Load 20 more</button><button>2</button></div>"],
    ["a button that sends a form", "<form><input><button>Nachricht senden</button></form>"],
    ["a link to the next page", "<div><a rel=next href=/barns>Barns</a></div>"],
    ["the heading of an empty widget", "<div><h2>More to explore</h2><div id=feed></div></div>"],
  ])("drops %s", (_, html) => {
    expect(inArticle(html)).toBe("");
  });
});

describe("a dialog", () => {
  const dialog = (inner) =>
    `<div id=annModal class="modal fade" role=dialog aria-hidden=true><div class=modal-body>${inner}</div></div>`;
  const page = (opener, inner) =>
    alone(`<main><h1>Team</h1><div>Ann ${opener}</div><div>Bob</div></main>${dialog(inner)}`);

  test.each([
    "<a href=#annModal>Profile</a>",
    "<a href=# data-bs-target=#annModal>Profile</a>",
    "<button popovertarget=annModal>Profile</button>",
  ])("follows its opener %s", (opener) => {
    expect(page(opener, "<p>Miller since 1998.")).toMatch(/^Team\nAnn.*\nMiller since 1998.\nBob$/);
  });

  test("is dropped if it has a form, or if nothing opens it", () => {
    expect(page("<a href=#annModal>Write</a>", "<p>Your name<input>")).toBe("Team\nAnn Write\nBob");
    expect(page("", "<p>We have moved.")).toBe("Team\nAnn\nBob");
  });
});

test.each([
  ["<span>Price:</span>USD 60", "Price: USD 60"],
  ["<span>(159)</span><span>159 reviews</span>", "(159) 159 reviews"],
  ["<span>WLAN</span><span>Aufzug</span>", "WLAN Aufzug"],
  ["<span class=city>嘉義縣</span><span class=use>漁電共生</span>", "嘉義縣 漁電共生"],
  ["<b>Product Reviews</b>Google may show them", "Product Reviews Google may show them"],
  ["<span class=module>json.</span><span class=name>JSONDecoder</span>", "json.JSONDecoder"],
  ["<b>Java</b>Script, std::<a href=/v>Vec</a>, 10:<b>30</b>", "JavaScript, std::Vec, 10:30"],
])("%s reads as %s", (html, text) => {
  expect(alone(`<p>${html}`)).toBe(text);
});

test("a number that spans columns is written once", () => {
  const html =
    "<table><tr><th>Year<th>Men<th>Women<tr><td>1990<td colspan=2>500<tr><td>1991<td colspan=2>unknown</table>";
  expect(mainContent({ url: "http://h/", html }).markdown()).toContain(
    "| 1990 | 500 | (merged with left) |\n| 1991 | unknown | unknown |",
  );
});
