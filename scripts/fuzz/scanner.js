// Fuzzes the HTML and CSS scanner, and checks that its result does not depend on where chunks and windows end.
import assert from "node:assert/strict";
import { REFERENCES, SYNTAX, URL_PARTS } from "../../test/support/html.js";
import { read } from "../../test/support/scanner.js";
import { fuzz } from "./harness.js";

const TYPES = ["text/html", "text/html", "text/html", "text/css", "application/xhtml+xml"];
const CHARSETS = ["utf-8", "utf-8", "utf-8", "latin1", "shift_jis", "gb18030", "iso-2022-jp", "utf-16le"];
const SMALL_BYTES = 4096;

const pieces = [
  // The harness starts a long input with one of the first three.
  ...["<p>", "<a href='", "<svg>"],
  ...[
    "<a href={n}>",
    "<a href=é{n}>",
    "<a href=//[{n}>",
    "<a href=#{n} id={n}>",
    " a{n}=b",
    "url({n})",
    "{n} 1x,",
    "a{n}&",
  ],
  ...["<a href=", "<img srcset='", "<p style='", "<p id=", "<base href=", "<meta charset=", "<link rel='"],
  ...["<meta http-equiv=refresh content='0;", "<meta name=robots content='", "<meta http-equiv=content-type content='"],
  ...[
    "</svg>",
    "<math>",
    "<mi>",
    "<desc>",
    "<g>",
    "</x>",
    "<select>",
    "<iframe srcdoc=",
    "<g fill=",
    "<table>",
    "<td>",
    "<frameset>",
    "'>",
  ],
  ...[
    "<p data-sitetrie-ignore>",
    "<b data-sitetrie-ignore>",
    "</a>",
    "<li>",
    "<img alt='",
    "<meta name=og:image content=",
  ],
  ...[
    "<main>",
    "</main>",
    "<h1>",
    "<nav>",
    "<b hidden>",
    "</b>",
    "<div>",
    "w{n} ",
    "<a rel='",
    "<link rel=alternate hreflang={n} href={n}>",
  ],
  ...["url(", "@import", "image-set(", "/*", "*/", "\\41", "charset", "\x1b$B"],
  ...new Set([...SYNTAX, ...URL_PARTS, ...REFERENCES]),
];

await fuzz({
  name: "scanner",
  // This is more than one window.
  bytes: 600 << 10,
  pieces: [...pieces.map((piece) => Buffer.from(piece).toString("latin1")), "\xff\xfe", "\xef\xbb\xbf", "\x95"],
  read(input, pick) {
    const settings = {
      assets: true,
      detail: true,
      facts: input.length > SMALL_BYTES || pick(2) === 0,
      ignoreParams: pick(4) === 0 ? ["*a*"] : [],
    };
    if (input.length > SMALL_BYTES) {
      read(input, { ...settings, contentType: "text/html" });
      return;
    }
    const charset = pick(3) === 0 ? "" : `;charset=${CHARSETS[pick(CHARSETS.length)]}`;
    const options = { ...settings, assets: pick(4) > 0, contentType: TYPES[pick(TYPES.length)] + charset };
    const whole = read(input, options);
    // Without a charset the first window decides the encoding, so its size may matter.
    const window = charset ? 3 + pick(80) : undefined;
    assert.deepEqual(read(input, { ...options, window, sizes: [1 + pick(5), 1 + pick(99)] }), whole);
    assert.equal(new Set(whole.links).size, whole.links.length);
    if (options.facts) assert.equal(JSON.parse(whole.linkFacts ?? "[]").length, whole.links.length);
    if (charset) assert.deepEqual(read(input, { ...options, detail: false, facts: false }).links, whole.links);
  },
});
