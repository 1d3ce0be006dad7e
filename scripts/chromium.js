// Starts the machine's own Chromium for the explorer's tests, benchmark and screenshot.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome.exe"];

export const NO_CHROMIUM = "No Chromium was found on PATH. Install it, as with `apt-get install chromium`.";

export const chromiumPath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => NAMES.map((name) => join(folder, name)))
  .find((path) => existsSync(path));

export function launchChromium() {
  if (!chromiumPath) throw new Error(NO_CHROMIUM);
  // These flags stop the browser's own background requests.
  const args = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
  return chromium.launch({ executablePath: chromiumPath, args: [...args, "--disable-gpu", "--no-first-run"] });
}
