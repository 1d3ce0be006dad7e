import http from "node:http";
import http2 from "node:http2";
import tls from "node:tls";
import { expect, test } from "vitest";
import { certificate, client, FOUND, listen, PAGE, page } from "../../support/http.js";
import { records } from "../../support/site.js";

const keys = certificate("site.test");
const [DATA, HEADERS, SETTINGS, PUSH_PROMISE, GOAWAY, CONTINUATION] = [0, 1, 4, 5, 7, 9];
const PREFACE_BYTES = 24;
const OK = [":status", "200", "content-type", "text/html"];

function frame(type, flags, stream, payload = []) {
  const head = Buffer.from([0, 0, 0, type, flags, 0, 0, 0, stream]);
  head.writeUIntBE(payload.length, 0, 3);
  return Buffer.concat([head, Buffer.from(payload)]);
}
const goaway = (lastStream, code = 0) => frame(GOAWAY, 0, 0, [0, 0, 0, lastStream, 0, 0, 0, code]);

/** `fields` are names and values in turn. They are encoded as HPACK literals. */
function response(stream, fields, body = PAGE) {
  const block = fields.flatMap((text, at) => [...(at % 2 ? [] : [0]), text.length, ...Buffer.from(text)]);
  return Buffer.concat([frame(HEADERS, 4, stream, block), frame(DATA, 1, stream, Buffer.from(body))]);
}

/** Writes HTTP/2 frames itself, because Node's server refuses to send what real servers send. */
async function serveFrames(onStream, { http1 = page, ALPNProtocols = ["h2", "http/1.1"], greeting } = {}) {
  const plain = http.createServer(http1);
  const protocols = [];
  const server = tls.createServer({ ...keys, ALPNProtocols }, (socket) => {
    protocols.push(socket.on("error", () => {}).alpnProtocol);
    if (socket.alpnProtocol !== "h2") return plain.emit("connection", socket);
    if (greeting !== undefined) return socket.end(greeting);
    socket.write(frame(SETTINGS, 0, 0));
    let [bytes, at] = [Buffer.alloc(0), PREFACE_BYTES];
    socket.on("data", (chunk) => {
      bytes = Buffer.concat([bytes, chunk]);
      for (; at + 9 <= bytes.length; at += 9 + bytes.readUIntBE(at, 3)) {
        if (bytes[at + 3] === HEADERS) onStream(socket, bytes.readUInt32BE(at + 5));
        if (bytes[at + 3] === SETTINGS && bytes[at + 4] === 0 && socket.writable) socket.write(frame(SETTINGS, 1, 0));
      }
    });
  });
  return Object.assign(await listen(server, "127.0.0.1", "https"), { protocols });
}

const serveFields = (fields, options) => serveFrames((socket, id) => socket.write(response(id, fields)), options);
const visit = (site) => client({ insecure: true })(site.url);

test.each([
  ["no status", (id) => response(id, OK.slice(2))],
  ["a line break in a value", (id) => response(id, [...OK, "etag", "a\nb"])],
  ["an unknown index", (id) => frame(HEADERS, 5, id, [0xbe])],
  ["a string that is cut off", (id) => frame(HEADERS, 5, id, [0x88, 0, 9, 97])],
  ["a body before the headers", (id) => frame(DATA, 1, id, Buffer.from(PAGE))],
  ["a frame that is too long", (id) => frame(DATA, 0, id, Buffer.alloc(16_385))],
  ["more padding than payload", (id) => frame(HEADERS, 13, id, [9, 0x88])],
  ["another frame within the headers", (id) => Buffer.concat([frame(HEADERS, 0, id, [0x88]), frame(DATA, 1, id)])],
  ["a push", (id) => frame(PUSH_PROMISE, 4, id, [0, 0, 0, 2])],
  ["a body that is shorter than its length", (id) => response(id, [...OK, "content-length", "99"], "<a href=/no>")],
  ["a GOAWAY for inadequate security", () => goaway(0, http2.constants.NGHTTP2_INADEQUATE_SECURITY)],
])("after %s, the origin gets HTTP/1.1", async (_, reply) => {
  const site = await serveFrames((socket, id) => socket.write(reply(id)));
  const get = client({ insecure: true });
  for (const path of ["a", "b"]) expect(await get(site.url + path)).toMatchObject(FOUND);
  expect(site.protocols).toEqual(["h2", "http/1.1"]);
});

