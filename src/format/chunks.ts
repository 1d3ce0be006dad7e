const CHUNK_LENGTH = 64 * 1024;

/** Ends each line, and joins them into pieces that are worth a write. */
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
