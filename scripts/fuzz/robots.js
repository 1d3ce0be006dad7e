// Fuzzes the robots.txt parser, and compares its matcher with a simple one that uses regular expressions.
import assert from "node:assert/strict";
import { MAX_ROBOTS_BYTES, parseRobots, robotsText } from "../../dist/url/robots-txt.js";
import { fuzz } from "./harness.js";

const PATHS = ["/", "/a/b?c=%2A", `/${"a".repeat(4000)}`, `/${"ab/".repeat(1300)}`];

await fuzz({
  name: "robots",
  bytes: MAX_ROBOTS_BYTES,
  pieces: [
    ...["User-agent: *\nDisallow: /", "User-agent: sitetrie\n", "User-agent: *\n", "User-agent:", "\nAllow: /"],
    ...["\nDisallow: /{n}", "\nDisallow: /*a{n}", "\nDisallow: *", "\nCrawl-delay: 1", "\nSitemap: /{n}"],
    ...["*", "*a", "$", "a", "b", "/", "%", "%2a", "%61", "#", ":", " ", "\t", "\r", "\n", "\0", "1e999"],
    ...["\xef\xbb\xbf", "\xff\xfe", "\xfe\xff", "\xc3\xa0"],
  ],
  read(input) {
    const { rules, delayMs } = parseRobots(robotsText(input), "sitetrie");
    assert.ok(delayMs >= 0);
    for (const path of PATHS) rules.disallowingPattern(path);
  },
  verify(pick) {
    const word = (letters) => `/${Array.from({ length: pick(5) }, () => letters[pick(letters.length)]).join("")}`;
    const lines = Array.from({ length: pick(8) }, () => ({
      allow: pick(2) === 0,
      pattern: word("ab/*").replace(/\*+/g, "*") + (pick(4) === 0 ? "$" : ""),
    }));
    const file = `User-agent: *\n${lines.map((line) => `${line.allow ? "Allow" : "Disallow"}: ${line.pattern}\n`).join("")}`;
    const path = word("ab/");
    const [winner] = lines
      .filter(({ pattern }) => new RegExp(`^${pattern.replaceAll("*", ".*")}`).test(path))
      .sort((a, b) => b.pattern.length - a.pattern.length || b.allow - a.allow);
    const allowed = parseRobots(file, "sitetrie").rules.disallowingPattern(path) === undefined;
    assert.equal(allowed, winner?.allow ?? true, `${path} under\n${file}`);
  },
});