test.each(["", "HTTP/1.1 400 Bad Request\r\n\r\n"])("a server that chooses HTTP/2 and sends %j", async (greeting) => {
  expect(await visit(await serveFrames(undefined, { greeting }))).toMatchObject(FOUND);
});

test("with http2 set, a malformed response is not requested again", async () => {
  const site = await serveFields(OK.slice(2));
  expect(await client({ insecure: true, http2: true })(site.url)).toMatchObject({ reason: "protocol" });
  expect(site.protocols).toEqual(["h2"]);
});

test.each([
  ["an Upgrade header", ["upgrade", "h2,h2c"]],
  ["a Connection header", ["connection", "keep-alive"]],
  ["a name in upper case", ["X-Frame-Options", "DENY"]],
])("a response with %s is read, as in a browser", async (_, fields) => {
  const site = await serveFields([...OK, ...fields]);
  expect(await visit(site)).toMatchObject(FOUND);
  expect(site.protocols).toEqual(["h2"]);
});

test("a space around a value loses no header", async () => {
  const site = await serveFields([":status", "200", "content-type", " text/html ", "x-robots-tag", "noindex "]);
  const [home] = await records(site.url, { insecure: true, robots: false, depth: 0 });
  expect(home).toMatchObject({ type: "text/html", noindex: true });
  expect(site.protocols).toEqual(["h2"]);
});

test("padding, priorities, continuations, trailers and unknown frames are read, a byte at a time", async () => {
  const block = response(1, OK).subarray(9, -9 - PAGE.length);
  const bytes = Buffer.concat([
    frame(0xfa, 0, 0, [1, 2, 3]),
    frame(HEADERS, 0x28, 1, [2, 0, 0, 0, 0, 16, ...block.subarray(0, 5), 0, 0]),
    frame(CONTINUATION, 0, 1, block.subarray(5, 9)),
    frame(CONTINUATION, 4, 1, block.subarray(9)),
    frame(DATA, 8, 1, [3, ...Buffer.from(PAGE), 0, 0, 0]),
    frame(HEADERS, 5, 1, [0, 1, 97, 1, 98]),
  ]);
  const site = await serveFrames(async (socket) => {
    for (const byte of bytes) await new Promise((resolve) => socket.write(Buffer.of(byte), resolve));
  });
  expect(await visit(site)).toMatchObject(FOUND);
  expect(site.protocols).toEqual(["h2"]);
});

test("a server that serves one request on each connection loses no page", async () => {
  const site = await serveFrames((socket, id) => {
    if (id !== 1) return;
    socket.write(goaway(1));
    setTimeout(() => socket.end(response(1, OK)), 5);
  });
  const get = client({ insecure: true });
  await get(site.url);
  const results = await Promise.all(Array.from({ length: 30 }, (_, i) => get(site.url + i)));
  for (const result of results) expect(result).toMatchObject(FOUND);
});

test("a server without HTTP/1.1 keeps HTTP/2 after a malformed response", async () => {
  let streams = 0;
  const reply = (socket, id) => socket.write(response(id, ++streams <= 2 ? OK.slice(2) : OK));
  const site = await serveFrames(reply, { ALPNProtocols: ["h2"] });
  const get = client({ insecure: true });
  expect(await get(`${site.url}bad`)).toMatchObject({ state: "broken", reason: "protocol" });
  expect(await get(`${site.url}good`)).toMatchObject(FOUND);
});

test.each([
  ["asks for HTTP/1.1 gets it", http2.constants.NGHTTP2_HTTP_1_1_REQUIRED, true, FOUND],
  ["refuses every stream gets HTTP/1.1", http2.constants.NGHTTP2_REFUSED_STREAM, true, FOUND],
  ["refuses every stream and HTTP/1.1 is broken", http2.constants.NGHTTP2_REFUSED_STREAM, false, { reason: "reset" }],
])("a server that %s", async (_, code, allowHTTP1, result) => {
  const handler = (request, reply) => (request.stream ? request.stream.close(code) : page(request, reply));
  const site = await listen(http2.createSecureServer({ ...keys, allowHTTP1 }, handler), "127.0.0.1", "https");
  expect(await visit(site)).toMatchObject(result);
});
