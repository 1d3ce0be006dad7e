export const HTML = "text/html";
export const XHTML = "application/xhtml+xml";

/** The media types of a web page. */
export const HTML_TYPES: readonly string[] = [HTML, XHTML];

export const isHtml = (type: string | undefined): boolean => type !== undefined && HTML_TYPES.includes(type);
