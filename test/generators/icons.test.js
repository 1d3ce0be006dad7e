// The names of Material Design's icons, which MkDocs Material draws without any label, say what each of them shows.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { mainContent } from "../../dist/content/index.js";

const ICONS = "/usr/share/mkdocs/themes/material/.icons/material";

function signOf(name) {
  const drawing = readFileSync(join(ICONS, `${name}.svg`), "utf8").replace(/ id="[^"]*"/, "");
  const html = `<table><tr><th>Feature<th>Free<tr><td>SSO<td><span class=twemoji>${drawing}</span></table>`;
  return /[✓✗]/.exec(mainContent({ url: "http://h/", html }).markdown())?.[0];
}

test.each([
  ["✓", ["check", "check-bold", "check-all", "check-circle", "check-circle-outline", "checkbox-marked"]],
  ["✗", ["close", "close-thick", "close-circle", "close-circle-outline", "close-box"]],
])("a cell with a drawn %s has that sign", (sign, names) => {
  expect(names.map(signOf)).toEqual(names.map(() => sign));
});

test("fewer than 1 in 200 of the other icons are taken for a sign", () => {
  const names = readdirSync(ICONS).flatMap((file) => /^(.*)\.svg$/.exec(file)?.[1] ?? []);
  const others = names.filter((name) => !/check|close|remove|delete|backspace/.test(name));
  expect(others.length).toBeGreaterThan(5000);
  expect(others.filter(signOf).length).toBeLessThan(others.length / 200);
});
