import { type Block, unpackNumbers } from "../data.js";
import { byId } from "./dom.js";

function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const native = (Uint8Array as { fromBase64?: typeof fromBase64 }).fromBase64;
  if (native) return native(text);
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

/** Takes a block out of the document and unpacks it. */
async function inflate(block: Block): Promise<Uint8Array> {
  const element = byId(`data-${block}`);
  const packed = new ReadableStream<BufferSource>({
    start(stream) {
      stream.enqueue(fromBase64(element.textContent ?? ""));
      stream.close();
      element.remove();
    },
  });
  const reader = packed.pipeThrough(new DecompressionStream("deflate")).getReader();
  const chunks: Uint8Array[] = [];
  for (let next = await reader.read(); !next.done; next = await reader.read()) chunks.push(next.value);
  const bytes = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let at = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, at);
    at += chunk.length;
  }
  return bytes;
}

export const numbers = async (block: Block): Promise<Int32Array> => unpackNumbers(await inflate(block));
export const text = async (block: Block): Promise<string> => new TextDecoder().decode(await inflate(block));
export const json = async <T = string[]>(block: Block): Promise<T> => JSON.parse(await text(block));
