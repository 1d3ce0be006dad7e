import type { Outcome } from "../core/visitor.js";
import type { BodyHeaders, BodyReader, Reading } from "./types.js";

/** Reads as `reader` does, and gives the body too if it proves to be a whole HTML page. */
export function keepingPage(reader: BodyReader, { contentType, refresh, robotsTag }: BodyHeaders): BodyReader {
  const chunks: Uint8Array[] = [];
  return {
    get wantsMore() {
      return reader.wantsMore;
    },
    write(chunk) {
      chunks.push(chunk);
      reader.write(chunk);
    },
    end(cut): Reading & Pick<Outcome, "page"> {
      const reading = reader.end(cut);
      const isHtml = reading.type === "text/html" || reading.type === "application/xhtml+xml";
      if (!isHtml || cut || reading.reason) return reading;
      return { ...reading, page: { body: Buffer.concat(chunks), contentType, refresh, robotsTag } };
    },
  };
}
