import type { Transport } from "../../core/visitor.js";
import type { FileSettings } from "../folder/read.js";
import type { HttpSettings } from "../settings.js";

/** Says which visitor a thread runs. Plain data, as it crosses threads. */
export type TransportSpec =
  | { kind: "http"; settings: HttpSettings }
  | { kind: "files"; settings: FileSettings }
  | { kind: "module"; url: string };

export async function openTransport(job: TransportSpec): Promise<Transport> {
  switch (job.kind) {
    case "http":
      return (await import("../http/index.js")).openHttp(job.settings);
    case "files":
      return (await import("../folder/read.js")).openFiles(job.settings);
    case "module":
      return (await import("../source.js")).openModule(job.url);
  }
}
