// Loopback servers and a client for the transport's tests. Everything is closed when its test ends.
import { generateKeyPairSync, sign, X509Certificate } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { unpackLinks } from "../../dist/core/links.js";
import { openHttp } from "../../dist/fetch/http/index.js";

import { flatten } from "./results.js";

export const PAGE = '<a href="/found">';
export const FOUND = { state: "ok", status: 200, type: "text/html", links: ["/found"] };
export const HTML = { "content-type": "text/html" };

/** Returns `get(url, request, signal)`, which resolves to a flattened visit result with its links as paths. */
export function client(settings = {}, lookup = undefined) {
  const open = openHttp(
    {
      extract: { assets: false, detail: false, ignoreParam: [], content: false, extract: {} },
      timeout: 20_000,
      maxBody: 64 << 20,
      userAgent: "sitetrie/test",
      resolve: {},
      insecure: false,
      http1: false,
      outageWait: 0,
      siteHosts: [],
      proxy: {},
      certificates: {},
      ...settings,
    },
    lookup,
  );
  onTestFinished(() => open.close());
  const get = async (url, request, signal = new AbortController().signal) => {
    const result = flatten(await open.visit(url, signal, request));
    return { ...result, links: unpackLinks(result.links).map((link) => link.url.replace(/^\w+:\/\/[^/]+/, "")) };
  };
  return Object.assign(get, { close: open.close });
}

export async function listen(server, address = "127.0.0.1", scheme = "http", requestedPort = 0) {
  const site = { server, connections: 0, sockets: new Set(), requests: [] };
  server.on("connection", (socket) => {
    site.connections++;
    site.sockets.add(socket);
    socket.on("error", () => {}).on("close", () => site.sockets.delete(socket));
  });
  server.on("request", (request) => site.requests.push(request));
  onTestFinished(() => {
    server.close();
    for (const socket of site.sockets) socket.destroy();
  });
  await once(server.listen(requestedPort, address), "listening");
  const { port } = server.address();
  return Object.assign(site, { port, url: `${scheme}://${address}:${port}/` });
}

export const page = (_, response) => response.writeHead(200, HTML).end(PAGE);
export const serveHandler = (handler = page, address = undefined, port = 0) =>
  listen(http.createServer({ keepAliveTimeout: 60_000 }, handler), address, "http", port);

/** Calls `respond(socket, number)` for each request, so that a test can send bytes that `node:http` would refuse. */
export async function serveRaw(respond) {
  const server = net.createServer({ noDelay: true }, (socket) => {
    socket.on("data", (request) => respond(socket, site.requests.push(String(request))));
  });
  const site = await listen(server);
  return site;
}

/** Writes in pieces that reach the client one at a time. */
export async function drip(stream, data, size) {
  const bytes = Buffer.from(data, "latin1");
  for (let at = 0; at < bytes.length && !stream.destroyed; at += size) {
    stream.write(bytes.subarray(at, at + size));
    await (size === 1 ? new Promise(setImmediate) : sleep(1));
  }
}

/** Writes `chunk` repeatedly for as long as the client reads. */
export function flood(stream, chunk) {
  const more = () => {
    if (!stream.destroyed && stream.write(chunk)) setImmediate(more);
  };
  stream.on("drain", more).on("error", () => {});
  more();
}

/** A self-signed certificate for one name. */
export function certificate(name, { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" })) {
  const der = (tag, ...parts) => {
    const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
    const { length } = body;
    const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 255];
    return Buffer.concat([Buffer.from([tag, ...size]), body]);
  };
  const sequence = (...parts) => der(0x30, ...parts);
  const oid = (hex) => der(6, Buffer.from(hex, "hex"));
  const algorithm = sequence(oid(publicKey.asymmetricKeyType === "rsa" ? "2a864886f70d01010b" : "2a8648ce3d040302"));
  const subject = sequence(der(0x31, sequence(oid("550403"), der(12, name))));
  const validity = sequence(der(0x17, "200101000000Z"), der(0x18, "99991231235959Z"));
  const altName = sequence(oid("551d11"), der(4, sequence(der(0x82, name))));
  const spki = publicKey.export({ type: "spki", format: "der" });
  const version = der(0xa0, der(2, [2]));
  const extensions = der(0xa3, sequence(altName));
  const body = sequence(version, der(2, [1]), algorithm, subject, validity, subject, spki, extensions);
  const signed = sequence(body, algorithm, der(3, [0], sign("sha256", body, privateKey)));
  return { cert: new X509Certificate(signed).toString(), key: privateKey.export({ type: "pkcs8", format: "pem" }) };
}
