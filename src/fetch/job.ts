import type { OpenVisitor } from "../core/visitor.js";
import type { HttpSettings } from "./settings.js";

/** Says which visitor a thread runs. Plain data, as it crosses threads. */
export type Job = { kind: "http"; settings: HttpSettings } | { kind: "module"; url: string };

export async function openJob(job: Job): Promise<OpenVisitor> {
  switch (job.kind) {
    case "http":
      return (await import("./http/index.js")).openHttp(job.settings);
    case "module":
      return (await import("./source.js")).openModule(job.url);
  }
}
