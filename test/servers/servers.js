// Debian's web servers, each started on loopback for one test. `requests()` returns a server's access log.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { vi } from "vitest";
import { certificate } from "../support/http.js";
import { scratch, start } from "../support/site.js";

export const PROGRAMS = {
  nginx: "/usr/sbin/nginx",
  apache: "/usr/sbin/apache2",
  caddy: "/usr/bin/caddy",
  tinyproxy: "/usr/bin/tinyproxy",
};

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** `describe(home, port)` returns the server's configuration, and its arguments up to the path of that file. */
async function launch(program, scheme, describe) {
  const [home, port] = [scratch(), await freePort()];
  const { config, args } = describe(home, port);
  for (const [name, text] of Object.entries({ ...certificate("site.test"), config, log: "" })) {
    writeFileSync(join(home, name), text);
  }
  const env = { HOME: home, XDG_DATA_HOME: home, XDG_CONFIG_HOME: home };
  const run = start(program, [...args, join(home, "config")], { env });
  const listening = async () => {
    const socket = connect(port, "127.0.0.1");
    await once(socket, "connect").finally(() => socket.destroy());
  };
  const exit = await Promise.race([run, vi.waitFor(listening, { timeout: 20_000 })]);
  if (exit) throw new Error(`${program} exited with ${exit.code}: ${exit.stderr}`);
  const lines = () => readFileSync(join(home, "log"), "utf8").split("\n").filter(Boolean);
  return { origin: `${scheme}://127.0.0.1:${port}`, lines, requests: () => lines().map(parseLine) };
}

function parseLine(line) {
  const [protocol, status, coding] = line.split(" ");
  return { protocol, status: Number(status), coding };
}

export function nginx(directives, { http2 = false } = {}) {
  return launch(PROGRAMS.nginx, http2 ? "https" : "http", (home, port) => ({
    args: ["-e", "stderr", "-c"],
    config: `daemon off; master_process off; pid ${home}/pid; events {}
      http {
        include /etc/nginx/mime.types;
        ${["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${home};`).join(" ")}
        log_format brief '$server_protocol $status $sent_http_content_encoding';
        access_log ${home}/log brief;
        ssl_certificate ${home}/cert; ssl_certificate_key ${home}/key;
        server { listen 127.0.0.1:${port} ${http2 ? "ssl http2" : ""}; ${directives} }
      }`,
  }));
}

/** Apache compresses with brotli, and advertises HTTP/2 in an `Upgrade` header. */
export function apache(root) {
  const modules = ["mpm_event", "authz_core", "mime", "dir", "filter", "brotli", "http2"];
  return launch(PROGRAMS.apache, "http", (home, port) => ({
    args: ["-X", "-f"],
    config: `${modules.map((name) => `LoadModule ${name}_module /usr/lib/apache2/modules/mod_${name}.so`).join("\n")}
      ServerRoot ${home}
      DefaultRuntimeDir ${home}
      PidFile pid
      ErrorLog errors
      CustomLog log "%H %>s %{Content-Encoding}o"
      User nobody
      Group nogroup
      ServerName 127.0.0.1
      Listen 127.0.0.1:${port}
      Protocols h2c http/1.1
      DocumentRoot ${root}
      TypesConfig /dev/null
      AddType text/html .html
      AddOutputFilterByType BROTLI_COMPRESS text/html`,
  }));
}

export async function caddy(root) {
  const server = await launch(PROGRAMS.caddy, "https", (home, port) => ({
    args: ["run", "--adapter", "caddyfile", "--config"],
    config: `{
        admin off
        auto_https off
        ocsp_stapling off
      }
      https://:${port} {
        bind 127.0.0.1
        tls ${home}/cert ${home}/key
        root * ${root}
        encode zstd gzip
        file_server
        log {
          output file ${home}/log
        }
      }`,
  }));
  const parseEntry = ({ request, status, resp_headers: headers }) => ({
    protocol: request.proto,
    status,
    coding: headers["Content-Encoding"]?.[0] ?? "-",
  });
  return { ...server, requests: () => server.lines().map((line) => parseEntry(JSON.parse(line))) };
}

export function tinyproxy() {
  return launch(PROGRAMS.tinyproxy, "http", (home, port) => ({
    args: ["-d", "-c"],
    config: `Listen 127.0.0.1\nPort ${port}\nLogFile "${home}/log"\nLogLevel Connect\nBasicAuth me secret\n`,
  }));
}
