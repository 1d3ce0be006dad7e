import { fork } from "node:child_process";
import { once } from "node:events";

/**
 * Serves a generated site from a separate process while `use` runs. `settings` is `{ pages, delayMs, slowMs, hosts, words, children }`.
 * With `slowMs`, one page in a hundred takes that long. With `hosts: N`, links to page P use the host hP%N.test.
 * `tally()` returns the request statistics and resets them, and `peek()` only returns them.
 */
export async function withGenerated(settings, use) {
  const server = fork(new URL("generated-server.js", import.meta.url), [JSON.stringify(settings)]);
  const [port] = await once(server, "message");
  async function query(command) {
    server.send(command);
    return (await once(server, "message"))[0];
  }
  try {
    return await use({
      port,
      start: `http://127.0.0.1:${port}/section-0/page-0.html`,
      tally: () => query("tally"),
      peek: () => query("peek"),
    });
  } finally {
    server.kill();
  }
}
