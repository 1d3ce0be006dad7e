import { lazyRequire } from "../util/lazy-require.js";

const entities = lazyRequire<typeof import("entities/decode")>("entities/decode");

/** Most pages use only these references, and so do not have to load the table of all 2,231. */
const COMMON = new Map(
  Object.entries({ amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: "\xa0", ndash: "–", mdash: "—" }),
);

/** Decodes an attribute value or the text of a title, as the HTML tokenizer does. */
export function decodeText(raw: string, inAttribute: boolean): string {
  if (!/[&\r\0]/.test(raw)) return raw;
  // This case is common, because a site with an ampersand in its name has it in every title.
  if (!/&(?!amp;)|[\r\0]/.test(raw)) return raw.replaceAll("&amp;", "&");
  const text = raw.replace(/\r\n?|\0/g, (found) => (found === "\0" ? "\ufffd" : "\n"));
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

/** Decodes a numeric reference, if it is in a range that the standard does not remap. */
function ordinaryCharacter(name: string): string | undefined {
  if (!/^#(\d+|x[\da-f]+)$/i.test(name)) return undefined;
  const code = Number(`0${name.slice(1)}`);
  return (code > 0 && code < 0x80) || (code >= 0xa0 && code < 0xd800) ? String.fromCharCode(code) : undefined;
}
