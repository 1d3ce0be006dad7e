// What a reader is told about a page that scripts wrote: where its links are, and what its cover says.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scripted, withBrowser } from "../support/render.js";
import { scratch, serve, sitetrie } from "../support/site.js";

withBrowser("an app in a folder", () => {
  test("has each link that a script wrote reported at its route", async () => {
    const folder = scratch();
    const code = `if (/^#.(a|b)$/.test(location.hash)) link("gone.html"); else { link("#/a"); link("#/b"); }`;
    writeFileSync(join(folder, "index.html"), scripted(code));
    const { stdout } = await sitetrie(["check", folder, "--render", "--settle", "60s"]);
    expect(stdout.match(/(?<= at .*)index\.html\S*/g)).toEqual(["index.html#/a", "index.html#/b"]);
  });
});

test("a cover beside the main landmark is content while it shows", async () => {
  const page = (attribute) =>
    `<section class="cover show" ${attribute}><h1>Boats</h1><ul><li>No oars needed</ul></section>
    <main><article><h1>Introduction</h1><p>${"A boat floats, and this is how. ".repeat(20)}</article></main>`;
  const site = await serve({ "/": page(""), "/other": page("hidden") });
  expect((await sitetrie(["read", site.origin])).stdout).toMatch(/# Boats.*No oars needed.*# Introduction.*floats/s);
  expect((await sitetrie(["read", `${site.origin}/other`])).stdout).not.toContain("oars");
});
