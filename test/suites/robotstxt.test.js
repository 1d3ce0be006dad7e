import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { normalizeUrl } from "../../dist/url/identity.js";
import { parseRobots, robotsText } from "../../dist/url/robots-txt.js";

const suites = process.env.SITETRIE_SUITES;

// The suite is google/robotstxt-spec-test. It predates RFC 9309, and the rows on which the two differ are marked as
// disputed.
test.skipIf(!suites)("decides every undisputed standard row of Google's robots.txt suite", () => {
  const rows = JSON.parse(readFileSync(join(suites, "robotstxt/cases.json"), "utf8"));
  const standard = rows.filter((row) => row.type === "STANDARD" && !row.disputed);
  const wrong = standard.filter(({ robotsBase64, url, userAgent, expected }) => {
    const { rules } = parseRobots(robotsText(Buffer.from(robotsBase64, "base64")), userAgent);
    const disallowed = rules.disallowingPattern(normalizeUrl(url).slice(new URL(url).origin.length)) !== undefined;
    return disallowed !== (expected === "disallowed");
  });
  expect(standard).toHaveLength(365);
  expect(wrong.map((row) => row.id)).toEqual([]);
});
