import { withoutBrackets } from "../../core/origin.js";
import type { HttpSettings } from "../settings.js";
import { addressClassifier, parseRange } from "./address.js";
import { ProxyServer } from "./proxy-server.js";

/** Returns the proxy for a host, if it has one. */
export type ProxyChooser = (host: string, port: number, secure: boolean) => ProxyServer | undefined;

export function proxyChooser(settings: HttpSettings["proxy"]): ProxyChooser {
  const rules = (settings.bypass ?? "").toLowerCase().split(/[\s,]+/);
  const bypasses = rules.filter(Boolean).map(bypassRule);
  const servers: Record<string, ProxyServer> = {};
  return (host, port, secure) => {
    const scheme = secure ? "https" : "http";
    const kind = settings[scheme] ? scheme : "all";
    const text = settings[kind];
    if (!text || bypasses.some((matches) => matches(host, port))) return undefined;
    servers[kind] ??= new ProxyServer(text, `${kind.toUpperCase()}_PROXY`);
    return servers[kind];
  };
}

/** Parses one entry of NO_PROXY: `*`, a domain with its subdomains, an address or a range, with an optional port. */
function bypassRule(rule: string): (host: string, port: number) => boolean {
  if (rule === "*") return () => true;
  const [, name = rule, onlyPort] = /^(\[.*\]|[^:]*):(\d+)$/.exec(rule) ?? [];
  const range = withoutBrackets(name);
  const domain = `.${name.replace(/^\*?\.|\.$/g, "")}`;
  const matches = parseRange(range)
    ? addressClassifier([range])
    : (host: string) => `.${host.replace(/\.$/, "")}`.endsWith(domain);
  return (host, port) => (onlyPort === undefined || Number(onlyPort) === port) && matches(host);
}
