import type { Socket } from "node:net";
import { SitetrieError } from "../../core/errors.js";
import { withoutBrackets } from "../../core/origin.js";
import { parseUrl } from "../../url/identity.js";
import type { HttpSettings } from "../settings.js";
import { addressClassifier, parseRange } from "./address.js";
import { Failure } from "./failure.js";
import { HeadReader } from "./head.js";

export interface ProxyServer {
  readonly host: string;
  readonly port: number;
  readonly secure: boolean;
  /** The value of `Proxy-Authorization`. */
  readonly authorization: string | undefined;
}

/** Returns the proxy for a host, if it has one. */
export type ProxyChooser = (host: string, port: number, secure: boolean) => ProxyServer | undefined;

export function proxyChooser(settings: HttpSettings["proxy"]): ProxyChooser {
  const rules = (settings.bypass ?? "").toLowerCase().split(/[\s,]+/);
  const bypasses = rules.filter(Boolean).map(bypassRule);
  return (host, port, secure) => {
    const text = secure ? settings.https : settings.http;
    if (!text || bypasses.some((matches) => matches(host, port))) return undefined;
    return parseProxy(text, secure ? "HTTPS_PROXY" : "HTTP_PROXY");
  };
}

function parseProxy(text: string, variable: string): ProxyServer {
  const url = parseUrl(text.includes("://") ? text : `http://${text}`);
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    // The message omits the value, because it may contain a password.
    const remedy = "Write it as in http://user:password@proxy.example:3128, or unset it.";
    throw new SitetrieError("BAD_OPTION", `${variable} is not the URL of an HTTP or HTTPS proxy. ${remedy}`);
  }
  const secure = url.protocol === "https:";
  const login = `${url.username}:${url.password}`.replace(/%([\da-f]{2})/gi, (_, hex: string) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );
  return {
    host: withoutBrackets(url.hostname),
    port: Number(url.port || (secure ? 443 : 80)),
    secure,
    authorization: login === ":" ? undefined : `Basic ${Buffer.from(login, "latin1").toString("base64")}`,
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

/** Sends CONNECT on `socket`, so that the proxy tunnels it to `host`. */
export function tunnel(socket: Socket, proxy: ProxyServer, host: string, port: number): Promise<void> {
  const target = `${host.includes(":") ? `[${host}]` : host}:${port}`;
  const login = proxy.authorization ? `Proxy-Authorization: ${proxy.authorization}\r\n` : "";
  const reader = new HeadReader();
  return new Promise((resolve, reject) => {
    const onData = (chunk: Buffer) => {
      try {
        const status = reader.read(chunk, false)?.response.status;
        if (status === undefined) return;
        if (status === 407) throw new Failure("http", "the proxy requires a login: add it to HTTPS_PROXY", status);
        if (status < 200 || status > 299) {
          throw new Failure("refused", `the proxy returned ${status} for CONNECT ${target}`);
        }
        socket.off("data", onData);
        resolve();
      } catch (error) {
        socket.destroy();
        reject(error);
      }
    };
    socket.on("data", onData);
    socket.once("close", () => reject(new Failure("reset", "the proxy closed the connection")));
    socket.write(`CONNECT ${target} HTTP/1.1\r\nHost: ${target}\r\n${login}\r\n`);
  });
}
