// Cloudflare replaces whatever looks like an email address, such as `react@18.2.0` in a command, with "[email protected]".
// A script of its own puts the text back.

import { lazyRequire } from "../../util/lazy-require.js";
import { descendants, type Element } from "../tree.js";

const entities = lazyRequire<typeof import("entities/decode")>("entities/decode");

export const EMAIL_DECODER = "/email-decode.min.js";

const PROTECTED_LINK = /\/cdn-cgi\/l\/email-protection#([\da-f]+)$/;

/** The first byte is a key, with which each of the others is XORed. They spell HTML. */
function decode(hex: string): string {
  const bytes = Buffer.from(hex, "hex");
  return entities().decodeHTMLAttribute(Buffer.from(bytes.map((byte) => byte ^ bytes[0])).toString("utf8", 1));
}

export function decodeEmails(root: Element): void {
  for (const element of descendants(root)) {
    const text = element.attribute("data-cfemail");
    const target = PROTECTED_LINK.exec(element.attribute("href") ?? "")?.[1];
    if (text) element.become("span", [], [decode(text)]);
    else if (target) element.attributes = ["href", `mailto:${decode(target)}`, ...element.attributes];
  }
}
