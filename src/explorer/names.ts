// How a URL is shown to people. This file is built for both Node and the browser.
import { decoded } from "../url/address.js";
import { printable } from "../util/text.js";

/** The name to show for each Punycode label, and for the made-up host of each folder. */
export type HostNames = ReadonlyMap<string, string>;

const ENCODED_HOST = /(?:https?:\/\/)?(folder(?:-\d+)?\.invalid)(?![.-]?\w)|xn--[a-z\d-]+/g;

/** Replaces the hosts that mean nothing to a reader, anywhere in a text. */
export function showHosts(names: HostNames, text: string): string {
  return names.size === 0 ? text : text.replace(ENCODED_HOST, (host, folder) => names.get(folder ?? host) ?? host);
}

/** With its host and its `%xx` escapes decoded, so that a non-Latin URL can be read and searched for. */
export function readableUrl(names: HostNames, url: string): string {
  return showHosts(names, url.includes("%") ? printable(decoded(url)) : url);
}
