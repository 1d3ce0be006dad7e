export const HTML = "text/html";
export const XHTML = "application/xhtml+xml";
export const MARKDOWN = "text/markdown";
export const MDX = "text/mdx";
export const PDF = "application/pdf";
export const PLAIN_TEXT = "text/plain";

/** The media types of a web page. */
export const HTML_TYPES: readonly string[] = [HTML, XHTML];

/** In a list of media types, this matches every response, even one without a type. */
export const ANY_TYPE = "*/*";

/** `wanted` may hold ranges such as "image/*". */
export function matchesType(wanted: readonly string[] | undefined, type: string | undefined): boolean {
  if (wanted === undefined || wanted.length === 0) return false;
  if (wanted.includes(ANY_TYPE)) return true;
  return type !== undefined && (wanted.includes(type) || wanted.includes(`${type.split("/", 1)[0]}/*`));
}

export const isHtml = (type: string | undefined): boolean => type !== undefined && HTML_TYPES.includes(type);
export const isMarkdown = (type: string | undefined): boolean => type === MARKDOWN || type === MDX;

/** An image, a font, a style sheet or a script. */
export const isResource = (type = ""): boolean => /^(image|font)\/|css$|script$/.test(type);
