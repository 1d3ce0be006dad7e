// The ways to take what the page shows elsewhere: the clipboard, a file and a link.
import { addressOf } from "./address.js";
import { button, el } from "./dom.js";
import type { Model } from "./model.js";

const MESSAGE_MS = 4000;

/** Shows a short message that goes away by itself. */
export const toast = el("p", { class: "toast", "aria-live": "polite" });
let timer = 0;

function say(message: string): void {
  toast.textContent = message;
  clearTimeout(timer);
  timer = window.setTimeout(() => toast.replaceChildren(), MESSAGE_MS);
}

/** `read` returns the text, and a few words that name it. */
export function copyButton(name: string, title: string, read: () => [text: string, what: string]): HTMLElement {
  const copy = async () => {
    const [text, what] = read();
    try {
      await navigator.clipboard.writeText(text);
      say(`Copied ${what}.`);
    } catch {
      say("The browser keeps this page from the clipboard. Open it from disk or over https, or download the CSV.");
    }
  };
  return button({ class: "icon", title }, copy, name);
}

export function linkButton(model: Model): HTMLElement {
  return copyButton("Copy link", "Copy an address that opens this view", () => [addressOf(model.view), "the link"]);
}

export function downloadButton(fileName: string, lines: () => string[] | Promise<string[]>, warning = ""): HTMLElement {
  const download = async () => {
    // Excel needs the byte order mark in order to read UTF-8.
    const file = new Blob(["\ufeff", (await lines()).map((line) => `${line}\n`).join("")], { type: "text/csv" });
    const href = URL.createObjectURL(file);
    el("a", { href, download: fileName }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    say(warning);
  };
  return button({ class: "icon", title: "Download all that the filter shows" }, download, "Download CSV");
}
