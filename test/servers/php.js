// What the PHP sites share: a scratch folder, a loopback address and PHP's own server.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";

/** Without these, PHP can make no HTTP request of its own. */
const OFFLINE = ["-d", "allow_url_fopen=0", "-d", "disable_functions=curl_exec,curl_multi_exec,fsockopen,mail"];

export async function retry(attempt) {
  for (let left = 300; ; left--) {
    try {
      return await attempt();
    } catch (error) {
      if (left === 0) throw error;
      await setTimeout(100);
    }
  }
}

/** Programs run in the folder `root`, with the variables that `envFor(home)` gives. `onEnd` gets the clean-up. */
export async function phpHost(onEnd, envFor = () => ({})) {
  const home = mkdtempSync(join(tmpdir(), "sitetrie-php-"));
  const root = join(home, "www");
  mkdirSync(root);
  const children = [];
  onEnd(() => {
    // PHP's server has workers, so the whole process group is stopped.
    for (const { pid } of children) process.kill(-pid, "SIGKILL");
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });
  const options = { cwd: root, env: { ...process.env, PHP_CLI_SERVER_WORKERS: "2", ...envFor(home) } };
  const serve = (program, ...args) =>
    children.push(spawn(program, args, { ...options, detached: true, stdio: "ignore" }));
  const run = (program, ...args) => promisify(execFile)(program, args, { ...options, maxBuffer: 64 << 20 });

  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const address = `127.0.0.1:${probe.address().port}`;
  await once(probe.close(), "close");
  const origin = `http://${address}`;
  async function listen(...args) {
    serve("php", ...OFFLINE, "-d", "opcache.enable_cli=1", "-S", address, ...args);
    await retry(() => fetch(origin));
  }
  return { home, root, address, origin, serve, run, runPhp: (...args) => run("php", ...OFFLINE, ...args), listen };
}

/** Starts a site, prints its URL, and serves it until Ctrl-C. */
export async function serveUntilStopped(start) {
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit());
  console.log((await start((cleanUp) => process.once("exit", cleanUp))).origin);
}
