import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { fileURLToPath } from "node:url";
import type { Browser, ConnectOverCDPTransport } from "playwright-core";
import { assetUrl } from "../assets.js";
import { SitetrieError } from "../core/errors.js";
import { ignore, messageOf } from "../util/errors.js";

const START_MS = 60_000;
const MAX_LOG = 8192;

const FEATURES_OFF = [
  ["HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "LocalNetworkAccessChecks"],
  ["MediaRouter", "OptimizationHints", "Translate", "AimEnabled", "LensOverlay"],
  // Each page has a window of its own, for which these would start three more processes: a quarter of all the work.
  ["WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "WebUIReloadButton", "InitialWebUI"],
  ["PreloadTopChromeWebUI", "SpareRendererForSitePerProcess"],
];

const FLAGS = [
  "--headless",
  "--remote-debugging-pipe",
  "--no-startup-window",
  "--no-first-run",
  "--disable-gpu",
  "--disable-dev-shm-usage",
  "--mute-audio",
  "--password-store=basic",
  "--use-mock-keychain",
  // Nothing that the browser does for itself.
  "--disable-background-networking",
  "--disable-breakpad",
  "--disable-component-extensions-with-background-pages",
  "--disable-component-update",
  "--disable-default-apps",
  "--disable-extensions",
  "--disable-field-trial-config",
  "--disable-sync",
  `--disable-features=${FEATURES_OFF.flat()}`,
  // Every page runs as if it were the one in front.
  "--disable-back-forward-cache",
  "--disable-background-timer-throttling",
  "--disable-backgrounding-occluded-windows",
  "--disable-hang-monitor",
  "--disable-renderer-backgrounding",
  "--block-new-web-contents",
  // No way out but the proxies below: no DNS, no UDP, and no exception for loopback.
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  "--proxy-bypass-list=<-loopback>",
  "--disable-quic",
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
];

export interface Launch {
  readonly path: string;
  readonly sandbox: boolean;
  /** The loopback port of the proxy for WebSockets. */
  readonly tunnelPort: number;
}

/** A browser from the moment that it is started. */
export interface Running {
  readonly ready: Promise<Browser>;
  /** False once it has died or was told to stop. */
  readonly alive: boolean;
  /** Resolves when its processes and its folder are gone. */
  stop(): Promise<void>;
}

/**
 * Starts a browser that has no network of its own: what is not answered by interception goes to a proxy that does not
 * exist. WebSockets cannot be intercepted, and are the only traffic that takes the rule named `socks`.
 */
export function startBrowser({ path, sandbox, tunnelPort }: Launch): Running {
  const folder = join(tmpdir(), `sitetrie-${randomBytes(5).toString("hex")}`);
  const flags = [
    ...FLAGS,
    `--user-data-dir=${join(folder, "profile")}`,
    `--proxy-server=http=nowhere.invalid:80;https=nowhere.invalid:80;socks=http://127.0.0.1:${tunnelPort}`,
    // As root it refuses to start with one.
    ...(sandbox && process.getuid?.() !== 0 ? [] : ["--no-sandbox"]),
  ];
  const supervisor = spawn(
    process.execPath,
    [fileURLToPath(assetUrl("render/supervisor.js")), folder, path, ...flags],
    {
      // In a process group of its own, so that whatever ends the crawl's group leaves it to clean up.
      detached: true,
      windowsHide: true,
      env: { ...process.env, NODE_OPTIONS: undefined, ELECTRON_RUN_AS_NODE: "1" },
      stdio: ["pipe", "ignore", "pipe", "pipe", "pipe"],
    },
  );
  for (const stream of supervisor.stdio) stream?.on("error", ignore);
  let log = "";
  supervisor.stderr?.setEncoding("utf8").on("data", (text: string) => {
    log = (log + text).slice(-MAX_LOG);
  });
  let alive = true;
  const transport = pipeTransport(supervisor.stdio[3] as Writable, supervisor.stdio[4] as Readable);
  const gone = new Promise<void>((resolve) => {
    const leave = (error?: unknown): void => {
      if (error instanceof Error) log += error.message;
      alive = false;
      transport.onclose?.();
      // A stray process may hold the pipes open. What was written before the end is read in this turn of the loop.
      setImmediate(() => {
        for (const stream of supervisor.stdio) stream?.destroy();
        resolve();
      });
    };
    supervisor.once("exit", leave).once("error", leave);
  });
  const stop = (): Promise<void> => {
    alive = false;
    supervisor.stdin?.destroy();
    return gone;
  };

  async function connect(): Promise<Browser> {
    try {
      const { chromium } = await import("playwright-core");
      if (!alive) throw new Error("it ended at once");
      return await chromium.connectOverCDP(transport, { artifactsDir: folder, timeout: START_MS });
    } catch (error) {
      const ended = !alive;
      await stop();
      if (sandbox && /sandbox|namespace/i.test(log)) throw sandboxFailure(path);
      throw startFailure(path, log, ended ? "it ended at once" : messageOf(error));
    }
  }

  return {
    ready: connect(),
    get alive() {
      return alive;
    },
    stop,
  };
}

/** The DevTools protocol over a pair of pipes: each message is JSON, and ends with a zero byte. */
function pipeTransport(commands: Writable, answers: Readable): ConnectOverCDPTransport {
  const transport: ConnectOverCDPTransport = {
    send(message) {
      // The browser may have ended before there was anyone to tell.
      if (commands.destroyed) setImmediate(() => transport.onclose?.());
      else commands.write(`${JSON.stringify(message)}\0`);
    },
    close: () => void commands.destroy(),
  };
  let begun = "";
  answers.setEncoding("utf8").on("data", (text: string) => {
    const messages = text.split("\0");
    messages[0] = begun + messages[0];
    begun = messages.pop() ?? "";
    // Each in a turn of its own, so that whoever waited for one has acted before the next is heard.
    for (const message of messages) setImmediate(() => transport.onmessage?.(JSON.parse(message)));
  });
  return transport;
}

function sandboxFailure(path: string): SitetrieError {
  const cause = `${path} cannot set up its sandbox here, as in many containers.`;
  const ways = "Allow unprivileged user namespaces, or pass --no-sandbox if you trust the site.";
  return new SitetrieError("NO_BROWSER", `${cause} ${ways}`);
}

function startFailure(path: string, log: string, otherwise: string): SitetrieError {
  const lines = log.trim().split("\n");
  const said = lines.findLast((line) => line.includes("FATAL")) ?? lines.at(-1);
  const cause = `Cannot start the browser ${path}: ${(said || otherwise.split("\n", 1)[0]).replace(/\.$/, "")}.`;
  return new SitetrieError("NO_BROWSER", `${cause} Give the path of a working Chrome or Chromium with --browser PATH.`);
}
