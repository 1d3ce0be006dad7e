import type { Transport } from "../../core/visitor.js";
import type { FileSettings } from "../folder/read.js";
import type { HostLookup } from "../http/resolver.js";
import type { HttpSettings } from "../settings.js";

/** Describes the transport that a thread runs. It is plain data, because it crosses threads. */
export type TransportSpec =
  | { kind: "http"; settings: HttpSettings }
  | { kind: "files"; settings: FileSettings }
  | { kind: "module"; url: string; timeout: number };

export async function openTransport(spec: TransportSpec, lookup?: HostLookup): Promise<Transport> {
  switch (spec.kind) {
    case "http":
      return (await import("../http/index.js")).openHttp(spec.settings, lookup);
    case "files":
      return (await import("../folder/read.js")).openFiles(spec.settings);
    case "module":
      return (await import("../source.js")).openModule(spec.url);
  }
}
