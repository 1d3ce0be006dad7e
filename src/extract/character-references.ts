import { lazyRequire } from "../util/lazy-require.js";

const entities = lazyRequire<typeof import("entities/decode")>("entities/decode");

/** The references that most pages get by with, so that they need not load the table of all 2,231. */
const COMMON = new Map(
  Object.entries({ amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: "\xa0", ndash: "–", mdash: "—" }),
);

/** What the HTML tokenizer makes of an attribute value or of the text of a title. */
export function decodeText(written: string, inAttribute: boolean): string {
  if (!/[&\r\0]/.test(written)) return written;
  // Titles that name their site after an ampersand come on every page.
  if (!/&(?!amp;)|[\r\0]/.test(written)) return written.replaceAll("&amp;", "&");
  const text = written.replace(/\r\n?|\0/g, (found) => (found === "\0" ? "\ufffd" : "\n"));
  let complete = true;
  const decoded = text.replace(/&(#?[\da-z]+)([;=]?)/gi, (whole, name: string, end: string) => {
    if (end === "=" && inAttribute && name[0] !== "#") return whole;
    const char = end === ";" ? (COMMON.get(name) ?? ordinaryCharacter(name)) : undefined;
    complete &&= char !== undefined;
    return char ?? whole;
  });
  if (complete) return decoded;
  return inAttribute ? entities().decodeHTMLAttribute(text) : entities().decodeHTML(text);
}

/** A numeric reference that the standard takes at its word. */
function ordinaryCharacter(name: string): string | undefined {
  if (!/^#(\d+|x[\da-f]+)$/i.test(name)) return undefined;
  const code = Number(`0${name.slice(1)}`);
  return (code > 0 && code < 0x80) || (code >= 0xa0 && code < 0xd800) ? String.fromCharCode(code) : undefined;
}
