// Writes small PDFs, and serves them and other documents.

const string = (text) => `(${text.replace(/[\\()]/g, "\\$&")})`;

/** Lines of text from the top of the page down. An empty one leaves a gap. */
export const column = (lines, { top = 700, ...style } = {}) =>
  lines.flatMap((text, at) => (text ? [{ text, y: top - 14 * at, ...style }] : []));

/** A page is a list of `{ text, x, y, size, font }`. A bookmark is `[title, page]`. */
export function pdf(pages, { bookmarks = [], title, catalog = "", fonts = "" } = {}) {
  const pageAt = (at) => `${7 + 2 * at} 0 R`;
  const markAt = (at) => `${7 + 2 * pages.length + at} 0 R`;
  const draw = ({ text, x = 72, y, size = 11, font = "Text" }) =>
    `BT /${font} ${size} Tf ${x} ${y} Td ${string(text)} Tj ET`;
  const objects = [
    `<</Type/Catalog/Pages 2 0 R/Outlines 3 0 R${catalog}>>`,
    `<</Type/Pages/Kids[${pages.map((_, at) => pageAt(at)).join(" ")}]/Count ${pages.length}>>`,
    bookmarks.length > 0 ? `<</First ${markAt(0)}>>` : "<<>>",
    ...["Helvetica", "Courier"].map((name) => `<</Type/Font/Subtype/Type1/BaseFont/${name}/Encoding/WinAnsiEncoding>>`),
    title ? `<</Title${string(title)}>>` : "<<>>",
    ...pages.flatMap((page, at) => {
      const stream = page.map(draw).join("\n");
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents ${8 + 2 * at} 0 R/Resources<</Font<</Text 4 0 R/Code 5 0 R${fonts}>>>>>>`,
        `<</Length ${stream.length}>>\nstream\n${stream}\nendstream`,
      ];
    }),
    ...bookmarks.map(
      ([name, page], at) =>
        `<</Title${string(name)}/Dest[${pageAt(page - 1)}/Fit]${bookmarks[at + 1] ? `/Next ${markAt(at + 1)}` : ""}>>`,
    ),
  ];
  let [file, table] = ["%PDF-1.4\n", ""];
  for (const [at, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${at + 1} 0 obj\n${object}\nendobj\n`;
  }
  const size = objects.length + 1;
  const trailer = `trailer\n<</Size ${size}/Root 1 0 R/Info 6 0 R>>\nstartxref\n${file.length}\n%%EOF\n`;
  return Buffer.from(`${file}xref\n0 ${size}\n0000000000 65535 f \n${table}${trailer}`, "latin1");
}

export const typed = (type, body, headers) => ({ headers: { "content-type": type, ...headers }, body });
export const asPdf = (body, headers) => typed("application/pdf", body, headers);
export const saying = (text, headers) => asPdf(pdf([column([text])]), headers);
