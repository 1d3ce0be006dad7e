// The programs that the benchmarks need, and how one run of a program is measured.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, mkdtempSync, openSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BIN = join(ROOT, JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8")).bin.sitetrie);
export const GIT_DOCS = "/usr/share/doc/git-doc";
export const JDK_DOCS = "/usr/share/doc/openjdk-17-jre-headless/api";
export const POSTGRES_DOCS = "/usr/share/doc/postgresql-doc-15/html";
export const PYTHON_DOCS = "/usr/share/doc/python3.11/html";

/** Maps each Debian package to a file that it installs. */
const PACKAGES = {
  "git-doc": `${GIT_DOCS}/git.html`,
  "nginx-light": "/usr/sbin/nginx",
  "openjdk-17-doc": `${JDK_DOCS}/index.html`,
  "postgresql-doc-15": `${POSTGRES_DOCS}/index.html`,
  "python3.11-doc": `${PYTHON_DOCS}/index.html`,
  "redis-server": "/usr/bin/redis-server",
  "chromium-headless-shell": "/usr/bin/chromium-headless-shell",
  python3: "/usr/bin/python3",
  curl: "/usr/bin/curl",
  openssl: "/usr/bin/openssl",
  time: "/usr/bin/time",
  wget2: "/usr/bin/wget2",
};

/** Installs the missing packages when run as root on Debian, and otherwise throws an error with the command. */
export function need(...names) {
  const missing = ["time", ...names].filter((name) => !existsSync(PACKAGES[name]));
  if (missing.length === 0) return;
  const install = `apt-get update -qq && apt-get install -y -qq ${missing.join(" ")}`;
  if (process.getuid?.() === 0 && spawnSync("sh", ["-c", install], { stdio: ["ignore", 2, 2] }).status === 0) return;
  throw new Error(
    `This benchmark needs packages that are not installed. On Debian: sudo apt-get install ${missing.join(" ")}`,
  );
}

const SCRATCH = mkdtempSync(join(tmpdir(), "sitetrie-bench-"));
process.on("exit", () => rmSync(SCRATCH, { recursive: true, force: true }));

/** Returns a path in the scratch folder, after deleting whatever was there. */
export function fresh(name) {
  const path = join(SCRATCH, name);
  for (const ending of ["", "-wal", "-shm"]) rmSync(path + ending, { recursive: true, force: true });
  return path;
}

// Node reads NODE_EXTRA_CA_CERTS before it runs anything, which would pad both sides of a start-up ratio.
export const ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/_proxy$|^NODE_(OPTIONS|EXTRA_CA_CERTS)$/i.test(name)),
);

/** Runs a process with stdout going to `output`. Returns wall and CPU time in seconds, and peak resident MB. */
export async function measure(command, { exits = [0], output = "/dev/null" } = {}) {
  const report = fresh("time.txt");
  const stdout = openSync(output, "w");
  const began = performance.now();
  const child = spawn("/usr/bin/time", ["-q", "-o", report, "-f", "%U %S %M", ...command], {
    cwd: SCRATCH,
    env: ENV,
    stdio: ["ignore", stdout, "pipe"],
  });
  let stderr = "";
  child.stderr.on("data", (chunk) => {
    stderr += chunk;
  });
  const [code] = await once(child, "close");
  const wall = (performance.now() - began) / 1000;
  closeSync(stdout);
  if (!exits.includes(code)) throw new Error(`${command.join(" ")} ended with ${code}: ${stderr}`);
  const [user, system, kilobytes] = readFileSync(report, "utf8").trim().split(" ").map(Number);
  return { wall, cpu: user + system, mb: kilobytes / 1024, code, stderr };
}

/** 36 is PR_SET_CHILD_SUBREAPER, which makes this the parent of every orphan below it. */
const REAPER = `import ctypes, os, subprocess, sys
ctypes.CDLL(None).prctl(36, 1, 0, 0, 0)
code = subprocess.call(sys.argv[1:])
try:
    while True: os.wait()
except ChildProcessError: sys.exit(code)`;

/** Like `measure`, but also counts the processes that outlive their parents, as those of a killed browser do. */
export function measureTree(command, options) {
  need("python3");
  return measure(["/usr/bin/python3", "-c", REAPER, ...command], options);
}

export const sitetrie = (...args) => [process.execPath, BIN, ...args];

export function wget2(url, connections) {
  const flags = `-q -r -l 0 --robots=off --max-threads=${connections} --delete-after --no-tcp-fastopen --compression=gzip`;
  return ["wget2", ...flags.split(" "), url];
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Runs the contenders in turn for `rounds` rounds, so that background load affects them alike. Returns the medians. */
export async function alternate(rounds, contenders) {
  const runs = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, run] of Object.entries(contenders)) runs[name].push(await run());
  }
  const medians = (results) =>
    Object.fromEntries(
      Object.keys(results[0])
        .filter((key) => typeof results[0][key] === "number")
        .map((key) => [key, median(results.map((result) => result[key]))]),
    );
  return Object.fromEntries(Object.entries(runs).map(([name, results]) => [name, medians(results)]));
}
