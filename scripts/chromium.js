// Starts the machine's own Chromium for the explorer's tests, benchmark and screenshot.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome.exe"];

export const NO_CHROMIUM = "No Chromium was found on PATH. Install it, as with `apt-get install chromium`.";

const onPath = (names) =>
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find((path) => existsSync(path));

export const chromiumPath = onPath(NAMES);

export function launchChromium() {
  if (!chromiumPath) throw new Error(NO_CHROMIUM);
  // These flags stop the browser's own background requests.
  const args = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
  // The headless shell is the same engine without a user interface, and opens a page with much less CPU.
  const executablePath = onPath(["chromium-headless-shell", "chrome-headless-shell"]) ?? chromiumPath;
  return chromium.launch({ executablePath, args: [...args, "--disable-gpu", "--no-first-run"] });
}
