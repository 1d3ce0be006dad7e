import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { bestEffort } from "../../util/file-errors.js";

/**
 * A checkout may be someone else's, and its config can make Git run programs: a file system monitor, a signature check,
 * the fetch of a missing object. So only `rev-parse` sees that config, and the rest runs in an empty repository that
 * borrows the objects. The function returns what Git printed before any failure.
 */
export function isolatedGit(root: string): (...args: string[]) => string {
  // A hook gets variables that name its own repository.
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^GIT_(?!CONFIG_)/.test(name)));
  // Windows looks for a program in the working directory first.
  const run = (args: string[], env: object = {}): string =>
    spawnSync("git", args, { cwd: tmpdir(), env: { ...inherited, ...env }, encoding: "utf8", maxBuffer: 1 << 28 })
      .stdout ?? "";
  const paths = ["objects", "index", "shallow"].flatMap((name) => ["--git-path", name]);
  const found = existsSync(join(root, ".git"))
    ? run(["-C", root, "rev-parse", ...paths, "HEAD"], { GIT_ALLOW_PROTOCOL: "" })
    : "";
  const [objects, index, shallow, head = ""] = found.split("\n");
  if (!/^[\da-f]{40,64}$/.test(head)) return () => "";
  const sha256 = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n";
  return (...args) => {
    const empty = mkdtempSync(join(tmpdir(), "sitetrie-git-"));
    try {
      mkdirSync(join(empty, "refs"));
      writeFileSync(join(empty, "HEAD"), `${head}\n`);
      writeFileSync(join(empty, "config"), `[core]\nbare = true\n${head.length === 64 ? sha256 : ""}`);
      bestEffort(() => copyFileSync(resolve(root, shallow), join(empty, "shallow")));
      const borrowed = { GIT_OBJECT_DIRECTORY: resolve(root, objects), GIT_INDEX_FILE: resolve(root, index) };
      return run(args, {
        ...borrowed,
        GIT_DIR: empty,
        GIT_CONFIG_NOSYSTEM: "1",
        GIT_CONFIG_GLOBAL: join(empty, "none"),
      });
    } finally {
      rmSync(empty, { recursive: true, force: true });
    }
  };
}
