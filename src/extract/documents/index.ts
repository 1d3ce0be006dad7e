import { unescape as percentDecoded } from "node:querystring";
import { documentFormat, isAuxiliary } from "../../core/documents.js";
import { MARKDOWN, MDX, PDF, PLAIN_TEXT } from "../../core/media-types.js";
import { withoutQuery } from "../../core/origin.js";
import { firstHeader } from "../../core/response.js";
import { tidy } from "../extractors/text.js";
import type { AsyncParser, Resource } from "../types.js";

/** The name under which a browser would save the file. */
function nameOf({ url, response }: Resource): string {
  const given = /filename\*?=(?:utf-8'\w*')?"?([^";]+)/i.exec(
    firstHeader(response.headers, "content-disposition") ?? "",
  );
  return percentDecoded(given?.[1] ?? withoutQuery(url).split("/").pop() ?? "");
}

const formatOf = (resource: Resource) => documentFormat(resource.type, nameOf(resource));

/** Turns a PDF, a Markdown file or plain text into plain HTML, which is stored like that of a page. */
export const documentParser: AsyncParser = {
  mediaTypes: [PDF, PLAIN_TEXT, MARKDOWN, MDX],
  enabled: ({ content }) => content,
  accepts: (resource, { auxiliary }) => formatOf(resource) !== undefined && (auxiliary || !isAuxiliary(resource.url)),
  async open() {
    const converters = new (await import("./converters.js")).Converters();
    return {
      async parse(resource, { encoding }) {
        const [format, { body }] = [formatOf(resource), resource.response];
        if (!format || !body) return { obstacle: "oversized" };
        const { content, title, obstacle } = await converters.convert({ format, body, encoding });
        const read = content && { content, document: format, title: tidy(title) ?? tidy(nameOf(resource)) };
        return { ...read, ...(obstacle && { obstacle }) };
      },
      close: () => converters.close(),
    };
  },
};
