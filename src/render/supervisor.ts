// This program runs between a crawl and its browser: `supervisor FOLDER BROWSER FLAGS...`. When the browser exits or
// stdin closes, it kills all of the browser's processes and removes the folder. A crawl cannot do that after kill -9.
import { spawn, spawnSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";

const [folder, program, ...flags] = process.argv.slice(2);
const windows = process.platform === "win32";
/** Linux limits the path of a socket to 107 bytes, and Chromium adds up to 46 to TMPDIR. A relative path always fits. */
const tooLong = process.platform === "linux" && Buffer.byteLength(folder) > 107 - 46;

function kill(pid: number | undefined): void {
  if (pid === undefined) return;
  try {
    if (windows) spawnSync("taskkill", ["/pid", `${pid}`, "/T", "/F"], { windowsHide: true });
    else process.kill(-pid, "SIGKILL");
  } catch {
    // The processes have already exited.
  }
}

function cleanUpAndExit(error?: unknown): never {
  rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
  if (error instanceof Error) process.stderr.write(`${error.message}\n`);
  process.exit();
}

function supervise(): void {
  // Chromium also writes outside its profile: sockets, shared memory, crash reports.
  const env = { ...process.env, TMPDIR: tooLong ? "." : folder, XDG_CONFIG_HOME: folder, XDG_CACHE_HOME: folder };
  // Chromium reads commands from descriptor 3 and responds on 4. Both are connected directly to the crawl.
  const browser = spawn(program, flags, {
    env,
    cwd: tooLong ? folder : undefined,
    detached: !windows,
    stdio: ["ignore", "ignore", 2, 3, 4],
  });
  const stop = (): void => kill(browser.pid);
  browser.on("error", cleanUpAndExit).on("exit", () => {
    stop();
    cleanUpAndExit();
  });
  process.stdin.on("error", stop).on("end", stop).resume();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, stop);
}

try {
  mkdirSync(folder, { mode: 0o700 });
  supervise();
} catch (error) {
  process.stderr.write(`${error}\n`);
}
