// pre-commit clones this repository as last committed and installs it, so this needs the npm registry or its cache.
import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { folder } from "../support/check.js";
import { needs } from "../support/needs.js";
import { ROOT, scratch, start } from "../support/site.js";

needs(
  spawnSync("pre-commit", ["--version"]).status === 0,
  "install Debian's pre-commit",
  600_000,
)("the hook", () => {
  test("stops a commit that breaks a link in a file that it does not touch", async () => {
    const rev = (await start("git", ["rev-parse", "HEAD"], { cwd: ROOT })).stdout.trim();
    const cwd = folder({
      ".pre-commit-config.yaml": JSON.stringify({ repos: [{ repo: ROOT, rev, hooks: [{ id: "sitetrie" }] }] }),
      "README.md": "[Setup](docs/setup.md#on-linux)\n\n![Logo](logo.png)\n",
      "docs/setup.md": "# Setup\n\n## On Linux\n",
      "logo.png": "",
    });
    const env = { PRE_COMMIT_HOME: scratch(), npm_config_prefer_offline: "true" };
    const git = (...args) =>
      start("git", ["-c", "user.name=Test", "-c", "user.email=test@test.invalid", ...args], { cwd, env });
    async function expectCommit(code, output) {
      await git("add", "-A");
      const run = await git("commit", "-m", "Change");
      expect([run.code, run.stdout + run.stderr]).toEqual([code, expect.stringMatching(output)]);
      await git("reset", "--hard");
    }
    await git("init");
    expect((await start("pre-commit", ["install"], { cwd, env })).code).toBe(0);
    await expectCommit(0, /sitetrie\.+Passed/);

    await git("mv", "docs/setup.md", "docs/install.md");
    await expectCommit(1, /broken .*docs\/setup\.md.*README\.md:1:1/s);
    folder({ "docs/setup.md": "# Setup\n\n## On Debian\n" }, cwd);
    await expectCommit(1, /fragment .*#on-linux.*README\.md:1:1/s);
    await git("rm", "logo.png");
    await expectCommit(1, /broken .*logo\.png.*README\.md:3:1/s);

    await git("mv", "docs/setup.md", "docs/install.md");
    folder({ "README.md": "[Setup](docs/install.md#on-linux)\n" }, cwd);
    await expectCommit(0, /sitetrie\.+Passed/);
  });
});
