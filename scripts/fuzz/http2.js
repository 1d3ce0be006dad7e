// Fuzzes the HTTP/2 client with what a server might send: frames, header blocks and Huffman codes. The socket is a fake.
import assert from "node:assert/strict";
import { EventEmitter } from "node:events";
import { Failure } from "../../dist/fetch/http/failure.js";
import { Http2Connection } from "../../dist/fetch/http/http2/connection.js";
import { frame, uint32 } from "../../dist/fetch/http/http2/frames.js";
import { encodeField, HeaderDecoder } from "../../dist/fetch/http/http2/hpack.js";
import { MAX_HEAD_BYTES } from "../../dist/fetch/http/types.js";
import { fuzz } from "./harness.js";

const STREAMS = [1, 3, 5];
const OK = "\x88";
const SETTINGS = frame(4, 0, 0);
const length = (value) => encodeField("content-length", String(value));
/** The first field is added to the table, and the second is "www.example.com" in Huffman codes, from RFC 7541. */
const FIELDS = ["\x40\x01a\x01b", "\x41\x8c\xf1\xe3\xc2\xe5\xf2\x3a\x6b\xa0\xab\x90\xf4\xff", "\xbe", "\xbf"];

/** A listener that notes its calls. After each one it lets `act` pause, resume or cancel the response. */
class Listener {
  calls = [];
  body = "";

  constructor(connection, act) {
    const transfer = connection.send("/", {}, this);
    const whileOpen = (action) => () => /^(head|data)$/.test(this.calls.at(-1)) && action();
    this.actions = {
      pause: whileOpen(() => transfer.pause()),
      resume: whileOpen(() => transfer.resume()),
      cancel: whileOpen(() => this.calls.push("cancel") && transfer.cancel()),
    };
    this.act = () => this.actions[act(this.calls.at(-1))]?.();
  }

  onHead(head) {
    this.head = head;
    this.calls.push("head");
    this.act();
  }

  onData(chunk) {
    assert.ok(chunk.length > 0, "an empty chunk was kept");
    this.body += chunk.toString("latin1");
    if (this.calls.at(-1) !== "data") this.calls.push("data");
    this.act();
  }

  onEnd = () => this.calls.push("end");
  onFailure = (error) => this.calls.push(error instanceof Failure ? "failure" : error.stack);
  onResend = (error) => this.calls.push(error instanceof Failure ? "resend" : error.stack);
}

/** Sends three requests, and lets `input` answer them. Returns what each listener got. */
async function exchange(input, chunkSize, act = () => {}) {
  const socket = Object.assign(new EventEmitter(), { writableLength: 0, unref() {}, write() {}, destroy() {} });
  const route = { socket, isPrivate: true, endpoint: { authority: "a.test" } };
  const connection = new Http2Connection(route, { onIdle() {}, onClosed() {} });
  const listeners = STREAMS.map(() => new Listener(connection, act));
  for (let at = 0, size; at < input.length; at += size) {
    size = chunkSize();
    socket.emit("data", input.subarray(at, at + size));
  }
  listeners[0].actions.resume();
  socket.emit("close");
  await new Promise(process.nextTick);
  return listeners.map(({ calls, head, body }) => {
    assert.match(calls.join(" "), /^(head (data )?(end|cancel)|(head (data )?)?(failure|resend))$/);
    if (calls.includes("end")) assert.ok(body.length >= (head.length ?? 0), "a body that was cut short ended well");
    assert.doesNotMatch(head?.response.headers.join("") ?? "", /[\0\r\n]/);
    return { calls, head, body };
  });
}

