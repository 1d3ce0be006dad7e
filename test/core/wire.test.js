import { expect, test } from "vitest";
import { packLinks, unpackLinks } from "../../dist/core/links.js";
import { broken } from "../../dist/core/visitor.js";
import { decodeResults, encodeResults } from "../../dist/core/wire.js";

const body = Buffer.from(Array.from({ length: 10_001 }, (_, at) => at % 256));
const page = {
  record: {
    state: "ok",
    status: 200,
    type: "text/html",
    links: packLinks(["http://h/é", "http://h/b"]),
    facts: { title: "日本語", noindex: true, detail: '{"anchors":["é\\""]}' },
  },
  response: { status: 200, headers: ["x-any", "\xe9"], body },
  publicAddress: false,
};
const readable = ({ tag, result }) => [
  tag,
  { ...result, record: { ...result.record, links: unpackLinks(result.record.links) } },
];

test.each([0, 1, 2, 3])("results are decoded unchanged at byte offset %i", (offset) => {
  const results = [
    { tag: 1, result: page },
    { tag: { url: "x" }, result: broken("dns", "no such host") },
    { tag: 3, result: page },
  ];
  const bytes = encodeResults(results);
  const received = Buffer.alloc(offset + bytes.length)
    .fill(bytes, offset)
    .subarray(offset);
  const decoded = [];
  decodeResults(received, (tag, result) => decoded.push({ tag, result }));
  expect(decoded.map(readable)).toEqual(results.map(readable));
});

test("an encoded body takes little more than its own size", () => {
  expect(encodeResults([{ tag: 1, result: page }]).length).toBeLessThan(body.length + 300);
});
