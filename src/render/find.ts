import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, join, resolve } from "node:path";
import { SitetrieError } from "../core/errors.js";

/** The headless shell is Chromium without its user interface, and takes much less CPU. */
const NAMES = [
  "chromium-headless-shell",
  "chrome-headless-shell",
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
  "chrome",
  "microsoft-edge",
];
const MAC_APPS = ["Google Chrome", "Chromium", "Microsoft Edge"];
const WINDOWS_APPS = ["Google/Chrome/Application/chrome.exe", "Chromium/Application/chrome.exe"];

/** Returns the path of the browser that the user named, or else of one that is installed. */
export function findBrowser(browser: string | undefined): string {
  const candidates = browser === undefined ? [...NAMES.flatMap(onPath), ...installPaths()] : candidatesFor(browser);
  const found = candidates.find(isExecutable);
  if (found) return found;
  if (browser !== undefined) {
    const cause = `--browser ${JSON.stringify(browser)} is not an executable file.`;
    throw new SitetrieError("BAD_OPTION", `${cause} Give the path of Chrome or Chromium, as in /usr/bin/chromium.`);
  }
  const remedy = '"apt install chromium", "brew install --cask google-chrome" or "winget install Google.Chrome"';
  const cause = "--render needs Chrome or Chromium, but neither was found.";
  throw new SitetrieError("NO_BROWSER", `${cause} Install one (${remedy}), or give its path with --browser PATH.`);
}

const candidatesFor = (browser: string): string[] => [
  ...(basename(browser) === browser ? onPath(browser) : []),
  resolve(browser),
];

function onPath(name: string): string[] {
  const file = process.platform === "win32" && !name.endsWith(".exe") ? `${name}.exe` : name;
  return (process.env.PATH ?? "").split(delimiter).flatMap((folder) => (folder ? [resolve(folder, file)] : []));
}

/** Returns the paths where installers put a browser without adding it to PATH. */
function installPaths(): string[] {
  if (process.platform === "darwin") {
    const folders = ["/Applications", join(homedir(), "Applications")];
    return MAC_APPS.flatMap((app) => folders.map((folder) => join(folder, `${app}.app/Contents/MacOS`, app)));
  }
  if (process.platform !== "win32") return [];
  const folders = ["PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"].flatMap((name) => process.env[name] ?? []);
  const apps = [...WINDOWS_APPS, "Microsoft/Edge/Application/msedge.exe"];
  return apps.flatMap((app) => folders.map((folder) => join(folder, app)));
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
