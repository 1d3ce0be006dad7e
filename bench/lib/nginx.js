import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fresh, need } from "./programs.js";

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Serves `root` on loopback while `use` runs. `requests()` returns the requests that were made since its last call. */
export async function withNginx(root, use) {
  need("nginx-light");
  const home = fresh("nginx");
  const port = await freePort();
  const log = join(home, "access.log");
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${home};`);
  mkdirSync(home);
  writeFileSync(
    join(home, "nginx.conf"),
    `daemon off; master_process off; pid ${home}/pid; error_log ${home}/error.log;
    events { worker_connections 1024; }
    http {
      include /etc/nginx/mime.types; sendfile on; keepalive_requests 1000000; ${temporary.join(" ")}
      log_format brief '$status $uri'; access_log ${log} brief buffer=1m flush=50ms;
      server { listen 127.0.0.1:${port}; root ${root}; }
    }`,
  );
  const server = spawn("/usr/sbin/nginx", ["-e", join(home, "error.log"), "-c", join(home, "nginx.conf")], {
    stdio: "inherit",
  });
  const origin = `http://127.0.0.1:${port}`;
  async function requests() {
    await sleep(120);
    const lines = readFileSync(log, "utf8").split("\n").filter(Boolean);
    truncateSync(log);
    return lines.map((line) => ({ status: Number(line.slice(0, 3)), path: line.slice(4) }));
  }
  try {
    while (!(await fetch(origin, { method: "HEAD" }).catch(() => false))) {
      if (server.exitCode !== null) throw new Error("nginx did not start.");
      await sleep(20);
    }
    await requests();
    return await use({ origin, requests });
  } finally {
    server.kill();
  }
}
