import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fresh, JDK_DOCS, need } from "./programs.js";

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

export const PLAIN = { name: "Plain HTTP/1.1", listen: "", secure: false };
export const HTTP2 = { name: "TLS, HTTP/2 and gzip", listen: "ssl http2", secure: true };
export const SERVINGS = [PLAIN, { name: "TLS, HTTP/1.1 and gzip", listen: "ssl", secure: true }, HTTP2];
export const LARGE = { ...HTTP2, name: "Ten copies under one index page, with TLS, HTTP/2 and gzip", copies: 10 };

/** Returns a folder with a copy of the docs, compressed in advance, and a self-signed certificate. */
function secureCopy(root, name) {
  const folder = fresh(name);
  mkdirSync(folder);
  const script = `cp -r ${root}/ docs && find docs -name '*.html' -exec gzip -k {} + &&
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=localhost`;
  execFileSync("sh", ["-c", script], { cwd: folder, stdio: "pipe" });
  return folder;
}

const secureCopies = new Map();

/** Returns a folder whose index page links to several copies of a site. */
function manyCopies(root, copies) {
  const folder = fresh("copies");
  mkdirSync(folder);
  const names = Array.from({ length: copies }, (_, at) => `copy-${at}`);
  for (const name of names) symlinkSync(root, join(folder, name));
  writeFileSync(join(folder, "index.html"), names.map((name) => `<a href="${name}/index.html">${name}</a>`).join(""));
  execFileSync("gzip", ["-k", join(folder, "index.html")]);
  return folder;
}

function secureDirectives(root, copies) {
  if (!secureCopies.has(root)) secureCopies.set(root, secureCopy(root, `secure-${secureCopies.size}`));
  const folder = secureCopies.get(root);
  const docs = join(folder, "docs");
  return `root ${copies ? manyCopies(docs, copies) : docs}; gzip_static on; ssl_protocols TLSv1.2 TLSv1.3;
    ssl_certificate ${folder}/cert; ssl_certificate_key ${folder}/key;`;
}

async function isListening(port) {
  const socket = connect(port, "127.0.0.1");
  return once(socket, "connect").then(
    () => Boolean(socket.destroy()),
    () => false,
  );
}

/**
 * Serves docs on loopback while `use` runs: the JDK's, or those in `root`. `requests()` returns those
 * that were made since its last call.
 */
export async function withDocs({ listen, secure, copies, root = JDK_DOCS }, use) {
  need("nginx-light", "openjdk-17-doc", "openssl");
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
      log_format brief '$status $server_protocol $sent_http_content_encoding $uri'; access_log ${log} brief buffer=1m flush=50ms;
      server { listen 127.0.0.1:${port} ${listen}; ${secure ? secureDirectives(root, copies) : `root ${root};`} }
    }`,
  );
  const server = spawn("/usr/sbin/nginx", ["-e", join(home, "error.log"), "-c", join(home, "nginx.conf")], {
    stdio: "inherit",
  });
  const origin = `${secure ? "https" : "http"}://127.0.0.1:${port}`;
  async function requests() {
    await sleep(120);
    const lines = readFileSync(log, "utf8").split("\n").filter(Boolean);
    truncateSync(log);
    return lines.map((line) => {
      const [status, protocol, coding, ...path] = line.split(" ");
      return { status: Number(status), http2: protocol === "HTTP/2.0", gzip: coding === "gzip", path: path.join(" ") };
    });
  }
  try {
    while (!(await isListening(port))) {
      if (server.exitCode !== null) throw new Error("nginx did not start.");
      await sleep(20);
    }
    await requests();
    return await use({ origin, port, requests });
  } finally {
    server.kill();
  }
}
