import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Readable, Writable } from "node:stream";
import { fileURLToPath } from "node:url";
import { assetUrl } from "../assets.js";
import { SitetrieError } from "../core/errors.js";
import { ignore, messageOf } from "../util/errors.js";
import { Connection, withTimeout } from "./devtools.js";

const MAX_LOG_LENGTH = 8192;

const DISABLED_FEATURES = [
  ["HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "LocalNetworkAccessChecks"],
  ["MediaRouter", "OptimizationHints", "Translate", "AimEnabled", "LensOverlay"],
  // These would replace a tab's frame, or its whole process, for each page.
  ["RenderDocument", "ProactivelySwapBrowsingInstance", "PaintHolding"],
  // Each tab has its own window, for which these would start three more processes.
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
  // These turn off the browser's own background activity.
  "--disable-background-networking",
  "--disable-breakpad",
  "--disable-component-extensions-with-background-pages",
  "--disable-component-update",
  "--disable-default-apps",
  "--disable-extensions",
  "--disable-field-trial-config",
  "--disable-sync",
  `--disable-features=${DISABLED_FEATURES.flat()}`,
  // These make every page run as if it were in the foreground.
  "--disable-back-forward-cache",
  "--disable-background-timer-throttling",
  "--disable-backgrounding-occluded-windows",
  "--disable-hang-monitor",
  "--disable-renderer-backgrounding",
  "--block-new-web-contents",
  // These leave no route but the proxies below: no DNS, no UDP, and no exception for loopback.
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  "--proxy-bypass-list=<-loopback>",
  "--disable-quic",
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
];

export interface LaunchOptions {
  readonly path: string;
  readonly sandbox: boolean;
  /** The loopback port of the proxy for WebSockets. */
  readonly tunnelPort: number;
}

/** A browser process, which may still be starting. */
export interface BrowserProcess {
  readonly ready: Promise<Connection>;
  /** It is false once the browser has exited or has been told to stop. */
  readonly alive: boolean;
  /** Resolves when the browser's processes and its folder are gone. */
  stop(): Promise<void>;
}

/**
 * Starts a browser that has no network access of its own: any request that is not intercepted goes to a proxy that does
 * not exist. WebSockets cannot be intercepted, and they are the only traffic that uses the `socks` proxy rule.
 */
export function startBrowser({ path, sandbox, tunnelPort }: LaunchOptions): BrowserProcess {
  const folder = resolve(tmpdir(), `sitetrie-${randomBytes(5).toString("hex")}`);
  const flags = [
    ...FLAGS,
    `--user-data-dir=${join(folder, "profile")}`,
    `--proxy-server=http=nowhere.invalid:80;https=nowhere.invalid:80;socks=http://127.0.0.1:${tunnelPort}`,
    // As root, Chromium refuses to start with a sandbox.
    ...(sandbox && process.getuid?.() !== 0 ? [] : ["--no-sandbox"]),
  ];
  const supervisor = spawn(
    process.execPath,
    [fileURLToPath(assetUrl("render/supervisor.js")), folder, path, ...flags],
    {
      // The supervisor gets its own process group, so that it can still clean up when the crawl's group is killed.
      detached: true,
      windowsHide: true,
      env: { ...process.env, NODE_OPTIONS: undefined, ELECTRON_RUN_AS_NODE: "1" },
      stdio: ["pipe", "ignore", "pipe", "pipe", "pipe"],
    },
  );
  for (const stream of supervisor.stdio) stream?.on("error", ignore);
  let log = "";
  supervisor.stderr?.setEncoding("utf8").on("data", (text: string) => {
    log = (log + text).slice(-MAX_LOG_LENGTH);
  });
  let alive = true;
  const connection = new Connection(supervisor.stdio[3] as Writable, supervisor.stdio[4] as Readable);
  const exited = new Promise<void>((onExited) => {
    const onExit = (error?: unknown): void => {
      if (error instanceof Error) log += error.message;
      alive = false;
      // A stray process may hold the pipes open. Output from before the exit is read in this turn of the event loop.
      setImmediate(() => {
        connection.close();
        for (const stream of supervisor.stdio) stream?.destroy();
        onExited();
      });
    };
    supervisor.once("exit", onExit).once("error", onExit);
  });
  const stop = (): Promise<void> => {
    alive = false;
    supervisor.stdin?.destroy();
    return exited;
  };

  async function connect(): Promise<Connection> {
    try {
      await withTimeout(connection.browser.send("Browser.getVersion"));
      return connection;
    } catch (error) {
      const ended = !alive;
      await stop();
      if (sandbox && /sandbox|namespace/i.test(log)) throw sandboxFailure(path);
      throw startFailure(path, log, ended ? "it exited immediately" : messageOf(error));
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

function sandboxFailure(path: string): SitetrieError {
  const cause = `${path} cannot set up its sandbox here, as in many containers.`;
  const remedy = "Allow unprivileged user namespaces, or pass --no-sandbox if you trust the site.";
  return new SitetrieError("NO_BROWSER", `${cause} ${remedy}`);
}

function startFailure(path: string, log: string, fallback: string): SitetrieError {
  const lines = log.trim().split("\n");
  const lastLine = lines.findLast((line) => line.includes("FATAL")) ?? lines.at(-1);
  const cause = `Cannot start the browser ${path}: ${(lastLine || fallback.split("\n", 1)[0]).replace(/\.$/, "")}.`;
  return new SitetrieError("NO_BROWSER", `${cause} Give the path of a working Chrome or Chromium with --browser PATH.`);
}