await fuzz({
  name: "http2",
  bytes: 600_000,
  pieces: [
    ...STREAMS.flatMap((id) => [frame(1, 4, id, OK), frame(0, 0, id, "abc"), frame(0, 1, id, "d")]),
    ...[frame(1, 5, 1, OK), frame(1, 4, 3, OK + length(4)), frame(1, 4, 5, `\x08\x03103`), frame(1, 5, 7, OK)],
    ...[frame(1, 0, 1, OK), frame(9, 0, 1), frame(9, 0, 1, FIELDS[0]), frame(9, 4, 1, length(3))],
    ...[frame(1, 4, 3, OK + FIELDS.join("")), frame(1, 4, 3, `${OK}\x20`), frame(1, 4, 5, OK + length("1, 2"))],
    ...[frame(0, 8, 1, "\x02abc"), frame(0, 9, 3), frame(1, 0x2c, 5, `\x01\0\0\0\0\0${OK}\0`), frame(0, 0, 1)],
    ...[0, 1, 2, 7, 8].flatMap((code) => [frame(3, 0, 3, uint32(code)), frame(7, 0, 0, uint32(3) + uint32(code))]),
    ...[SETTINGS, frame(4, 1, 0), ...[1, 3, 4].map((id) => frame(4, 0, 0, `\0${String.fromCharCode(id)}${uint32(0)}`))],
    ...[frame(6, 0, 0, "12345678"), frame(8, 0, 0, uint32(1)), frame(2, 0, 1, "\0\0\0\0\0"), frame(5, 4, 1, uint32(2))],
    ...[frame(0, 0, 1, "x".repeat(16_384)), frame(0xfa, 0, 0, "?"), "\0"],
  ],
  async read(frames, pick) {
    // Most frames only do something once the server has sent its settings and a response has begun.
    const opening = ["", SETTINGS, SETTINGS + frame(1, 4, 1, OK)][frames.length > 50_000 ? 2 : pick(3)];
    const input = Buffer.concat([Buffer.from(opening, "latin1"), frames]);
    const most = Math.max([4, 40, 20_000][pick(3)], input.length >> 8);
    const chunkSize = () => 1 + pick(most);
    assert.deepEqual(await exchange(input, chunkSize), await exchange(input, () => input.length));
    await exchange(input, chunkSize, () => ["pause", "resume", "cancel"][pick(6)]);
    await exchange(input, chunkSize, (call) => call === "head" && "pause");
  },
});

await fuzz({
  name: "hpack",
  bytes: MAX_HEAD_BYTES,
  pieces: [
    ...[OK, ...FIELDS, "\x7e\x01c", "\x0f\x2f\x01d", "\x10\x01A\x02 e", "\x40\0\0", length(1), "\x80", "\xff", "\x7f"],
    ...["\x20", "\x3f\xe1\x1f", "\x3f\x45", "\xff\xff\xff\xff\x7f", "\x01\x84\xff\xff\xff\xff", "\x01\x81\x1f", "\0"],
    ...[`\x41\x7f\xc1\x1e${" ".repeat(4032)}`, `\x41\xff\xe9\x06${"\0".repeat(1000)}`, "\x01\x01\n"],
  ],
  read(input, pick) {
    const decoder = new HeaderDecoder();
    const cut = pick(input.length + 1);
    for (const block of [input, input.subarray(0, cut), input.subarray(cut), input]) {
      try {
        for (const text of decoder.decode(block)) assert.doesNotMatch(text, /[\0\r\n]/);
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        return;
      }
    }
  },
  /** Encodes blocks with a table that is a plain list, as in RFC 7541 section 2.3, and expects the fields back. */
  verify(pick) {
    const decoder = new HeaderDecoder();
    const table = [];
    const text = (value) => String.fromCharCode(value.length) + value;
    const index = (bits, max, value) =>
      value < max ? String.fromCharCode(bits | value) : String.fromCharCode(bits | max, value - max);
    for (let blocks = pick(150); blocks > 0; blocks--) {
      let block = "";
      const fields = [];
      for (let count = pick(6); count > 0; count--) {
        const known = table.length > 0 && pick(2) === 0 ? pick(Math.min(table.length, [2, 80][pick(2)])) : -1;
        const [kind, value] = [pick(3), "v".repeat([0, 1, 100][pick(3)])];
        const field = known < 0 ? ["ab"[pick(2)], value] : kind === 0 ? table[known] : [table[known][0], value];
        const [bits, max] = kind === 1 ? [0x40, 0x3f] : [0, 0x0f];
        if (known >= 0 && kind === 0) block += index(0x80, 0x7f, 62 + known);
        else block += (known < 0 ? index(bits, max, 0) + text(field[0]) : index(bits, max, 62 + known)) + text(value);
        fields.push(...field);
        if (kind === 1) table.unshift(field);
        while (table.reduce((sum, [name, value]) => sum + name.length + value.length + 32, 0) > 4096) table.pop();
      }
      assert.deepEqual(decoder.decode(Buffer.from(block, "latin1")), fields);
    }
  },
});
