// Runs a cluster on a bridge, cuts its machines off in turn, and prints what happened as JSON. The site is on the bridge
// itself. network.test.js starts this as the first process of new namespaces, from which no other host can be reached.
import { execFileSync, spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { networkInterfaces } from "node:os";
import { fileURLToPath } from "node:url";

if (process.pid !== 1 || Object.keys(networkInterfaces()).length > 0)
  throw new Error("This changes interfaces and firewall rules, so only network.test.js may start it.");
process.on("disconnect", () => process.exit(1));

const ROOT = new URL("../../", import.meta.url);
const BIN = fileURLToPath(new URL(JSON.parse(readFileSync(new URL("package.json", ROOT))).bin.sitetrie, ROOT));
const MACHINES = ["broker", "collector", "worker1", "worker2", "worker3"];
const addressOf = (machine) => `10.0.0.${MACHINES.indexOf(machine) + 2}`;
const [SITE, BROKER] = ["http://10.0.0.1:8080/", `redis://${addressOf("broker")}:6379`];

const run = (command, input) => execFileSync("sh", ["-ec", command], { input, encoding: "utf8" });
// These mounts are private too, so no file outlives the run.
run(`mount -t tmpfs none /run
  ip link set lo up
  ip link add name hub up type bridge
  ip address add 10.0.0.1/24 dev hub`);
for (const machine of MACHINES) {
  run(`ip netns add ${machine}
    ip link add name ${machine} master hub up type veth peer name eth0 netns ${machine}
    nsenter --net=/run/netns/${machine} sh -ec 'ip address add ${addressOf(machine)}/24 dev eth0; ip link set eth0 up'`);
}
// ARP still passes, so neither end gets an error, and their sockets stay open.
run(
  "nft -f -",
  `table bridge faults {
    set cut { type ipv4_addr; }
    chain from { type filter hook prerouting priority 0; ip saddr @cut drop; }
    chain towards { type filter hook postrouting priority 0; ip daddr @cut drop; }
  }`,
);
const cut = (machine) => run(`nft add element bridge faults cut { ${addressOf(machine)} }`);
const reconnect = (machine) => run(`nft delete element bridge faults cut { ${addressOf(machine)} }`);

const changes = new EventEmitter();
async function until(what, condition) {
  const signal = AbortSignal.timeout(60_000);
  while (!condition()) await once(changes, "change", { signal }).catch(() => fail(what));
}

function fail(what) {
  throw new Error(`Gave up waiting until ${what}.`);
}

function launch(machine, ...command) {
  const child = spawn("nsenter", [`--net=/run/netns/${machine}`, ...command], {
    cwd: "/run",
    env: { PATH: process.env.PATH, TMPDIR: "/run" },
  });
  const program = { child, stdout: "", stderr: "", code: undefined };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      program[stream] += text;
      if (stream === "stderr") process.stderr.write(`${process.uptime().toFixed(1)} s, ${machine}: ${text}`);
      changes.emit("change");
    });
  }
  child.on("close", (code, signal) => {
    program.code = code ?? signal;
    changes.emit("change");
  });
  program.says = (pattern) => until(`${machine} says ${pattern}`, () => pattern.test(program.stdout + program.stderr));
  program.ends = () => until(`${machine} exits`, () => program.code !== undefined);
  return program;
}
const sitetrie = (machine, ...args) => launch(machine, process.execPath, BIN, ...args);

// Each page links to a new one until the last fault is over, so the faults happen in mid-crawl on any machine.
const pages = new Map();
const requests = [];
let [size, growing, onRequest] = [0, true, undefined];
const site = createServer(({ url: path, socket }, response) => {
  if (path === "/robots.txt") return response.writeHead(404).end();
  const request = { path, from: socket.remoteAddress, ms: performance.now() };
  requests.push(request);
  onRequest?.(request);
  if (!pages.has(path)) {
    const children = Array.from({ length: path === "/" ? 30 : Number(growing) }, () => ++size);
    const links = [...children, Math.ceil(size / 2)].map((page) => `<a href="/${page}">Page ${page}</a>`);
    pages.set(path, `<h1>${path}</h1>${links.join("")}`);
  }
  response.writeHead(200, { "content-type": "text/html" }).end(pages.get(path));
  changes.emit("change");
});
await once(site.listen(8080, "10.0.0.1"), "listening");

function fetches(machine, amount) {
  const before = requests.length;
  const own = () => requests.slice(before).filter(({ from }) => from === addressOf(machine));
  return until(`${machine} fetches ${amount} pages`, () => own().length >= amount);
}

const broker = launch("broker", "redis-server", "--bind", addressOf("broker"), "--protected-mode", "no", "--save", "");
await broker.says(/Ready to accept/);
const names = MACHINES.slice(2);
const workers = names.map((name) => sitetrie(name, "worker", "--cluster", BROKER, "--concurrency", "1"));
await Promise.all(workers.map((worker) => worker.says(/is waiting for crawls/)));
const crawl = [SITE, "--format", "jsonl", "--follow-traps"];
const collector = sitetrie(
  "collector",
  ...crawl,
  "--cluster",
  BROKER,
  "--lease",
  "4s",
  "--rate-limit",
  process.argv[2],
);
await Promise.all(names.map((name) => fetches(name, 3)));

// The cut comes between a request and its response.
let lostPath;
onRequest = ({ path, from }) => {
  if (lostPath || from !== addressOf("worker1")) return;
  cut("worker1");
  lostPath = path;
};
await collector.says(/stopped responding, so its URLs are reassigned/);
await workers[0].says(/is not responding/);
await until("the lost URL is requested again", () => requests.filter(({ path }) => path === lostPath).length > 1);
reconnect("worker1");
await fetches("worker1", 3);

cut("collector");
await collector.says(/is not responding/);
await Promise.all(names.map((name) => fetches(name, 3)));
reconnect("collector");
await collector.says(/is back/);
growing = false;
await collector.ends();
await Promise.all(workers.map((worker) => worker.says(/Left the crawl/)));

const clusterRequests = [...requests];
const local = sitetrie("collector", ...crawl);
await local.ends();
const keys = Number(run(`redis-cli -h ${addressOf("broker")} dbsize`));

const exits = { collector: collector.code, local: local.code };
const report = { cluster: collector.stdout, local: local.stdout, requests: clusterRequests, lostPath, exits, keys };
process.stdout.write(JSON.stringify(report), () => process.exit(0));
