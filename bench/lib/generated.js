import { fork } from "node:child_process";
import { once } from "node:events";

/**
 * Serves a generated site from a process of its own while `use` runs. `shape` is `{ pages, delayMs, slowMs }`; with
 * `slowMs`, one page in a hundred takes that long, and with `hosts: N` page P is linked as on the host hP%N.test.
 * `tally()` says what was asked since its last call.
 */
export async function withGenerated(shape, use) {
  const server = fork(new URL("generated-server.js", import.meta.url), [JSON.stringify(shape)]);
  const [port] = await once(server, "message");
  async function ask(question) {
    server.send(question);
    return (await once(server, "message"))[0];
  }
  try {
    return await use({
      port,
      start: `http://127.0.0.1:${port}/section-0/page-0.html`,
      tally: () => ask("tally"),
      peek: () => ask("peek"),
    });
  } finally {
    server.kill();
  }
}
