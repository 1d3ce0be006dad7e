// Seeded generators of hostile HTML, for the tests and the fuzz run.

/** The Mulberry32 generator. `random(n)` returns an integer below n, and `random.pick` one item of a list. */
export function seeded(seed) {
  let state = seed;
  const random = (below) => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) % below;
  };
  random.pick = (list) => list[random(list.length)];
  random.join = (max, make) => Array.from({ length: random(max + 1) }, make).join("");
  return random;
}

const words = (text) => text.split(" ");

export const SYNTAX = [
  ...words(`< </ > /> / = " ' <! <? <!-- --> --!> -- - <!--> <!---> <![CDATA[ ]]> ] <!doctype & &amp; x é 😀 \0 \x01`),
  ...words("<script> </script> </SCRIPT <script </scriptx> <style> </style> <title> </title> <textarea> </textarea/>"),
  ...words("<xmp> </xmp> <iframe> </iframe> <noembed> </noembed> <noframes> </noframes> <noscript> </noscript>"),
  ...words(
    "<template> </template> <p> <br <div <DIV id=i id='j' title=\"> data-long-attribute-name= <a-custom-element>",
  ),
  ...[" ", "\n", "\r\n", "\r", "\t", "\f"],
];

export const URL_PARTS = [
  ...words(
    "/ / / // . .. ./ ../ ../../ a b Z 9 ? # : @ \\ % %2e %2F %2f %7e %41 %c3%a9 %4 é 😀 ' [ ] | ^ ` { ~ ; = & + -",
  ),
  ...words(
    "http:// https:// http: HTTP:// //site.test http://site.test https://site.test site.test other.example xn-- :80",
  ),
  ...words("1.2 0x7 mailto: data: javascript: u:p@ _ $ * , ! ( )"),
  ...[" ", "\t", "\n", "\x01", "\x7f"],
];

export const REFERENCES = words(
  "&amp; &amp &AMP; &copy= &copy &lt; &#47; &#x2f &#0; &#128; &notit; &eacute; &#35; &; &#; \0 \r \r\n",
);

/** Markup in which the tokenizer's states follow each other in any order. */
export function tokenSoup(random) {
  let count = 0;
  const link = () => {
    const value = `${random.join(3, () => random.pick(random(3) ? URL_PARTS : REFERENCES))}${count++}`;
    const quote = random.pick(['"', '"', "'", ""]);
    const open = random.pick(["<link ", "<LINK\n", "<area/", "<img x=y ", "<base ", " "]);
    const name = random.pick(["href=", "HREF=", "href = ", "href", "hrefs="]);
    return `${open}${name}${quote}${value}${quote}${random.pick([">", ">", "/>", " "])}`;
  };
  return random.join(30, () => (random(3) ? random.pick(SYNTAX) : link()));
}

/** `select` is left out, because parse5 still drops most elements inside one. */
export const ELEMENTS = words(
  "svg svg math foreignObject desc title mi mglyph annotation-xml g path style script div span b template option textarea",
);

/** Nested HTML, SVG and MathML, with probes that show how the text inside is read. */
export function treeSoup(random, names = ELEMENTS, depth = 5, counter = { next: 0 }) {
  return random.join(3, () => {
    const probe = `/${counter.next++}`;
    if (depth === 0 || random(3) === 0) {
      const probes = [`<link href=${probe} />`, `<use xlink:href=${probe} />`, `<![CDATA[><link href=${probe} />]]>`];
      return random.pick([...probes, `<img href=${probe}>`, "text", "<svg/>", "<font size=1></font>", "<input />"]);
    }
    const name = random.pick(names);
    const attribute = name === "annotation-xml" && random(2) ? " encoding=text/html" : "";
    return `<${name}${attribute}>${treeSoup(random, names, depth - 1, counter)}</${name}>`;
  });
}

const FLOW = words("div section p p ul dl table h2 blockquote form a span");
const PHRASING = words("span b a my-element button");
const CHILDREN = {
  ul: ["li"],
  dl: ["dt", "dd"],
  table: ["tbody", "tfoot"],
  tbody: ["tr"],
  tfoot: ["tr"],
  tr: ["td", "th"],
};
const OPTIONAL_END = words("li dt dd tbody tfoot tr td th");

/** Valid HTML that leaves out some optional end tags, and has `data-sitetrie-ignore` on some elements. */
export function validPage(random) {
  let count = 0;
  const attributes = () => ` id=i${count++}${random(7) ? "" : " data-sitetrie-ignore"}`;
  const leaf = () =>
    random.pick([`<link href=/${count}${attributes()}>`, `<img alt=t${count}${attributes()}>`, "x&lt; "]);
  function content(ancestors, allowed) {
    const parent = ancestors.at(-1);
    const choices = (CHILDREN[parent] ?? allowed).filter(
      (name) => !/^(a|form|button)$/.test(name) || !ancestors.includes(name),
    );
    const names = Array.from({ length: random(4) }, () =>
      CHILDREN[parent] || (ancestors.length < 6 && random(4)) ? random.pick(choices) : undefined,
    );
    const elements = names.map((name, index) => {
      if (!name) return leaf();
      const start = `<${name}${name === "a" ? ` href=/${count}` : ""}${attributes()}>`;
      const inside = name === "a" ? allowed : [...PHRASING, "p", "h2"].includes(name) ? PHRASING : FLOW;
      const next = names[index + 1];
      const endsParagraph =
        index + 1 < names.length ? next && !PHRASING.includes(next) : !["a", "form"].includes(parent);
      const isOptional = OPTIONAL_END.includes(name) || (name === "p" && endsParagraph);
      return start + content([...ancestors, name], inside) + (isOptional && random(2) ? "" : `</${name}>`);
    });
    return elements.join("");
  }
  return `<!doctype html>${content([], FLOW)}<link href=/last>`;
}
