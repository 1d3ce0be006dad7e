// This is the entry point of the thread of a converter process.
import { parentPort } from "node:worker_threads";
import { deflateContent } from "../../content/stored-html.js";
import { fatalErrorOf } from "../../core/errors.js";
import { decodeBytes } from "../../util/decode.js";
import { ignore } from "../../util/errors.js";
import { convertMarkdown, convertText } from "./text.js";
import type { Converted, Reply, Source } from "./types.js";

async function convert({ format, body, encoding }: Source): Promise<Converted> {
  if (format === "pdf") return (await import("./pdf/index.js")).convertPdf(body);
  const text = decodeBytes(body, encoding);
  // Some servers call every file that they do not know plain text.
  if (text.includes("\0") || text.trim() === "") return {};
  return format === "markdown" ? convertMarkdown(text) : convertText(text);
}

async function replyTo(source: Source): Promise<Reply> {
  try {
    const { html, ...rest } = await convert(source);
    return { ...rest, content: html === undefined ? undefined : deflateContent(Buffer.from(html)) };
  } catch (error) {
    const fatal = fatalErrorOf(error);
    return fatal ? { error: fatal.message } : { obstacle: "damaged" };
  }
}

// PDF.js reads ahead, and leaves those promises unhandled if a file is damaged.
process.on("unhandledRejection", ignore);
parentPort?.on("message", async (source: Source) => parentPort?.postMessage(await replyTo(source)));
