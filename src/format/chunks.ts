const CHUNK_LENGTH = 64 * 1024;

/** Terminates each line, and joins the lines into chunks that are large enough to write efficiently. */
export function* chunks(lines: Iterable<string>, ending = "\n"): Generator<string> {
  let chunk = "";
  for (const line of lines) {
    chunk += line + ending;
    if (chunk.length < CHUNK_LENGTH) continue;
    yield chunk;
    chunk = "";
  }
  if (chunk) yield chunk;
}
