import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { normalizeUrl } from "../../dist/url/identity.js";
import { read } from "../support/scanner.js";

const suites = process.env.SITETRIE_SUITES;
const rows = () =>
  JSON.parse(readFileSync(join(suites, "wpt-url", "urltestdata.json"), "utf8")).filter(
    (row) => typeof row === "object",
  );
const isHttp = (row) => /^https?:$/.test(row.protocol);
/** The standard has come to accept hosts with a malformed `xn--` label, which Node's parser may still refuse. */
const isKnownMiss = (row) => /xn--/.test(row.hostname) && !URL.canParse(row.href);

/** Builds the normalized URL from the parts that the suite gives, without parsing. */
function identityOf({ protocol, host, pathname, href }) {
  const query = /^[^?#]*(\?[^#]*)/.exec(href)?.[1] ?? "";
  return `${protocol}//${host}${pathname}${query}`.replace(/%[\da-f]{2}/gi, (code) => {
    const char = String.fromCharCode(Number.parseInt(code.slice(1), 16));
    return /[\w.~-]/.test(char) ? char : code.toUpperCase();
  });
}

describe.skipIf(!suites)("wpt-url", () => {
  test("normalizes each URL as the suite expects", () => {
    expect(rows().length).toBeGreaterThan(800);
    for (const row of rows().filter((row) => !isKnownMiss(row))) {
      const found = normalizeUrl(row.input, row.base ?? undefined);
      if (row.failure) expect(found, row.input).toBeUndefined();
      else if (isHttp(row)) expect(found, row.input).toBe(identityOf(row));
      else expect(found?.slice(0, row.protocol.length), row.input).toBe(row.protocol);
    }
  });

  test("resolves the same URLs as links in a page", () => {
    // HTML has no way to write a NUL.
    const usable = rows().filter(
      (row) => !isKnownMiss(row) && !row.input.includes("\0") && (isHttp(row) || row.failure),
    );
    for (const row of usable.filter(({ base }) => base === null || /^https?:/.test(base))) {
      // A fragment alone is invalid without a base, but a page always has a base.
      if (row.base === null && row.input.startsWith("#")) continue;
      const href = row.input.replace(/[&"\r]/g, (char) => `&#${char.charCodeAt(0)};`);
      const base = row.base ?? "about:blank";
      const found = read(`<base href="${base}"><a href="${href}">`);
      if (row.failure) expect(found.invalid, row.input).toEqual(found.links);
      else expect(found.links, row.input).toEqual([identityOf(row)]);
    }
  });
});
